/** Running one command for a script, whether or not a wall is open. */

import { stateFolder } from "../../state/folders.ts";
import { socketHost } from "../../state/host.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import type { Workspaces } from "../../state/layout/workspaces.ts";
import { recallViewer } from "../../state/viewer_memory.ts";
import type { Clock } from "../../system/clock.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { absolute } from "../../system/paths.ts";
import type { Size } from "../../term/screen/cell.ts";
import { withConnection } from "../../wire/dial.ts";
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
import { tabToOpen } from "../viewer/viewer.ts";
import { answerIn, findOpenViewer } from "./control/client.ts";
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
export async function finishSaving(store: LayoutStore | Workspaces): Promise<void> {
  await store.saved();
  store.close();
  if (store.saveFailure) throw new MuxError(store.saveFailure);
}

/** The pane that has the focus in `open`, or that had it when the last viewer left. */
export function lastFocus(wall: Wall, open: ViewerReport | undefined): Pane | undefined {
  const tab = tabToOpen(wall, recallViewer(wall.store.folder));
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
  try {
    // An open wall keeps the copies fresh.
    const homes = open ? [] : wall.workspaces.inUse.flatMap(({ file }) => file.home ?? []);
    if (homes.length > 0) await wall.homes.ask([...new Set(homes)]);
    wall.onlyReads = command.scope === "query";
    const area = { x: 0, y: 0, ...open?.size ?? UNSEEN_SIZE };
    const origin = { wall, area, focus: lastFocus(wall, open), script: { caller } };
    await learnNames(origin, command, invocation.args);
    return await runCommand(origin, invocation) ?? { json: {}, lines: [] };
  } finally {
    await wall.close();
    await wall.backends.close();
    await finishSaving(wall.workspaces);
  }
}

/** Undefined if the session `uid` is not shown by a wall on another machine. */
async function askFarWall(uid: string, invocation: Invocation): Promise<Answer | undefined> {
  const { cwd } = invocation.args,
    args = { ...invocation.args, ...cwd !== undefined && { cwd: absolute(`${cwd}`) } };
  const { reply } = await withConnection(
    socketHost(),
    {},
    (connection) => connection.request("wall", { uid, name: invocation.name, args }),
  );
  return reply && answerIn(reply);
}

/** One that only edits or reads the layout runs here; any other, in the viewer that was last typed in. */
export async function runFromScript(given: Invocation, prompting: Prompting): Promise<Answer> {
  const [name, { scope, args: specs = {} }] = describedAs(COMMANDS, given.name);
  const folder = stateFolder(), invocation = { name, args: checkArguments(specs, given.args) };
  const own = await findOwnSession(), caller = own && { name: own.name, uid: own.uid };
  const far = own?.isHeld ? await askFarWall(own.uid, invocation) : undefined;
  if (far) return far;
  const open = await findOpenViewer(folder, scope === "query" ? undefined : caller);
  if (open && scope !== "layout" && scope !== "query") return await open.run(invocation);
  const wall = new Wall(openStore(folder), {
    settings: readSettings(COMMANDS),
    script: { prompting },
  });
  return await runOnWall(wall, invocation, caller, open);
}
