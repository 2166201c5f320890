/** Running one command for a script, whether or not a wall is open. */

import { stateFolder } from "../../state/folders.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { recalledTab, recallViewer } from "../../state/viewer_memory.ts";
import type { Clock } from "../../system/clock.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { PastSession } from "../../wire/protocol.ts";
import type { Prompting } from "../../wire/question.ts";
import type { Answer } from "../commands/command.ts";
import { COMMANDS, runCommand } from "../commands/table.ts";
import { learnNames } from "../commands/target.ts";
import { checkArguments, describedAs } from "../config/arguments.ts";
import type { Invocation } from "../config/description.ts";
import { readSettings } from "../config/settings.ts";
import { findOwnSession } from "../hosts/own_session.ts";
import { Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import { findOpenViewer } from "./control/client.ts";
import type { ViewerReport } from "./control/protocol.ts";

/** What sizes are judged at when nobody is looking. */
export const UNSEEN_SIZE: Size = { cols: 160, rows: 40 };

/** The store of `folder`, for a script. A file that a wall would start afresh from is an error here. */
export function openStore(folder: string, clock?: Clock): LayoutStore {
  const store = new LayoutStore(folder, clock);
  if (!store.refusal) return store;
  const [what, cause] = store.describeRefusal();
  throw new MuxError(what, { status: BAD_INPUT, hint: cause });
}

/** Waits for a script's edits to be saved, which it must not end without. */
export async function finishSaving(store: LayoutStore): Promise<void> {
  await store.saved();
  store.close();
  if (store.saveFailure) throw new MuxError(store.saveFailure);
}

/** The pane that has the focus in `open`, or that had it when the last viewer left. */
function lastFocus(wall: Wall, open: ViewerReport | undefined): Pane | undefined {
  const tab = recalledTab(wall.tabs, recallViewer(wall.store.folder)?.tab) ?? wall.tabs[0];
  return wall.paneWithKey(open?.focus?.key) ?? wall.paneWithKey(tab?.focus);
}

/** Runs a command on a wall of the script's own, and closes that. */
export async function runOnWall(
  wall: Wall,
  invocation: Invocation,
  caller?: PastSession,
  open?: ViewerReport,
): Promise<Answer> {
  const command = COMMANDS[invocation.name];
  if (command.scope === "query") wall.store.savingOff = "it only reads";
  try {
    await learnNames(wall, command, invocation.args);
    const area = { x: 0, y: 0, ...open?.size ?? UNSEEN_SIZE };
    const origin = { wall, area, focus: lastFocus(wall, open), script: { caller } };
    return await runCommand(origin, invocation) ?? { json: {}, lines: [] };
  } finally {
    await wall.close();
    await wall.backends.close();
    await finishSaving(wall.store);
  }
}

/** One that only edits or reads the layout runs here; any other, in the viewer that was last typed in. */
export async function runFromScript(given: Invocation, prompting: Prompting): Promise<Answer> {
  const [name, { scope, args: specs = {} }] = describedAs(COMMANDS, given.name);
  const folder = stateFolder(), invocation = { name, args: checkArguments(specs, given.args) };
  const own = await findOwnSession(), caller = own && { name: own.name, uid: own.uid };
  const open = scope === "query" ? undefined : await findOpenViewer(folder, caller);
  if (open && scope !== "layout") return await open.run(invocation);
  const wall = new Wall(openStore(folder), {
    settings: readSettings(COMMANDS),
    script: { prompting },
  });
  return await runOnWall(wall, invocation, caller, open);
}
