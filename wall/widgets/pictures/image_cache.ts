/** The pictures that one viewer has been shown. Each is fetched when it is first seen, and kept while there is room. */

import { MuxError } from "../../../system/errors.ts";
import type { Image, Picture } from "../../../term/images/picture.ts";
import type { Attachment } from "../../../wire/attachment.ts";
import type { Connection } from "../../../wire/connection.ts";
import { Pacer } from "../../../wire/pipes/pacer.ts";
import type { Pane } from "../../panes/pane.ts";

const MAX_CACHE_BYTES = 48 * 1024 * 1024;
const MAX_KEPT = 512;

/** A pane or a preview. */
export type PictureSource = Pick<Pane, "id" | "runKey" | "attachment">;

/** An image with its bytes. `key` tells it from those of every session. */
export interface Original {
  key: string;
  image: Image;
  bytes: Uint8Array;
}

/** All fetches over one connection share a window, so that they never hold up a keystroke. */
const PACERS = new WeakMap<Connection, { pacer: Pacer; waiting: (() => void)[] }>();

export function checkWanted(wanted: () => boolean): void {
  if (!wanted()) throw new MuxError("it is no longer on show", { code: "unwanted" });
}

/** Gives up as soon as it is not `wanted`. */
async function fetchBytes(
  { connection, channel: attachment }: Attachment,
  { serial, length }: Image,
  wanted: () => boolean,
): Promise<Uint8Array> {
  const { pacer, waiting } = PACERS.getOrInsertComputed(
    connection,
    () => ({ pacer: new Pacer(), waiting: [] }),
  );
  const bytes = new Uint8Array(length), { clock } = connection.peer, parts: Promise<unknown>[] = [];
  let failure: unknown;
  for (let next = 0; next < length && !failure;) {
    while (pacer.room === 0) await new Promise<void>((resolve) => waiting.push(resolve));
    checkWanted(wanted);
    const offset = next,
      count = Math.min(pacer.room, length - offset),
      channel = connection.newChannel();
    next += count;
    pacer.sent(count, clock.now());
    connection.listen(channel, {
      bytes: (_, body) => bytes.set(body.subarray(0, count), offset),
      note() {},
      lost() {},
    });
    parts.push(
      connection.request("image", { attachment, serial, offset, count }, channel).catch((error) =>
        failure = error
      ).finally(() => {
        connection.unlisten(channel);
        pacer.arrived(clock.now());
        for (const wake of waiting.splice(0)) wake();
      }),
    );
  }
  await Promise.all(parts);
  if (failure) throw failure;
  return bytes;
}

export class ImageCache {
  readonly #pictures = new Map<string, Promise<Picture | undefined>>();
  readonly #originals = new Map<string, { length: number; coming: Promise<Original> }>();
  #weight = 0;

  /** Undefined if its session no longer has it. Rejects if that cannot be asked now. */
  picture(pane: PictureSource, id: number): Promise<Picture | undefined> {
    if (this.#pictures.size > MAX_KEPT) this.#pictures.clear();
    const key = keyIn(pane, id),
      ask = async (): Promise<Picture | undefined> => {
        const { connection, channel: attachment } = attachmentOf(pane);
        return (await connection.request("picture", { attachment, id })).picture;
      };
    return this.#pictures.getOrInsertComputed(key, () =>
      ask().catch((error) => {
        this.#pictures.delete(key);
        throw error;
      }));
  }

  original(pane: PictureSource, image: Image, wanted: () => boolean): Promise<Original> {
    const key = keyIn(pane, image.serial), known = this.#originals.get(key);
    this.#forget(key);
    const fetch = async (): Promise<Original> => ({
      key,
      image,
      bytes: await fetchBytes(attachmentOf(pane), image, wanted),
    });
    const entry = known ?? { length: image.length, coming: fetch() };
    if (!known) entry.coming.catch(() => this.#forget(key));
    this.#originals.set(key, entry);
    this.#weight += entry.length;
    for (const oldest of this.#originals.keys()) {
      if (this.#weight <= MAX_CACHE_BYTES && this.#originals.size <= MAX_KEPT) break;
      this.#forget(oldest);
    }
    return entry.coming;
  }

  #forget(key: string): void {
    this.#weight -= this.#originals.get(key)?.length ?? 0;
    this.#originals.delete(key);
  }
}

function attachmentOf({ attachment }: PictureSource): Attachment {
  if (!attachment?.open) throw new MuxError("the pane is not live");
  return attachment;
}

/** Tells `number` of the pane's session from that of any other, through a redial too. */
export function keyIn(pane: PictureSource, number: number): string {
  return `${pane.runKey} ${number}`;
}
