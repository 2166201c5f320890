/** An open wall's door for scripts. */

import { isSameHost, parseHost } from "../../../state/host.ts";
import { FAILED, messageOf, MuxError } from "../../../system/errors.ts";
import { Rendezvous } from "../../../system/rendezvous.ts";
import { answerAt } from "../../../wire/line_socket.ts";
import { runCommand } from "../../commands/table.ts";
import { BackendPane } from "../../panes/backend_pane.ts";
import type { Pane } from "../../panes/pane.ts";
import { Viewer } from "../../viewer/viewer.ts";
import type { Wall } from "../../model/wall.ts";
import { type ControlReply, ControlRequest, wallsOf } from "./protocol.ts";

function lastUsedViewer({ observers }: Wall): Viewer | undefined {
  return [...observers].findLast((observer): observer is Viewer =>
    observer instanceof Viewer && observer.canAnswer
  );
}

async function replyTo(wall: Wall, request: ControlRequest): Promise<ControlReply> {
  if (request.kind === "find") {
    const isNamed = ({ name }: Pane): boolean =>
      [name, name.slice(name.indexOf(":") + 1)].includes(request.name);
    const panes = wall.panes.filter((pane) =>
      pane instanceof BackendPane && isSameHost(pane.host, parseHost(request.host)) && isNamed(pane)
    );
    return { attachProcess: panes.find(({ source }) => source)?.source?.name };
  }
  const viewer = lastUsedViewer(wall);
  if (!viewer) return {};
  const { usedAt, arrangement: { area: { cols, rows } }, tab, focus } = viewer;
  if (request.kind === "describe") {
    return { viewer: { usedAt, size: { cols, rows }, tab: tab?.name, focus: focus.pane?.key } };
  }
  try {
    // The script may have edited the layout a moment ago.
    await wall.refresh();
    const answer = await runCommand(viewer, request, false);
    await wall.store.saved();
    return { answer: answer ?? { json: {}, lines: [] } };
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
