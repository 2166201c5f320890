/** An open wall's door for scripts. */

import { isSameHost, parseHost } from "../../../state/host.ts";
import { FAILED, messageOf, MuxError } from "../../../system/errors.ts";
import { Rendezvous } from "../../../system/rendezvous.ts";
import { answerAt } from "../../../wire/line_socket.ts";
import { PROTOCOL_VERSION, WallReply } from "../../../wire/protocol.ts";
import type { Answer } from "../../commands/command.ts";
import { COMMANDS, runCommand } from "../../commands/table.ts";
import { learnNames, type Origin, quietly } from "../../commands/target.ts";
import { checkArguments, describedAs } from "../../config/arguments.ts";
import type { Invocation } from "../../config/description.ts";
import type { Wall } from "../../model/wall.ts";
import { BackendPane } from "../../panes/backend_pane.ts";
import type { Pane } from "../../panes/pane.ts";
import { Viewer } from "../../viewer/viewer.ts";
import { type ControlReply, ControlRequest, wallsOf } from "./protocol.ts";

export function lastUsedViewer({ observers }: Wall): Viewer | undefined {
  return [...observers].findLast((observer): observer is Viewer =>
    observer instanceof Viewer && observer.canAnswer
  );
}

/** What a script is told for `request`. */
export async function replyTo(wall: Wall, request: ControlRequest): Promise<ControlReply> {
  if (request.kind === "find") {
    const isNamed = ({ name }: Pane): boolean =>
      [name, name.slice(name.indexOf(":") + 1)].includes(request.name);
    const panes = wall.panes.filter((pane) =>
      pane instanceof BackendPane && isSameHost(pane.host, parseHost(request.host)) && isNamed(pane)
    );
    return { attachProcess: panes.find(({ source }) => source)?.source?.session.name };
  }
  const viewer = lastUsedViewer(wall);
  if (!viewer) return {};
  const { caller } = request;
  for (const one of wall.observers) {
    const isAsking = one instanceof Viewer && caller && one.focused?.leaf.uid === caller.uid;
    if (isAsking) one.line.expectMove(wall.clock.now());
  }
  if (request.kind === "describe") {
    const { usedAt, arrangement: { area: { cols, rows } }, focused } = viewer;
    const focus = focused && { key: focused.key, uid: focused.leaf.uid };
    return { viewer: { protocol: PROTOCOL_VERSION, usedAt, size: { cols, rows }, focus } };
  }
  const origin = {
    wall,
    viewer,
    area: viewer.arrangement.area,
    focus: viewer.focused,
    script: { caller },
  };
  return await replyWith(() =>
    runForScript(request.isQuiet ? quietly(origin, COMMANDS[request.name]) : origin, request)
  );
}

/** Runs a script's command in an open wall, and waits for it to be saved. */
export async function runForScript(origin: Origin, invocation: Invocation): Promise<Answer> {
  const { workspaces } = origin.wall, [, command] = describedAs(COMMANDS, invocation.name);
  // The script may have edited the layout, or renamed a session, a moment ago.
  workspaces.refresh();
  await learnNames(origin, command, checkArguments(command.args ?? {}, invocation.args));
  const answer = await runCommand(origin, invocation);
  await workspaces.saved();
  return answer ?? { json: {}, lines: [] };
}

export async function replyWith(work: () => Promise<Answer>): Promise<WallReply> {
  try {
    return { answer: await work() };
  } catch (error) {
    const { hint, status } = error instanceof MuxError
      ? error
      : { hint: undefined, status: FAILED };
    return { error: { message: messageOf(error), hint, status } };
  }
}

/** Lets scripts command `wall`, until the function that is returned is called. */
export function serveControl(wall: Wall): () => void {
  const rendezvous = new Rendezvous(...wallsOf(wall.store.folder));
  return answerAt(rendezvous, ControlRequest, (request) => replyTo(wall, request));
}
