/** Checking the state files and the config, without changing them. */

import { findShell } from "../../daemon/shell/launch.ts";
import { readText } from "../../state/files.ts";
import { configFolder, stateFolder } from "../../state/folders.ts";
import { HostsFile } from "../../state/hosts_file.ts";
import { type LayoutFile, layoutFiles } from "../../state/layout/file.ts";
import { allLeaves, EMPTY_LAYOUT } from "../../state/layout/layout.ts";
import { LayoutError, parseLayout, recordedIn } from "../../state/layout/text.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { folderOf, homeFolder } from "../../system/paths.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { failed, type Finding, fine, problem, warning } from "./finding.ts";

const UNREADABLE = "make it a text file that you can read, or move it away";

/** Where the folder does not exist yet, the nearest one above it must let it be made. */
function checkWritable(folder: string): Finding[] {
  try {
    const path = Deno.makeTempFileSync({ dir: folder });
    try {
      // A full disk still has room for an empty file.
      Deno.writeFileSync(path, new Uint8Array(4096));
    } finally {
      Deno.removeSync(path);
    }
    return [];
  } catch (error) {
    if (error instanceof Deno.errors.NotFound && folder !== "/") {
      return checkWritable(folderOf(folder));
    }
    const message = `cannot write in ${folder}: ${messageOf(error).split(":")[0]}`;
    return [problem("state", message, "make it a writable folder, or set XDG_STATE_HOME")];
  }
}

function checkHosts(file: HostsFile): Finding {
  try {
    return fine("hosts", `${file.path}: ${file.load().length} host(s)`);
  } catch (error) {
    return failed("hosts", error, UNREADABLE);
  }
}

function checkLayout(hosts: HostsFile, { path }: LayoutFile): Finding {
  try {
    const layout = parseLayout(readText(path), recordedIn(hosts.names())) ?? EMPTY_LAYOUT;
    return fine(
      "layout",
      `${path}: ${allLeaves(layout).length} pane(s) in ${layout.tabs.length} tab(s)`,
    );
  } catch (error) {
    if (!(error instanceof LayoutError)) return failed("layout", error, UNREADABLE);
    const advice = error.isNewer
      ? "update this mux, which saves no layout until then"
      : "correct that line, or let the wall start afresh and keep the file as layout.rejected";
    return problem("layout", `${path}: ${error.line}: ${error.message}`, advice);
  }
}

function canStart(program: string): boolean {
  try {
    return Boolean(findShell(program, Deno.env.toObject(), homeFolder()));
  } catch {
    return false;
  }
}

function checkConfig(): Finding {
  const path = `${configFolder()}/config.toml`;
  try {
    const { shell } = readSettings(COMMANDS).config;
    if (shell && !canStart(shell)) {
      const advice = "correct it, or remove it; until then no shell can be started";
      return warning("config", `${path}: the shell \`${shell}\` is not found`, advice);
    }
    return fine("config", readText(path) === "" ? `${path}: nothing set` : path);
  } catch (error) {
    const line = error instanceof MuxError && error.hint;
    return problem("config", messageOf(error), line ? `correct it; ${line}` : UNREADABLE);
  }
}

/** One finding for each file, and one more if nothing could be saved. */
export function checkFiles(): Finding[] {
  const hosts = new HostsFile(stateFolder());
  return [
    ...checkWritable(hosts.folder),
    checkHosts(hosts),
    ...layoutFiles(hosts.folder).map((file) => checkLayout(hosts, file)),
    checkConfig(),
  ];
}
