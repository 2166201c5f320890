/** Running OpenSSH, reading what it makes of the user's config, and overruling what would break mux. */

import { MuxError } from "../../system/errors.ts";
import { toText } from "../../term/bytes.ts";
import { lastLine } from "../child.ts";

/** Reading the config is quick, unless it has a `Match exec` that hangs. */
const RESOLVE_PATIENCE_MS = 5000;

/** What `ssh -G` prints, by lower-case keyword. */
export type SshSettings = ReadonlyMap<string, string>;

/** Options that every OpenSSH knows. Banners are printed from the level `INFO` on. */
const ALWAYS = [
  "ClearAllForwardings=yes",
  "ConnectTimeout=10",
  "LogLevel=INFO",
  "VisualHostKey=no",
];

/** Options that take away a command, its input or its idle time. An older ssh refuses their names. */
const IF_KNOWN = [
  "RemoteCommand=none",
  "SessionType=default",
  "StdinNull=no",
  "ForkAfterAuthentication=no",
  "ChannelTimeout=none",
  "LogVerbose=none",
];

/** The last settings that were read, by destination. */
const lastRead = new Map<string, SshSettings>();

/** The words that run ssh with `args`. `MUX_SSH` is a shell command; the arguments stay words. */
export function sshArgv(args: readonly string[]): string[] {
  const command = Deno.env.get("MUX_SSH");
  return command ? ["/bin/sh", "-c", `${command} "$@"`, "ssh", ...args] : ["ssh", ...args];
}

/** The options that make a config written for interactive logins fit for running a command. */
export function overridesFor(settings: SshSettings | undefined): string[] {
  const isKnown = (option: string): boolean => settings!.has(option.split("=")[0].toLowerCase());
  // Only the first IgnoreUnknown counts, so ours has to cover whatever the user's does.
  const newer = settings ? IF_KNOWN.filter(isKnown) : ["IgnoreUnknown=*", ...IF_KNOWN];
  // That question comes after the login, when the terminal is the wall's.
  const late = settings?.get("updatehostkeys") === "ask" ? ["UpdateHostKeys=no"] : [];
  return [...ALWAYS, ...newer, ...late].map((option) => `-o${option}`);
}

/** The settings of `destination`, read without connecting. */
export async function readSshSettings(destination: string): Promise<SshSettings> {
  const [program, ...args] = sshArgv(["-G", "-oBatchMode=yes", "--", destination]);
  const { stdout, stderr } = await new Deno.Command(program, {
    args,
    signal: AbortSignal.timeout(RESOLVE_PATIENCE_MS),
  }).output();
  const settings = new Map(
    [...toText(stdout).matchAll(/^(\w+) (.*)$/gm)].map(([, key, value]) => [key, value]),
  );
  if (!settings.has("hostname") || !settings.has("user")) {
    throw new MuxError(lastLine(toText(stderr)) ?? "ssh cannot resolve the host");
  }
  lastRead.set(destination, settings);
  return settings;
}

/** The settings of `destination` as they were last read, if they ever were. */
export function lastSettings(destination: string): SshSettings | undefined {
  return lastRead.get(destination);
}

/** The settings of `destination`, if they can be had without side effects. */
export async function peekSettings(destination: string): Promise<SshSettings | undefined> {
  // A wrapper may ask or log in whatever its flags, so it is never run just to find out.
  const isWrapped = !/^(\S*\/)?ssh(\s|$)/.test(Deno.env.get("MUX_SSH") || "ssh");
  if (isWrapped) return lastSettings(destination);
  return await readSshSettings(destination).catch(() => undefined);
}
