/** Starting a login shell so that it runs mux's hooks too, with none of the user's files edited. */

import { readText } from "../../state/files.ts";
import { messageOf } from "../../system/errors.ts";
import { log } from "../../system/log.ts";
import { folderOf, makeFolder, nameOf } from "../../system/paths.ts";
import { quoteFishWord } from "../../system/shell_words.ts";
import type { Launch } from "../pty.ts";
import { HOOKS } from "./hooks.ts";

export function hooksFolder(socketPath: string): string {
  return `${socketPath}.shell`;
}

/** A cleaner of temporary files may have been there since the last session. */
function store(folder: string, name: string): string {
  makeFolder(folder);
  const { uid, mode, isDirectory } = Deno.lstatSync(folder), path = `${folder}/${name}`;
  if (!isDirectory || uid !== Deno.uid() || mode! & 0o022) {
    throw new Error(`${folder} is not private`);
  }
  if (readText(path) !== HOOKS[name]) Deno.writeTextFileSync(path, HOOKS[name], { mode: 0o600 });
  return path;
}

/** The variable `name` with `value`, and what it was under `MUX_`. */
function borrowed({ env }: Launch, name: string, value: string): Launch["env"] {
  return { ...env, ...name in env ? { [`MUX_${name}`]: env[name] } : {}, [name]: value };
}

const STARTS: Record<string, ((launch: Launch, folder: string) => Partial<Launch>) | undefined> = {
  bash(launch, folder) {
    // Apple's is too old, and reads no `ENV`.
    const isApples = Deno.build.os === "darwin" && launch.path === "/bin/bash";
    if (isApples || "POSIXLY_CORRECT" in launch.env) return {};
    const expanded = store(folder, "bash").replace(/[$`\\]/g, "\\$&");
    return { env: { ...borrowed(launch, "ENV", expanded), POSIXLY_CORRECT: "1" } };
  },
  zsh(launch, folder) {
    // The system's file is read first, and would be misled by a borrowed one.
    if (
      ["/etc/zshenv", "/etc/zsh/zshenv"].some((path) => /^[^#\n]*ZDOTDIR/m.test(readText(path)))
    ) return {};
    return { env: borrowed(launch, "ZDOTDIR", folderOf(store(folder, ".zshenv"))) };
  },
  fish: ({ argv }, folder) => ({
    argv: [...argv, "-C", `source ${quoteFishWord(store(folder, "fish"))}`],
  }),
};

/** `launch` as it is, unless it is of a shell that has hooks and it reads that shell's usual files. */
export function withHooks(launch: Launch, folder: string): Launch {
  const name = nameOf(launch.path), start = Object.hasOwn(STARTS, name) && STARTS[name];
  if (!start || !launch.argv.slice(1).every((word) => /^(-[il]+|--login)$/.test(word))) {
    return launch;
  }
  try {
    return { ...launch, ...start(launch, folder) };
  } catch (error) {
    log(`no shell integration: ${messageOf(error)}`);
    return launch;
  }
}
