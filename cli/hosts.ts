/** `mux hosts`. */

import { stateFolder } from "../state/folders.ts";
import { hostFromArgument, HostsFile, recordHosts } from "../state/hosts_file.ts";
import { forgetHost } from "../state/layout/file.ts";
import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { printable } from "../term/screen/unicode.ts";
import { print } from "./report.ts";

/** Prints every line that names a host, also those that the loader refuses. */
export function showHosts(): void {
  print(new HostsFile(stateFolder()).lines().map(printable));
}

/** Records a host. `words` is its line, quoted or not. */
export async function addHost(words: string[]): Promise<void> {
  const line = words.join(" ");
  let host;
  try {
    host = hostFromArgument(line);
  } catch (error) {
    throw new MuxError(`${line}: ${messageOf(error)}`, error as MuxError);
  }
  await recordHosts([host.line]);
}

function spellings(line: string): string[] {
  try {
    return [line, hostFromArgument(line).line];
  } catch {
    return [line];
  }
}

/** Removes a line, as `mux hosts` shows it or as `add` was given it, and that host's panes. */
export async function dropHost(words: string[]): Promise<void> {
  const file = new HostsFile(stateFolder()), wanted = words.join(" ").trim();
  if (wanted === "") throw new MuxError("name the line to remove", { status: BAD_INPUT });
  const lines = file.lines();
  const line = spellings(wanted).find((spelling) => lines.includes(spelling)) ??
    lines.find((line) => printable(line) === wanted);
  if (line === undefined) {
    throw new MuxError(`${file.path} has no line ${wanted}`, {
      hint: "`mux hosts` shows its lines",
    });
  }
  await forgetHost(file.folder, line);
}
