/** Pictures by kitty's protocol: each image is uploaded once, and placed in the parts that show. */

import { cellsOf } from "../../term/images/laying.ts";
import { crop, inPixels, type Picture } from "../../term/images/picture.ts";
import type { PixelSize } from "../../term/screen/cell.ts";
import { keyIn } from "../../wall/widgets/pictures/image_cache.ts";
import { FRAME_BYTES, moveTo, type PictureOutput, type Stage } from "./output.ts";
import { type Patch, patchesOf, shownCellsOf, type ShownRun } from "./patches.ts";

/** 4,096 characters of base64. */
const CHUNK_BYTES = 3072;
/** Well under the 320 MB at which kitty drops images by itself. */
const MAX_UPLOADED_PIXELS = 50_000_000;
const MAX_UPLOADED = 512;

interface Uploaded {
  id: number;
  pixels: number;
}

function command(keys: string, payload?: Uint8Array): string {
  return `\x1b_Gq=2,${keys}${payload ? `;${payload.toBase64()}` : ""}\x1b\\`;
}

/** The keys that put a patch on the terminal, and the cell to do that from. */
function placing(patch: Patch, picture: Picture, cell: PixelSize): string[] | undefined {
  const part = crop(picture, shownCellsOf(patch));
  if (!part) return undefined;
  const { source, area } = part, x = Math.floor(area.x), y = Math.floor(area.y);
  const inCell = { ...area, x: area.x - x, y: area.y - y },
    drawn = inPixels(inCell, cell),
    { cols, rows } = cellsOf(inCell);
  // Whole cells are all that an image can be scaled to, so one of the right size is left as it is.
  const fit = drawn.width === source.width && drawn.height === source.height
    ? `X=${Math.min(drawn.x, cell.width - 1)},Y=${Math.min(drawn.y, cell.height - 1)}`
    : `c=${cols},r=${rows}`;
  return [
    moveTo({ x: patch.x + x, y: patch.y + y }),
    `x=${source.x},y=${source.y},w=${source.width},h=${source.height},${fit},C=1`,
  ];
}

export class KittyOutput implements PictureOutput {
  /** By the image's key, and the least lately shown first. */
  readonly #uploaded = new Map<string, Uploaded>();
  /** The terminal's name for each placement, by all that describes it. */
  #placed = new Map<string, string>();
  /** The rest of an upload. Until that ends, the terminal can be given text, but no other command for images. */
  #unsent: Uint8Array | undefined;
  // Ids belong to the whole terminal, where others may have used the small ones.
  #lastId = 0x1000000 + Math.floor(Math.random() * 0x40000000);

  get farewell(): string {
    const deletes = [...this.#uploaded.values()].map(({ id }) => command(`a=d,d=I,i=${id}`));
    return (this.#unsent ? command("m=0") : "") + deletes.join("");
  }

  draw(runs: readonly ShownRun[], stage: Stage): string {
    const { renderer, cell } = stage, shown = new Set<string>(), placed = new Map<string, string>();
    const patches = patchesOf(runs).flatMap((patch) => {
      const picture = renderer.picture(patch),
        key = picture && keyIn(patch.pane, picture.image.serial);
      return key
        ? {
          patch,
          picture,
          key,
          png: this.#uploaded.has(key) ? undefined : renderer.png(patch, picture),
        }
        : [];
    });
    let out = this.#goOnUploading();
    for (const { key, png, picture: { image } } of patches) {
      if (!png || this.#unsent || this.#uploaded.has(key)) continue;
      const id = ++this.#lastId;
      this.#uploaded.set(key, { id, pixels: image.width * image.height });
      this.#unsent = png.subarray(CHUNK_BYTES);
      out += command(`a=t,f=100,i=${id},m=1`, png.subarray(0, CHUNK_BYTES));
      if (out.length < FRAME_BYTES) out += this.#goOnUploading();
    }
    if (this.#unsent) return stage.again(), out;
    for (const { patch, picture, key } of patches) {
      const image = this.#uploaded.get(key), [move, keys] = placing(patch, picture, cell) ?? [];
      if (!image || !move) continue;
      shown.add(key);
      this.#uploaded.delete(key);
      this.#uploaded.set(key, image);
      const description = `${image.id}${move}${keys}`,
        name = this.#placed.get(description) ?? `i=${image.id},p=${++this.#lastId}`;
      if (!this.#placed.delete(description)) out += move + command(`a=p,${name},${keys}`);
      placed.set(description, name);
    }
    for (const name of this.#placed.values()) out += command(`a=d,d=i,${name}`);
    this.#placed = placed;
    return out + this.#makeRoom(shown);
  }

  #goOnUploading(): string {
    let out = "";
    while (this.#unsent && out.length < FRAME_BYTES) {
      const isLast = this.#unsent.length <= CHUNK_BYTES;
      out += command(`m=${isLast ? 0 : 1}`, this.#unsent.subarray(0, CHUNK_BYTES));
      this.#unsent = isLast ? undefined : this.#unsent.subarray(CHUNK_BYTES);
    }
    return out;
  }

  #makeRoom(shown: ReadonlySet<string>): string {
    let out = "", total = this.#uploaded.values().reduce((sum, { pixels }) => sum + pixels, 0);
    for (const [key, { id, pixels }] of this.#uploaded) {
      if ((total <= MAX_UPLOADED_PIXELS && this.#uploaded.size <= MAX_UPLOADED) || shown.has(key)) {
        break;
      }
      out += command(`a=d,d=I,i=${id}`);
      total -= pixels;
      this.#uploaded.delete(key);
    }
    return out;
  }
}
