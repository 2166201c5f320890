/** Typing a stream of any length into a session. */

import type { Attachment } from "../wire/attachment.ts";

/** Sends `source` no faster than the session's program reads it, and resolves once it has arrived. */
export async function typeStream(
  attachment: Attachment,
  source: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
): Promise<void> {
  for await (const chunk of source) {
    attachment.type(chunk);
    await attachment.connection.request("room", { attachment: attachment.channel });
  }
}
