/** A session's history, as output for a terminal in the page. */

import type { Size } from "../term/screen/cell.ts";
import type { Row } from "../term/screen/row.ts";
import type { Attachment } from "../wire/attachment.ts";
import { CLIENT_NOTES } from "../wire/protocol.ts";
import { formatRow, runsOn } from "./feed.ts";

/** The newest part of a history is sent, up to the default history and this much text. */
export const MAX_PAGE_HISTORY_ROWS = 10_000;
const MAX_CHARACTERS = 4_000_000;
const BATCH_ROWS = 500;

type Transcript = Size & { output: string };

/** An attachment has one frozen transcript, so tabs that ask together share the reading. */
const readings = new WeakMap<Attachment, Promise<Transcript>>();

/** The history and the screen as they are now. */
export function readHistory(attachment: Attachment): Promise<Transcript> {
  return readings.getOrInsertComputed(attachment, () =>
    freezeAndRead(attachment).finally(() => {
      readings.delete(attachment);
      attachment.tell(CLIENT_NOTES.thaw, {});
    }));
}

async function freezeAndRead(attachment: Attachment): Promise<Transcript> {
  const { length, size } = await attachment.rows(0, 0, "all");
  let output = "", below: Row | undefined;
  const oldest = Math.max(0, length - size.rows - MAX_PAGE_HISTORY_ROWS);
  for (let end = length; end > oldest && output.length < MAX_CHARACTERS; end -= BATCH_ROWS) {
    const batch = await Array.fromAsync(attachment.stream(Math.max(oldest, end - BATCH_ROWS), end));
    for (const row of batch.reverse()) {
      const isRunningOn = runsOn(row, below);
      output = formatRow(row, isRunningOn) + (below && !isRunningOn ? "\r\n" : "") + output;
      below = row;
    }
  }
  return { ...size, output };
}
