/** Typing in a pane for tmux's commands. */

import { MuxError } from "../../system/errors.ts";
import { toBytes } from "../../term/bytes.ts";
import { PASTE_END, PASTE_START } from "../../term/input/input_parser.ts";
import { BRACKETED_PASTE } from "../../term/screen/modes.ts";
import type { Mirror } from "../../term/sync/screen_sync.ts";
import type { TmuxContext } from "./context.ts";
import type { Position } from "./facts.ts";

export async function type(
  context: TmuxContext,
  { pane }: Position,
  encode: (modes: Mirror) => string,
): Promise<void> {
  if (pane.isDead) throw new MuxError("target pane has exited");
  await context.withScreen(pane, async (attachment) => {
    attachment.type(toBytes(encode(attachment.mirror)));
    // What it has typed may have been `exit`.
    await attachment.connection.request("room", { attachment: attachment.channel }).catch(
      (error) => {
        if (attachment.connection.peer.closed) throw error;
      },
    );
  });
}

export function paste(
  context: TmuxContext,
  at: Position,
  text: string,
  mayBracket: boolean,
): Promise<void> {
  return type(
    context,
    at,
    ({ modes }) =>
      mayBracket && modes & BRACKETED_PASTE
        ? PASTE_START + text.replaceAll(PASTE_END, PASTE_END.slice(1)) + PASTE_END
        : text,
  );
}
