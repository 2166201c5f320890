/** Running one command for a script, whether or not a wall is open. */

import { stateFolder } from "../../state/folders.ts";
import { isLocalDaemon } from "../../state/host.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { recallViewer } from "../../state/viewer_memory.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { Prompting } from "../../wire/question.ts";
import { checkArguments, describedAs } from "../config/arguments.ts";
import type { Answer } from "../commands/command.ts";
import type { Invocation } from "../config/description.ts";
import { COMMANDS, runCommand, RUNNER } from "../commands/table.ts";
import { findOpenViewer, type OpenViewer } from "./control/client.ts";
import { findOwnSession, type OwnSession } from "../hosts/own_session.ts";
import type { Pane } from "../panes/pane.ts";
import { readSettings } from "../config/settings.ts";
import { type FrontEnd, Viewer } from "../viewer/viewer.ts";
import { Wall } from "../model/wall.ts";

/** What sizes are judged at when nobody is looking. */
export const UNSEEN_SIZE: Size = { cols: 160, rows: 40 };

const NOBODY: FrontEnd = {
  redraw(): void {},
  painted(): void {},
  alerted(): void {},
  leave(): void {},
};

/** The store of `folder`, for a script. A file that a wall would start afresh from is an error here. */
export function openStore(folder: string): LayoutStore {
  const store = new LayoutStore(folder);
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

/** A script acts from its own pane if it runs in one, or else from where the user last was. */
function startingPane(
  wall: Wall,
  caller: OwnSession | undefined,
  open: OpenViewer | undefined,
): Pane | undefined {
  const isCaller = ({ host, name }: Pane): boolean =>
    isLocalDaemon(host) && caller!.names.includes(name);
  const wanted = wall.panes.filter(caller ? isCaller : ({ key }) => key === open?.focus);
  return wanted.find(({ tabName }) => tabName === open?.tab) ?? wanted[0];
}

/** One that only edits or reads the layout runs here; any other, in the viewer that was last typed in. */
export async function runFromScript(invocation: Invocation, prompting: Prompting): Promise<Answer> {
  const [name, { scope, args: specs = {} }] = describedAs(COMMANDS, invocation.name);
  const folder = stateFolder(), args = checkArguments(specs, invocation.args);
  const open = scope === "query" ? undefined : await findOpenViewer(folder);
  if (scope !== "layout" && scope !== "query") {
    if (open) return await open.run({ name, args });
    throw new MuxError(`${name} needs an open wall`, { hint: "`mux` opens one" });
  }
  const ownSession = name === "list" ? undefined : await findOwnSession();
  const wall = new Wall(openStore(folder), {
    settings: readSettings(COMMANDS),
    script: { prompting },
    ownSession,
  });
  const viewer = new Viewer(wall, NOBODY, RUNNER, {
    size: open?.size ?? UNSEEN_SIZE,
    hasOwnBar: true,
    isScript: true,
  });
  const pane = startingPane(wall, ownSession, open);
  if (ownSession && !pane && "pane" in specs && args.pane === undefined) {
    throw new MuxError(`session ${ownSession.names[0]} is not on the wall`, {
      hint: "name a pane as HOST#SESSION",
    });
  }
  viewer.open(recallViewer(folder), () => pane && viewer.focus.move(pane));
  try {
    const answer = await runCommand(viewer, { name, args }, false);
    return answer ?? { json: {}, lines: [] };
  } finally {
    await wall.close();
    await wall.backends.close();
    await finishSaving(wall.store);
  }
}
