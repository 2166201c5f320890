/** What drawing needs of pictures, at once or not yet. Whatever is not ready is sent for, and a frame follows when it comes. */

import { codeOf } from "../../system/errors.ts";
import { crop, inPixels, type Picture } from "../../term/images/picture.ts";
import type { PixelSize } from "../../term/screen/cell.ts";
import { ImageCache, keyIn } from "../../wall/widgets/pictures/image_cache.ts";
import { asPng, renderImage } from "../../wall/widgets/pictures/image_worker_client.ts";
import { type Patch, shownCellsOf, type ShownRun } from "./patches.ts";

const MAX_KEPT_BYTES = 32 * 1024 * 1024;
const MAX_KEPT = 1024;

interface Slot {
  value?: unknown;
  weight: number;
  /** The last frame that asked for it. */
  frame: number;
}

export class ImageRenderer {
  readonly #imageCache = new ImageCache();
  /** The least lately used first. */
  readonly #slots = new Map<string, Slot>();
  #weight = 0;
  #frame = 0;

  constructor(readonly arrived: () => void) {}

  /** What the coming frame does not ask for again is no longer wanted. */
  nextFrame(): void {
    for (const [key, slot] of this.#slots) {
      if (
        (this.#weight <= MAX_KEPT_BYTES && this.#slots.size <= MAX_KEPT) ||
        slot.frame === this.#frame
      ) break;
      this.#drop(key);
    }
    this.#frame++;
  }

  picture({ pane, id }: ShownRun): Picture | undefined {
    return pane.attachment?.open || this.#slots.has(keyIn(pane, id))
      ? this.#get(keyIn(pane, id), () => this.#imageCache.picture(pane, id))
      : undefined;
  }

  png({ pane }: ShownRun, { image }: Picture): Uint8Array | undefined {
    return this.#get(
      `png ${keyIn(pane, image.serial)}`,
      async (wanted) => asPng(await this.#imageCache.original(pane, image, wanted), wanted),
    );
  }

  /** The cells of `patch`, each of the size `cell`, as pixels or as sixel. `height` cuts off their foot. */
  print(
    patch: Patch,
    picture: Picture,
    want: "rgba" | "sixel",
    cell: PixelSize,
    paper: number,
    height: number = patch.rows * cell.height,
  ): Uint8Array | undefined {
    const part = crop(picture, shownCellsOf(patch));
    if (!part) return undefined;
    const print = {
      source: part.source,
      place: inPixels(part.area, cell),
      size: { width: patch.count * cell.width, height },
      paper,
    };
    return this.#get(
      JSON.stringify([keyIn(patch.pane, picture.image.serial), want, print]),
      async (wanted) =>
        renderImage(
          await this.#imageCache.original(patch.pane, picture.image, wanted),
          { want, print },
          wanted,
        ),
    );
  }

  /** What `make` gives is kept. If it fails, a later frame may ask again. */
  #get<T>(key: string, make: (wanted: () => boolean) => Promise<T>): T | undefined {
    const known = this.#slots.get(key), slot = known ?? { weight: 0, frame: 0 };
    slot.frame = this.#frame;
    this.#slots.delete(key);
    this.#slots.set(key, slot);
    if (known) return slot.value as T;
    make(() => slot.frame === this.#frame).then((value) => {
      if (this.#slots.get(key) !== slot) return;
      slot.value = value;
      this.#weight += slot.weight = value instanceof Uint8Array ? value.length : 0;
      if (slot.frame === this.#frame) this.arrived();
    }, (error) => {
      this.#drop(key);
      // It shared a fetch that another has given up, or has come back into view.
      if (slot.frame === this.#frame && codeOf(error) === "unwanted") {
        this.arrived();
      }
    });
    return undefined;
  }

  #drop(key: string): void {
    this.#weight -= this.#slots.get(key)?.weight ?? 0;
    this.#slots.delete(key);
  }
}
