/** The images and pictures of one session. Nothing here is decoded, so no image can cost more than its bytes. */

import { ByteWriter } from "../bytes.ts";
import { FIRST_PICTURE, LAST_PICTURE } from "../screen/cell.ts";
import type { Image, Picture } from "./picture.ts";
import type { ImageStoreFields, Naming } from "./schema.ts";

/** Of each, the oldest go first. */
export const MAX_STORE_BYTES: number = 64 * 1024 * 1024;
export const MAX_IMAGES = 1024;
export const MAX_PICTURES = 4096;

export interface Stored {
  image: Image;
  bytes: Uint8Array;
  /** The program's names for it. A sixel image has no `id`, and an unnamed one of kitty's has 0. */
  id?: number;
  number: number;
  pictures: Set<number>;
}

export interface Hung {
  picture: Picture;
  naming?: Naming;
}

/** An image that comes in chunks. After a `failure` the rest is only waited out. */
export interface Upload {
  keys: Record<string, string>;
  bytes: ByteWriter;
  failure?: string;
}

export class ImageStore {
  /** By serial, and the least lately used first. */
  readonly images = new Map<number, Stored>();
  /** By the id that their cells hold. */
  readonly pictures = new Map<number, Hung>();
  upload: Upload | undefined;
  /** Set while marks may follow a placeholder: its column, and how many have. */
  placeholder: { x: number; marks: number } | undefined;
  /** The picture for each pair of colours that placeholders have had, which may not exist yet. */
  readonly virtual = new Map<string, number>();
  #stored = 0;
  // A restored history still has the ids of an earlier life, which must not find these.
  #lastId = FIRST_PICTURE + Math.floor(Math.random() * (LAST_PICTURE - FIRST_PICTURE));
  #lastSerial = 0;

  /** Bytes of memory. */
  get weight(): number {
    return this.#stored + (this.upload?.bytes.length ?? 0);
  }

  /** Takes over `bytes`. An unnamed image that is sent again is the one that is here. */
  store(
    shape: Omit<Image, "serial" | "length">,
    bytes: Uint8Array,
    id?: number,
    number = 0,
  ): Stored {
    const isTwin = (one: Stored): boolean =>
      one.id === id && one.bytes.length === bytes.length && one.image.width === shape.width &&
      one.image.format === shape.format && isSameBytes(one.bytes, bytes);
    const twin = id ? undefined : [...this.images.values()].slice(-8).find(isTwin);
    if (twin) return twin;
    const image = { ...shape, serial: ++this.#lastSerial, length: bytes.length };
    this.shed(MAX_STORE_BYTES - bytes.length, MAX_IMAGES - 1);
    return this.#keep({ image, bytes, id, number, pictures: new Set() });
  }

  newId(): number {
    return this.#lastId = this.#lastId < LAST_PICTURE ? this.#lastId + 1 : FIRST_PICTURE;
  }

  /** Returns the picture's id. */
  hang(hung: Hung, id: number = this.newId()): number {
    const { serial } = hung.picture.image, stored = this.images.get(serial)!;
    this.images.delete(serial);
    this.images.set(serial, stored);
    stored.pictures.add(id);
    this.pictures.set(id, hung);
    if (this.pictures.size > MAX_PICTURES) this.takeDown(this.pictures.keys().next().value!);
    return id;
  }

  imageOf(id: number): Stored | undefined {
    return this.images.get(this.pictures.get(id)?.picture.image.serial ?? 0);
  }

  takeDown(id: number): void {
    this.imageOf(id)?.pictures.delete(id);
    this.pictures.delete(id);
  }

  discard({ image, pictures }: Stored): void {
    for (const id of pictures) this.pictures.delete(id);
    if (this.images.delete(image.serial)) this.#stored -= image.length;
  }

  /** Discards the oldest images, until no more than `weight` and `count` are left. */
  shed(weight: number, count: number = MAX_IMAGES): void {
    for (const stored of this.images.values()) {
      if (this.weight <= weight && this.images.size <= count) return;
      this.discard(stored);
    }
    if (this.upload && this.weight > weight) {
      Object.assign(this.upload, { bytes: new ByteWriter(0), failure: "ENOSPC:no memory for it" });
    }
  }

  save(): { fields: ImageStoreFields; parts: Uint8Array[] } {
    const images = [...this.images.values()], { upload } = this;
    const fields = {
      lastId: this.#lastId,
      lastSerial: this.#lastSerial,
      images: images.map(({ image, id, number }) => ({ image, id, number })),
      pictures: [...this.pictures].map(([id, hung]) => ({ id, ...hung })),
      upload: upload && { keys: upload.keys, failure: upload.failure },
    };
    return {
      fields,
      parts: [...images.map(({ bytes }) => bytes), ...upload ? [upload.bytes.view()] : []],
    };
  }

  /** `nextPart` gives the parts of {@link save}, to keep. */
  static resume(fields: ImageStoreFields, nextPart: () => Uint8Array): ImageStore {
    const imageStore = new ImageStore();
    [imageStore.#lastId, imageStore.#lastSerial] = [fields.lastId, fields.lastSerial];
    for (const one of fields.images) {
      imageStore.#keep({ ...one, bytes: nextPart(), pictures: new Set() });
    }
    for (const { id, ...hung } of fields.pictures) imageStore.hang(hung, id);
    imageStore.upload = fields.upload && { ...fields.upload, bytes: new ByteWriter() };
    imageStore.upload?.bytes.raw(nextPart());
    return imageStore;
  }

  #keep(stored: Stored): Stored {
    this.images.set(stored.image.serial, stored);
    this.#stored += stored.image.length;
    return stored;
  }
}

function isSameBytes(a: Uint8Array, b: Uint8Array): boolean {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
