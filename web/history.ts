/** A session's history, as output for a terminal in the page. */

import type { Size } from "../term/cell.ts";
import type { Row } from "../term/row.ts";
import type { Attachment } from "../wire/attachment.ts";
import { CLIENT_NOTES } from "../wire/protocol.ts";
import { runsOn, spellRow } from "./feed.ts";

/** The newest part of a history is sent, up to the default history and this much text. */
const MAX_ROWS = 10_000;
const MAX_CHARACTERS = 4_000_000;
const BATCH_ROWS = 500;

/** The history and the screen as they are now. */
export async function readHistory(attachment: Attachment): Promise<Size & { output: string }> {
  const { length, size } = await attachment.rows(0, 0, "all");
  let output = "", below: Row | undefined;
  const oldest = Math.max(0, length - size.rows - MAX_ROWS);
  for (let end = length; end > oldest && output.length < MAX_CHARACTERS; end -= BATCH_ROWS) {
    const batch = await Array.fromAsync(attachment.stream(Math.max(oldest, end - BATCH_ROWS), end));
    for (const row of batch.reverse()) {
      output = spellRow(row) + (below && !runsOn(row, below) ? "\r\n" : "") + output;
      below = row;
    }
  }
  attachment.tell(CLIENT_NOTES.thaw, {});
  return { ...size, output };
}
