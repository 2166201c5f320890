/** A record's images: a file for each, written once, and `pictures`, which says where they show. */

import { writeDurably } from "../../system/durable_file.ts";
import { toBytes } from "../../term/bytes.ts";
import type { ImageStore } from "../../term/images/image_store.ts";
import type { Image } from "../../term/images/picture.ts";
import { ImageStoreFields } from "../../term/images/schema.ts";
import { decodeBody } from "../../wire/protocol.ts";
import { frame, type SavedImages, unframe } from "./format.ts";

/** Of a session's images, the newest are saved up to this size. */
export const MAX_SAVED_IMAGE_BYTES: number = 16 * 1024 * 1024;

const INDEX = "pictures";

function fileOf({ serial }: Image): string {
  return `image.${serial}`;
}

export function imagesToSave(store: ImageStore): SavedImages {
  const { fields, parts } = store.save();
  let room = MAX_SAVED_IMAGE_BYTES;
  const from = fields.images.findLastIndex(({ image }) => (room -= image.length) < 0) + 1;
  return subset({ fields, parts }, (index) => index >= from);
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
