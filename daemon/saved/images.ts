/** A record's images: a file for each, written once, and `pictures`, which says where they show. */

import { writeDurably } from "../../system/durable_file.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Block } from "../../term/history/block.ts";
import { unpackRows } from "../../term/history/row_codec.ts";
import type { ImageStore } from "../../term/images/image_store.ts";
import type { Image } from "../../term/images/picture.ts";
import { ImageStoreFields } from "../../term/images/schema.ts";
import type { Row } from "../../term/screen/row.ts";
import { decodeBody } from "../../wire/protocol.ts";
import { frame, type SavedImages, unframe } from "./format.ts";

/** Of a session's images, the newest are saved up to this size. */
export const MAX_SAVED_IMAGE_BYTES: number = 16 * 1024 * 1024;

const INDEX = "pictures";

function fileOf({ serial }: Image): string {
  return `image.${serial}`;
}

/** A picture further up its history than this is not saved. */
const SEARCHED_ROWS = 5000;

const IN_BLOCK = new WeakMap<Block, number[]>();

function picturesIn(rows: readonly Row[]): number[] {
  return rows.flatMap((row) => row.pictureRuns().map(({ id }) => id));
}

/** The images that `history` and `lines` show. One that has been cleared, or is a full-screen program's, is left out. */
export function imagesToSave(
  store: ImageStore,
  history: readonly Block[],
  lines: readonly Row[],
): SavedImages {
  let rows = 0, room = MAX_SAVED_IMAGE_BYTES;
  const searched = history.slice(
    Math.max(0, history.findLastIndex(({ shape }) => (rows += shape.rows) > SEARCHED_ROWS)),
  );
  const earlier = searched.flatMap((block) =>
    IN_BLOCK.getOrInsertComputed(
      block,
      ({ shape: { rows, widest } }) =>
        picturesIn(unpackRows(block.packed(0, rows), Math.max(1, widest), rows)),
    )
  );
  const serials = new Set(
    [...earlier, ...picturesIn(lines)].map((id) => store.imageOf(id)?.image.serial),
  );
  const all = store.save(),
    shown = subset(all, (index) => serials.has(all.fields.images[index].image.serial));
  const from = shown.fields.images.findLastIndex(({ image }) => (room -= image.length) < 0) + 1;
  return subset(shown, (index) => index >= from);
}

function subset({ fields, parts }: SavedImages, isKept: (index: number) => boolean): SavedImages {
  const images = fields.images.filter((_, index) => isKept(index));
  const serials = new Set(images.map(({ image }) => image.serial));
  const pictures = fields.pictures.filter(({ picture }) => serials.has(picture.image.serial));
  return {
    fields: { ...fields, images, pictures, upload: undefined },
    parts: parts.filter((_, index) => index < fields.images.length && isKept(index)),
  };
}

export class ImageFiles {
  #index = "";

  /** `present` are the files in `folder`. Returns those that are in use. */
  async write(
    folder: string,
    { fields, parts }: SavedImages,
    present: ReadonlySet<string>,
  ): Promise<string[]> {
    const files = fields.images.map(({ image }) => fileOf(image)), index = JSON.stringify(fields);
    for (const [i, file] of files.entries()) {
      if (!present.has(file)) await writeDurably(`${folder}/${file}`, await frame([parts[i]]));
    }
    if (index !== this.#index || !present.has(INDEX)) {
      await writeDurably(`${folder}/${INDEX}`, toBytes(index));
    }
    this.#index = index;
    return [INDEX, ...files];
  }
}

/** An image that cannot be read leaves its cells blank. */
export async function readImages(
  read: (file: string) => Promise<Uint8Array>,
): Promise<SavedImages | undefined> {
  const fields = await read(INDEX).then((bytes) => decodeBody(ImageStoreFields, bytes)).catch(() =>
    undefined
  );
  if (!fields) return undefined;
  const parts: Uint8Array[] = [];
  for (const { image } of fields.images) {
    parts.push(await unframe(await read(fileOf(image)), 0).catch(() => new Uint8Array(0)));
  }
  return subset({ fields, parts }, (i) => parts[i].length === fields.images[i].image.length);
}
