/** The user's own OpenSSH, which knows their config, jump hosts, agents and security keys. */

import { MuxError } from "../../system/errors.ts";
import { statOf } from "../../system/paths.ts";
import { toText } from "../../term/bytes.ts";
import { WOULD_ASK } from "../askpass/helper.ts";
import { type Explain, lastLine, spawnChild } from "../child.ts";
import {
  commandFailure,
  type Endpoint,
  LOGIN_FAILURES,
  type SshClient,
  type SshOptions,
  type SshStream,
} from "./client.ts";
import { findLogin, offerLogin } from "./loans.ts";

/** Reading the config is quick, unless it has a `Match exec` that hangs. */
const RESOLVE_PATIENCE_MS = 5000;
/** ssh's own exit status; any other is the remote command's. */
const SSH_FAILED = 255;

/** A config written for interactive logins must not run its command or take its ports from here. */
export const COMMON_OPTIONS: readonly string[] = [
  "-oRemoteCommand=none",
  "-oClearAllForwardings=yes",
  "-oConnectTimeout=10",
];

/** A lender is left to end with its last borrower, so it has to notice a dead link by itself. */
const LENDING_OPTIONS = ["-oControlMaster=yes", "-oControlPersist=no", "-oServerAliveInterval=10"];

const SYMPTOMS: readonly [RegExp, keyof typeof LOGIN_FAILURES][] = [
  [/IDENTIFICATION HAS CHANGED|has changed and you have requested/, "keyChanged"],
  [/Host key verification failed/, "keyUnknown"],
  [new RegExp(WOULD_ASK), "needsAnswer"],
  [/Permission denied \(|Too many authentication failures/, "rejected"],
  [/Could not resolve hostname|open failed: connect failed: Name or service/, "unknownName"],
  [/Connection refused/, "refused"],
  [/timed out/, "timedOut"],
];

/** The server would have taken something typed, which `BatchMode` does not offer. */
const WANTS_PASSWORD = /Permission denied \([^)]*(password|keyboard-interactive)/;

function explain(stderr: string, status: number, isBatch: boolean): Error | undefined {
  const loginFailed = status === SSH_FAILED || stderr.includes(WOULD_ASK);
  const symptom = loginFailed && SYMPTOMS.find(([pattern]) => pattern.test(stderr));
  if (!symptom) return commandFailure(stderr, status);
  const wouldAsk = symptom[1] === "rejected" && isBatch && WANTS_PASSWORD.test(stderr);
  return LOGIN_FAILURES[wouldAsk ? "needsAnswer" : symptom[1]]();
}

/** The words that run ssh with `args`. `MUX_SSH` is a shell command; the arguments stay words. */
export function sshArgv(args: readonly string[]): string[] {
  const command = Deno.env.get("MUX_SSH");
  return command ? ["/bin/sh", "-c", `${command} "$@"`, "ssh", ...args] : ["ssh", ...args];
}

/** What ssh makes of `destination` and the user's config, by lower-case keyword. */
async function settingsOf(destination: string): Promise<Map<string, string>> {
  const [program, ...args] = sshArgv(["-G", "-oBatchMode=yes", "--", destination]);
  const { stdout, stderr } = await new Deno.Command(program, {
    args,
    signal: AbortSignal.timeout(RESOLVE_PATIENCE_MS),
  }).output();
  const settings = new Map(
    [...toText(stdout).matchAll(/^(\w+) (.*)$/gm)].map(([, key, value]) => [key, value]),
  );
  if (settings.has("hostname") && settings.has("user")) return settings;
  throw new MuxError(lastLine(toText(stderr)) ?? "ssh cannot resolve the host");
}

/** By destination. */
const mayLend = new Map<string, Promise<boolean>>();

/** A user's own `ControlPath` shares the login already, and must not be overridden. */
async function lacksControlPath(destination: string): Promise<boolean> {
  // A wrapper may ask or log in whatever its flags, so it is never run just to find out.
  if (!/^(\S*\/)?ssh(\s|$)/.test(Deno.env.get("MUX_SSH") || "ssh")) return true;
  return await settingsOf(destination).then(
    (settings) => !settings.has("controlpath"),
    () => false,
  );
}

async function exec(destination: string, command: string, options: SshOptions): Promise<SshStream> {
  const { prompting, lends, bare, signal } = options, isBatch = prompting === "never";
  const isLending = lends && await mayLend.getOrInsertComputed(destination, lacksControlPath);
  signal?.throwIfAborted();
  const loan = isLending ? offerLogin("openssh", destination) : undefined;
  const controlPath = loan?.path ?? (lends ? undefined : findLogin("openssh", destination));
  const argv = sshArgv([
    "-T",
    ...isBatch ? ["-o", "BatchMode=yes"] : [],
    ...loan ? LENDING_OPTIONS : controlPath ? ["-oControlMaster=no"] : [],
    ...controlPath ? [`-oControlPath=${controlPath}`] : [],
    ...bare ? ["-a", "-oPermitLocalCommand=no"] : [],
    ...COMMON_OPTIONS,
    "--",
    destination,
    command,
  ]);
  const explainExit: Explain = (stderr, status) => explain(stderr, status, isBatch);
  if (!loan) return spawnChild(argv, prompting, explainExit);
  // One that may ask on the terminal shares its hang-up, which would cut off the borrowers.
  const deaf = prompting === "terminal" ? ["/bin/sh", "-c", 'trap "" HUP; exec "$@"', "ssh"] : [];
  const child = spawnChild(
    [...deaf, ...argv],
    prompting,
    explainExit,
    () => statOf(loan.path) !== undefined,
  );
  return {
    ...child,
    controlPath,
    close(isBroken?: boolean): void {
      child.close(isBroken);
      loan.close();
    },
  };
}

async function resolve(destination: string): Promise<Endpoint> {
  const settings = await settingsOf(destination);
  mayLend.set(destination, Promise.resolve(!settings.has("controlpath")));
  return {
    address: `${settings.get("hostname")}:${settings.get("port")}`,
    user: settings.get("user")!,
  };
}

export const openssh: SshClient = { exec, resolve };
