/** Deciding what a new session runs, where, and with which environment. */

import { BACKEND_VARIABLES } from "../../state/preferences.ts";
import { MuxError } from "../../system/errors.ts";
import { fromHome, nameOf } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { VERSION } from "../../system/program.ts";
import { splitWords } from "../../system/shell_words.ts";
import { cString, libc } from "../os/libc.ts";
import type { Launch } from "../os/pty.ts";

type Variables = Readonly<Record<string, string>>;

/** Variables that describe the terminal or multiplexer that the client happened to run in. */
const OUTER_TERMINAL = new RegExp(
  `^(${BACKEND_VARIABLES.join("|")}|STY|WINDOW|WINDOWID|COLUMNS|LINES|TERMCAP|COLORFGBG|` +
    "TERM_(PROGRAM(_VERSION)?|SESSION_ID|FEATURES)|TERMINAL_EMULATOR|VTE_VERSION|" +
    "XTERM_(VERSION|SHELL|LOCALE)|LC_TERMINAL(_VERSION)?|ITERM_(SESSION_ID|PROFILE)|" +
    "KITTY_(PID|WINDOW_ID|LISTEN_ON|PUBLIC_KEY|INSTALLATION_DIR|SHELL_INTEGRATION)|" +
    "WEZTERM_(PANE|UNIX_SOCKET|EXECUTABLE(_DIR)?)|ALACRITTY_(WINDOW_ID|SOCKET|LOG)|" +
    "(WT|KONSOLE|GHOSTTY|GNOME_TERMINAL|TERMINATOR|TILIX|WARP)_\\w+|MLTERM|TERMINOLOGY|" +
    "VSCODE_(INJECTION|SHELL_INTEGRATION)|INSIDE_EMACS|MUX_ASKPASS_SOCK|MUX_LAUNCHER|MUX_SHIM)$",
);

/** A session's variables: its creator's, less those of the creator's terminal, plus `own`. */
export function sessionEnvironment(base: Variables, own: Variables): Variables {
  const askpassIsOurs = "MUX_ASKPASS_SOCK" in base;
  const kept = Object.entries(base).filter(([name]) =>
    !OUTER_TERMINAL.test(name) && !(askpassIsOurs && name.startsWith("SSH_ASKPASS"))
  );
  return {
    ...Object.fromEntries(kept),
    // Every host has this terminfo entry, and the emulator does all that it lists.
    TERM: "xterm-256color",
    COLORTERM: "truecolor",
    TERM_PROGRAM: "mux",
    TERM_PROGRAM_VERSION: VERSION,
    ...own,
  };
}

/** By the C library, since the name need not be UTF-8. */
export function isFolder(path: string): boolean {
  return libc.access(cString(`${path}/.`), 0) === 0;
}

export function findProgram(name: string, env: Variables, cwd: string): string | undefined {
  const folders = (env.PATH ?? "/usr/local/bin:/usr/bin:/bin").split(":");
  return (name.includes("/") ? [name] : folders.map((folder) => `${folder || "."}/${name}`))
    .map((path) => path.startsWith("/") ? path : `${cwd}/${path}`)
    .find((path) => libc.access(cString(path), C.X_OK) === 0 && !isFolder(path));
}

function findFolder(wanted: string | undefined, home = "/"): string {
  if (wanted === undefined) return isFolder(home) ? home : "/";
  const folder = fromHome(wanted, home);
  if (!isFolder(folder)) throw new MuxError(`no such folder: ${folder}`);
  return folder;
}

/** The program and the arguments that the setting `shell` stands for. */
export function findShell(setting: string, env: Variables, cwd: string): string[] {
  // A path may have spaces in it.
  for (const [name = "", ...args] of [[setting.trim()], splitWords(setting)]) {
    const path = findProgram(name.replace(/^(~|\$HOME)(?=\/)/, () => env.HOME ?? ""), env, cwd);
    if (path) return [path, ...args];
  }
  throw new MuxError(`the shell in config.toml was not found: ${setting}`, {
    hint: "correct `shell` on the session's machine, or remove it",
  });
}

/** What a session is asked to be. */
export interface Wish {
  folder?: string;
  command?: readonly string[];
  /** The setting of that name. */
  shell?: string;
}

/** Runs the command, or a login shell, in the folder or the home. */
export function planLaunch(base: Variables, { folder, command, shell }: Wish): Launch {
  const cwd = findFolder(folder, base.HOME), env = { ...base, PWD: cwd };
  if (command) {
    const path = findProgram(command[0], base, cwd);
    if (path) return { path, argv: command, env, cwd };
    throw new MuxError(`command not found: ${command[0]}`);
  }
  const [path, ...args] = shell?.trim()
    ? findShell(shell, base, cwd)
    : [findProgram(base.SHELL || "sh", base, cwd) ?? "/bin/sh"];
  return {
    path,
    argv: [`-${nameOf(path)}`, ...args],
    env: shell ? { ...env, SHELL: path } : env,
    cwd,
  };
}
