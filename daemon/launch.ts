/** Deciding what a new session runs, where, and with which environment. */

import { BACKEND_VARIABLES } from "../state/preferences.ts";
import { MuxError } from "../system/errors.ts";
import { nameOf } from "../system/paths.ts";
import type { Launch } from "./pty.ts";

type Variables = Readonly<Record<string, string>>;

/** Variables that describe the terminal or multiplexer that the client happened to run in. */
const OUTER_TERMINAL = new RegExp(
  `^(${BACKEND_VARIABLES.join("|")}|STY|WINDOW|` +
    "COLUMNS|LINES|TERMCAP|TERM_PROGRAM(_VERSION)?|TERM_SESSION_ID|VTE_VERSION|KITTY_WINDOW_ID|" +
    "MUX_ASKPASS_SOCK|MUX_LAUNCHER)$",
);

/** A session's variables: its creator's, less those of the creator's terminal, plus `own`. */
export function sessionEnvironment(base: Variables, own: Variables): Variables {
  const askpassIsOurs = "MUX_ASKPASS_SOCK" in base;
  const kept = Object.entries(base).filter(([name]) =>
    !OUTER_TERMINAL.test(name) && !(askpassIsOurs && name.startsWith("SSH_ASKPASS"))
  );
  // Every host has this terminfo entry, and the emulator does all that it lists.
  return { ...Object.fromEntries(kept), TERM: "xterm-256color", COLORTERM: "truecolor", ...own };
}

function describe(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

function findProgram(name: string, env: Variables, cwd: string): string | undefined {
  const folders = (env.PATH ?? "/usr/local/bin:/usr/bin:/bin").split(":");
  return (name.includes("/") ? [name] : folders.map((folder) => `${folder || "."}/${name}`))
    .map((path) => path.startsWith("/") ? path : `${cwd}/${path}`)
    .find((path) => {
      const info = describe(path);
      return info?.isFile && (info.mode! & 0o111) !== 0;
    });
}

function findFolder(wanted: string | undefined, home = "/"): string {
  if (wanted === undefined) return describe(home)?.isDirectory ? home : "/";
  const folder = wanted.startsWith("/") ? wanted : `${home}/${wanted.replace(/^~(\/|$)/, "")}`;
  if (!describe(folder)?.isDirectory) throw new MuxError(`no such folder: ${folder}`);
  return folder;
}

/** Runs `command`, or a login shell, in `folder` or the home. */
export function planLaunch(base: Variables, folder?: string, command?: readonly string[]): Launch {
  const cwd = findFolder(folder, base.HOME);
  const env = { ...base, PWD: cwd };
  if (!command) {
    const shell = findProgram(base.SHELL || "sh", base, cwd) ?? "/bin/sh";
    return { path: shell, argv: [`-${nameOf(shell)}`], env, cwd };
  }
  const path = findProgram(command[0], base, cwd);
  if (!path) throw new MuxError(`command not found: ${command[0]}`);
  return { path, argv: command, env, cwd };
}
