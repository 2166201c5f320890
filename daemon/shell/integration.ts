/** Starting a login shell so that it runs mux's hooks too, with none of the user's files edited. */

import { readText } from "../../state/files.ts";
import { messageOf } from "../../system/errors.ts";
import { contain, log } from "../../system/log.ts";
import {
  folderOf,
  makeFolder,
  nameOf,
  realPathOf,
  removeQuietly,
  statOf,
} from "../../system/paths.ts";
import { executablePath } from "../../system/program.ts";
import { quoteFishWord, quoteWord } from "../../system/shell_words.ts";
import type { Launch } from "../os/pty.ts";
import { hookFile } from "./hooks.ts";
import { findProgram } from "./launch.ts";

export function hooksFolder(socketPath: string): string {
  return `${socketPath}.shell`;
}

/** A cleaner of temporary files may have been there since the last session. */
function prepare(folder: string): void {
  makeFolder(folder);
  const { uid, mode, isDirectory } = Deno.lstatSync(folder);
  if (!isDirectory || uid !== Deno.uid() || mode! & 0o022) {
    throw new Error(`${folder} is not private`);
  }
  const link = `${folder}/bin/mux`;
  if (realPathOf(link) === realPathOf(executablePath())) return;
  makeFolder(folderOf(link));
  removeQuietly(link);
  Deno.symlinkSync(executablePath(), link);
}

/** A program for `$BROWSER`, which asks the wall. Some callers split that variable at spaces, so it takes no argument. */
export function askingBrowser(folder: string): string {
  const path = `${folder}/ask-the-wall`,
    text = `#!/bin/sh\nexec ${quoteWord(`${folder}/bin/mux`)} d offer -- "$1"\n`;
  prepare(folder);
  if (readText(path) !== text) Deno.writeTextFileSync(path, text, { mode: 0o700 });
  return path;
}

/** Has the shells that an earlier executable started find this one. */
export function followExecutable(folder: string): void {
  if (statOf(folder)) contain("shells keep the old mux", () => prepare(folder));
}

/** The variable `name` with `value`, and what it was under `MUX_`. */
function overridden({ env }: Launch, name: string, value: string): Launch["env"] {
  return { ...env, ...name in env ? { [`MUX_${name}`]: env[name] } : {}, [name]: value };
}

/** `store` writes a hook's file, and returns its path. */
type Start = (launch: Launch, store: (name: string) => string) => Partial<Launch>;

/** A shell expands `ENV` before it reads that file. */
function throughEnv(launch: Launch, path: string): Launch["env"] {
  return overridden(launch, "ENV", path.replace(/[$`\\]/g, "\\$&"));
}

const plain: Start = (launch, store) => ({ env: throughEnv(launch, store("sh")) });

const STARTS = new Map<string, Start>(Object.entries(
  {
    sh: plain,
    dash: plain,
    bash(launch, store) {
      // Apple's is too old, and reads no `ENV`.
      const isApples = Deno.build.os === "darwin" && launch.path === "/bin/bash";
      if (isApples || "POSIXLY_CORRECT" in launch.env) return {};
      return { env: { ...throughEnv(launch, store("bash")), POSIXLY_CORRECT: "1" } };
    },
    zsh(launch, store) {
      // The system's file is read first, and would be misled by ours.
      if (
        ["/etc/zshenv", "/etc/zsh/zshenv"].some((path) => /^[^#\n]*ZDOTDIR/m.test(readText(path)))
      ) return {};
      return { env: overridden(launch, "ZDOTDIR", folderOf(store(".zshenv"))) };
    },
    fish: ({ argv }, store) => ({
      argv: [...argv, "-C", `source ${quoteFishWord(store("fish"))}`],
    }),
  } satisfies Record<string, Start>,
));

/**
 * `launch` with mux on its PATH. A login shell that reads its usual files gets hooks too, which see
 * to that after those files and, with `marks`, mark its prompts.
 */
export function withHooks(launch: Launch, folder: string, marks: boolean): Launch {
  const { argv: [name, ...args], env, path, cwd } = launch, bin = `${folder}/bin`;
  const isUsual = name.startsWith("-") && args.every((word) => /^(-[il]+|--login)$/.test(word));
  const store = (name: string): string => {
    const path = `${folder}/${marks ? "" : "plain/"}${name}`, text = hookFile(name, bin, marks);
    makeFolder(folderOf(path));
    if (readText(path) !== text) Deno.writeTextFileSync(path, text, { mode: 0o600 });
    return path;
  };
  try {
    prepare(folder);
    if (env.PATH && !findProgram("mux", env, cwd)) {
      launch = { ...launch, env: { ...env, PATH: `${env.PATH}:${bin}` } };
    }
    const start = isUsual ? STARTS.get(nameOf(path)) : undefined,
      changes = start?.(launch, store) ?? {};
    return {
      ...launch,
      ...changes,
      marksPrompts: marks && start !== plain && Object.keys(changes).length > 0,
    };
  } catch (error) {
    log(`no shell integration: ${messageOf(error)}`);
    return launch;
  }
}
