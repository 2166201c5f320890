/** `mux a restore`. */

import { stateFolder } from "../../state/folders.ts";
import { checkSessionName } from "../../state/host.ts";
import { LOCAL } from "../../state/host_names.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { DEFAULT_SIZE } from "../../term/screen/cell.ts";
import { openStore, runFromScript } from "../../wall/app/scripts.ts";
import { namingOf } from "../../wall/panes/session_pane.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Creation } from "../../wire/protocol.ts";
import { printResult, reportFailure } from "../report.ts";
import { terminalPrompting } from "../terminal.ts";
import { hostOf, takeHost, type VerbOptions, withHost, withSaved } from "./target.ts";

/** Restores `wanted`, or all that the host has saved. */
async function restoreOn(
  options: VerbOptions,
  wanted?: string,
): Promise<{ name: string; pid: number }[]> {
  const { sessions } = await withSaved(
    hostOf(options),
    (connection) => connection.request("saved", {}),
  );
  const chosen = sessions.filter(({ name, trouble }) =>
    // A damaged record that has been set aside has been restored once already.
    wanted === undefined ? !(trouble && /\.\d+$/.test(name)) : name === wanted
  );
  if (chosen.length > 0) {
    return withHost(
      options,
      true,
      (connection) =>
        Promise.all(
          chosen.map(
            async ({ name, uid, cols = DEFAULT_SIZE.cols, rows = DEFAULT_SIZE.rows, trouble }) => {
              const create: Creation = {
                size: { cols, rows },
                restore: wanted ? "run" : "type",
                ...namingOf(name),
              };
              if (trouble) reportFailure(trouble);
              return {
                name,
                pid: (await new Attachment(connection, { name, uid, create, output: "none" }).ready)
                  .pid,
              };
            },
          ),
        ),
    );
  }
  if (wanted === undefined) return [];
  throw new MuxError(`no saved session named ${wanted}`, {
    hint: "`mux a list --saved` lists them",
  });
}

/** `--all` is for the wall's panes; with `--host`, or where there is no wall, for a host's sessions. */
export async function restore(
  target: string | undefined,
  options: VerbOptions & { all?: boolean },
): Promise<void> {
  if ((target === undefined) !== (options.all ?? false)) {
    throw new MuxError("give one of NAME and --all", { status: BAD_INPUT });
  }
  if (target !== undefined) {
    const name = checkSessionName(takeHost(target, options));
    return printResult(options.json, (await restoreOn(options, name))[0]);
  }
  if (options.host === undefined && openStore(stateFolder()).layout.tabs.length > 0) {
    const { json, lines } = await runFromScript({ name: "restore", args: {} }, terminalPrompting());
    return printResult(options.json, json, lines);
  }
  const names = (await restoreOn(options)).map(({ name }) => name);
  printResult(
    options.json,
    names.map((session) => ({ host: options.host ?? LOCAL, session })),
    names,
  );
}
