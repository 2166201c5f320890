/** What a destination means, once ssh's config files have been applied. */

import { hostname, userInfo } from "node:os";
import { MuxError } from "../../../system/errors.ts";
import { homeFolder } from "../../../system/paths.ts";
import { badConfig, cannotHonour, HostOptions } from "./config_files.ts";

/** All that a login needs to know. */
export interface LoginSettings {
  hostName: string;
  port: number;
  /** 0 for either version of IP. */
  family: 0 | 4 | 6;
  user: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  /** The agent's socket. */
  agent: string | undefined;
  /** The ways of logging in that the config leaves on, in the order they are tried. */
  methods: Method[];
  batchMode: boolean;
  /** New keys go into the first. */
  userKnownHosts: string[];
  globalKnownHosts: string[];
  hostKeyAlias: string | undefined;
  hashKnownHosts: boolean;
  strictness: "yes" | "ask" | "accept-new" | "no";
}

export type Method = "publickey" | "keyboard-interactive" | "password";

/** The machine that mux runs on. */
export interface Surroundings {
  home: string;
  localUser: string;
  systemFolder: string;
  env(name: string): string | undefined;
}

/** Ignoring one of these would take another route, or trust a key that OpenSSH would not. */
const BEYOND_US: readonly (readonly string[])[] = [
  ["proxyjump", "proxycommand"],
  ["canonicalizehostname"],
  ["bindaddress"],
  ["bindinterface"],
  ["knownhostscommand"],
  ["revokedhostkeys"],
  ["refuseconnection"],
];

const SWITCH = { yes: true, true: true, no: false, false: false };
const FAMILIES = { any: 0, inet: 4, inet6: 6 } as const;
const STRICTNESS = {
  yes: "yes",
  true: "yes",
  ask: "ask",
  "accept-new": "accept-new",
  no: "no",
  off: "no",
  false: "no",
} as const;
const METHOD_SWITCHES: readonly [Method, ...string[]][] = [
  ["publickey", "pubkeyauthentication"],
  ["keyboard-interactive", "kbdinteractiveauthentication", "challengeresponseauthentication"],
  ["password", "passwordauthentication"],
];

function thisMachine(): Surroundings {
  let localUser = Deno.env.get("USER") ?? "";
  try {
    localUser = userInfo().username;
  } catch { /* A container's user may have no name. */ }
  return { home: homeFolder(), localUser, systemFolder: "/etc/ssh", env: Deno.env.get };
}

/** Splits `[user@]host` or `ssh://[user@]host[:port]`. */
function splitDestination(destination: string): { alias: string; user?: string; port?: string } {
  const url = /^ssh:\/\/(?:(.+)@)?(?:\[(.+)\]|([^:/]+))(?::(\d+))?\/?$/.exec(destination);
  if (url) {
    const user = url[1]?.replace(/(%[0-7][0-9a-f])+/gi, decodeURIComponent);
    return { user, alias: url[2] ?? url[3], port: url[4] };
  }
  const plain = /^(?:([^/]+)@)?([^@/]+)$/.exec(destination);
  if (!plain) throw new MuxError(`${destination} is not an ssh destination`, { code: "refused" });
  return { user: plain[1], alias: plain[2] };
}

function choice<T>(options: HostOptions, name: string, meanings: Record<string, T>): T | undefined {
  const [option] = options.all(name);
  if (!option) return undefined;
  const word = option.words[0].toLowerCase();
  if (Object.hasOwn(meanings, word)) return meanings[word];
  throw badConfig(option.file, `${option.name} cannot be ${option.words[0]}`);
}

/** The settings for `destination`. Throws if they ask for something that only OpenSSH can do. */
export function settingsFor(
  destination: string,
  machine: Surroundings = thisMachine(),
): LoginSettings {
  const { home, localUser, systemFolder, env } = machine;
  const { alias, ...given } = splitDestination(destination);
  const options = new HostOptions({ alias, user: given.user, localUser, home }, [
    `${home}/.ssh/config`,
    `${systemFolder}/ssh_config`,
  ]);
  for (const names of BEYOND_US) {
    const [option] = options.all(...names);
    if (option && !/^(none|no|false)$/i.test(option.words.join(" "))) {
      throw cannotHonour(option.name, option.file);
    }
  }

  const { hostName, user } = options;
  const portText = given.port ?? options.value("port") ?? "22", port = Number(portText);
  if (!/^\d+$/.test(portText) || port < 1 || port > 65535) {
    const source = given.port ? destination : options.all("port")[0].file;
    throw badConfig(source, `Port cannot be ${portText}`);
  }
  const hostKeyAlias = options.value("hostkeyalias")?.toLowerCase();
  const tokens: Record<string, string> = {
    "%": "%",
    d: home,
    h: hostName,
    i: `${Deno.uid()}`,
    k: hostKeyAlias ?? alias,
    L: hostname().split(".")[0],
    l: hostname(),
    n: alias,
    p: `${port}`,
    r: user,
    u: localUser,
  };
  const expand = (path: string, file: string): string =>
    path.replace(/^~(?=\/|$)|%(.?)|\$\{(\w+)\}/g, (whole, token?: string, variable?: string) => {
      const value = whole === "~" ? home : variable ? env(variable) : tokens[token!];
      if (value === undefined) throw cannotHonour(`${whole} in ${path}`, file);
      return value;
    });
  const paths = (name: string, fallback: string[], count = 1): string[] => {
    const found = options.all(name).slice(0, count);
    if (found.length === 0) return fallback;
    return found.flatMap(({ words, file }) =>
      words.filter((word) => word !== "none").map((word) => expand(word, file))
    );
  };
  const inHome = (...names: string[]): string[] => names.map((name) => `${home}/.ssh/${name}`);
  const [agent] = paths("identityagent", ["SSH_AUTH_SOCK"]);
  const agentVariable = agent === "SSH_AUTH_SOCK" ? agent : /^\$(\w+)$/.exec(agent ?? "")?.[1];
  const allowed = METHOD_SWITCHES
    .filter(([, ...names]) => !/^(no|false)$/i.test(options.value(...names) ?? ""))
    .map(([method]) => method);
  const preferred = options.value("preferredauthentications")?.split(",") ?? allowed;
  const defaultKeys = inHome("id_rsa", "id_ecdsa", "id_ed25519");

  return {
    hostName,
    port,
    family: choice(options, "addressfamily", FAMILIES) ?? 0,
    user,
    identityFiles: [...new Set(paths("identityfile", defaultKeys, Infinity))],
    identitiesOnly: choice(options, "identitiesonly", SWITCH) ?? false,
    agent: (agentVariable ? env(agentVariable) : agent) || undefined,
    methods: preferred.flatMap((name) => allowed.filter((method) => method === name)),
    batchMode: choice(options, "batchmode", SWITCH) ?? false,
    userKnownHosts: paths("userknownhostsfile", inHome("known_hosts", "known_hosts2")),
    globalKnownHosts: paths("globalknownhostsfile", [
      `${systemFolder}/ssh_known_hosts`,
      `${systemFolder}/ssh_known_hosts2`,
    ]),
    hostKeyAlias,
    hashKnownHosts: choice(options, "hashknownhosts", SWITCH) ?? false,
    strictness: choice(options, "stricthostkeychecking", STRICTNESS) ?? "ask",
  };
}
