/** Writing files that a crash must not tear. */

import { writeFully } from "./byte_stream.ts";

/**
 * Replaces `path`. After a crash there is the old file or the new one, whole.
 * `confirm` runs at the last moment, and keeps the old one by throwing.
 */
export async function writeDurably(
  path: string,
  bytes: Uint8Array,
  confirm?: () => void,
): Promise<void> {
  const draft = `${path}.new`;
  using file = await Deno.open(draft, { write: true, create: true, truncate: true, mode: 0o600 });
  try {
    for (let at = 0; at < bytes.length;) at += await file.write(bytes.subarray(at));
    await file.syncData();
    confirm?.();
    Deno.renameSync(draft, path);
  } catch (error) {
    await Deno.remove(draft).catch(() => {});
    throw error;
  }
}

/** Adds to `path`. After a crash, only these bytes can be torn. */
export async function appendDurably(path: string, bytes: Uint8Array): Promise<void> {
  using file = await Deno.open(path, { append: true, create: true, mode: 0o600 });
  await writeFully(file, bytes);
  await file.syncData();
}
