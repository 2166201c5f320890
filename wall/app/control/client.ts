/** Reaching an open wall from a script. */

import type { Host } from "../../../state/host.ts";
import { MuxError } from "../../../system/errors.ts";
import { findRendezvous } from "../../../system/rendezvous.ts";
import { askAt } from "../../../wire/line_socket.ts";
import { type PastSession, WallReply } from "../../../wire/protocol.ts";
import type { Answer } from "../../commands/command.ts";
import type { Invocation } from "../../config/description.ts";
import { ControlReply, type ControlRequest, type ViewerReport, wallsOf } from "./protocol.ts";

/** A wall that takes longer than this to say how it is has been suspended. */
const PATIENCE_MS = 1000;

function ask(path: string, request: ControlRequest): Promise<ControlReply> {
  return askAt(path, request, ControlReply, request.kind === "command" ? undefined : PATIENCE_MS);
}

/** Throws the error of `reply`, if it has one. */
export function answerIn({ answer, error }: WallReply): Answer {
  if (answer) return { json: answer.json, lines: answer.lines };
  throw new MuxError(error?.message ?? "the wall has closed", error);
}

/** A viewer in another process. */
export interface OpenViewer extends ViewerReport {
  run(invocation: Invocation, isQuiet?: boolean): Promise<Answer>;
}

/** Of all open walls, the viewer that was last typed in. Each is told that the session `caller` asks. */
export async function findOpenViewer(
  stateFolder: string,
  caller?: PastSession,
): Promise<OpenViewer | undefined> {
  const found = await Promise.all(
    findRendezvous(...wallsOf(stateFolder)).map(async (path) => {
      const { viewer } = await ask(path, { kind: "describe", caller }).catch(
        (): ControlReply => ({}),
      );
      const run = async (invocation: Invocation, isQuiet?: boolean): Promise<Answer> =>
        answerIn(await ask(path, { kind: "command", ...invocation, caller, isQuiet }));
      return viewer ? [{ ...viewer, run }] : [];
    }),
  );
  return found.flat().sort((a, b) => b.usedAt - a.usedAt)[0];
}

/** The local session through which an open wall shows the backend's session `name`, if one does. */
export async function findAttachProcess(
  stateFolder: string,
  host: Host,
  name: string,
): Promise<string | undefined> {
  for (const path of findRendezvous(...wallsOf(stateFolder))) {
    const { attachProcess } = await ask(path, { kind: "find", host: host.line, name }).catch(
      (): ControlReply => ({}),
    );
    if (attachProcess) return attachProcess;
  }
}
