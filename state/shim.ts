/** The folder with a `tmux` that is mux. */

import { makeFolder } from "../system/paths.ts";
import { executablePath } from "../system/program.ts";
import { quoteWord } from "../system/shell_words.ts";
import { readText } from "./files.ts";
import { cacheFolder, localSocket } from "./folders.ts";

/** The tmux that it answers as. */
export const TMUX_VERSION = "3.6a";

/** Where it is, whether or not it has been made. */
function shimFolder(): string {
  return `${cacheFolder()}/shim`;
}

export function makeShim(): string {
  const folder = shimFolder(), path = `${folder}/tmux`, draft = `${path}.${Deno.pid}`;
  const text = `#!/bin/sh\nexec ${quoteWord(executablePath())} tmux "$@"\n`;
  if (readText(path) === text) return folder;
  makeFolder(folder);
  Deno.writeTextFileSync(draft, text, { mode: 0o700 });
  Deno.renameSync(draft, path);
  return folder;
}

/** Takes it off this process's PATH, so that a `tmux` that mux runs is the real one. */
export function forgetShim(): void {
  const path = Deno.env.get("PATH") ?? "";
  if (!path.includes("/mux/shim")) return;
  Deno.env.set(
    "PATH",
    path.split(":").filter((folder) => !/\/mux\/shim\/?$/.test(folder)).join(":"),
  );
  if (Deno.env.get("TMUX")?.startsWith(`${localSocket()},`)) {
    for (const name of ["TMUX", "TMUX_PANE"]) {
      Deno.env.delete(name);
    }
  }
}
