/** The pictures of one pane, as backgrounds of the cells that hold them. */

import type { Picture } from "../../term/images/picture.ts";
import type { PictureRun } from "../../term/screen/row.ts";
import { find, make } from "./dom.ts";
import { askHub } from "./token.ts";

const MAX_KEPT = 256;
const MAX_KEPT_BYTES = 48 * 1024 * 1024;
/** How often a fetch asks whether any cell still shows its picture. */
const LOOK_MS = 100;

interface Fetched {
  url: string;
  size: number;
}

export class PagePictures {
  readonly #pictures = new Map<number, Promise<{ picture: Picture; url: string } | undefined>>();
  /** By the image's key, and the oldest first. */
  readonly #images = new Map<string, Fetched>();

  /** `pane` is a pane's id or, for its preview, a page's. */
  constructor(readonly pane: number | string) {}

  /** An element to lay over the cells of `run`. It fills when its picture has come. */
  elementOf({ x, count, id, row, col }: PictureRun): HTMLElement {
    const element = make("i", "", "picture"), sheet = make("i");
    Object.assign(element.style, { left: `${x}ch`, width: `${count}ch` });
    element.dataset.picture = `${this.pane}-${id}`;
    element.append(sheet);
    if (this.#pictures.size > MAX_KEPT) this.#pictures.clear();
    if (!this.#pictures.has(id)) this.#pictures.set(id, this.#load(id));
    this.#pictures.get(id)!.then((loaded) => {
      if (!loaded) return;
      const { image, source, area } = loaded.picture,
        across = area.width / source.width,
        down = area.height / source.height;
      Object.assign(sheet.style, {
        inset: `${area.y - row}lh auto auto ${area.x - col}ch`,
        width: `${area.width}ch`,
        height: `${area.height}lh`,
        background: `url(${loaded.url}) ${-source.x * across}ch ${-source.y * down}lh / ${
          image.width * across
        }ch ${image.height * down}lh`,
      });
    }, () => this.#pictures.delete(id));
    return element;
  }

  close(): void {
    this.#makeRoom(0, 0);
  }

  async #load(id: number): Promise<{ picture: Picture; url: string } | undefined> {
    const abort = new AbortController(), path = `/tiles/${this.pane}/pictures/${id}`;
    const ask = async (part: string): Promise<Response> => {
      const answer = await askHub(`${path}/${part}`, abort.signal);
      if (!answer.ok) throw new Error(`${answer.status}`);
      return answer;
    };
    const watch = setInterval(
      () => find(`[data-picture="${this.pane}-${id}"]`) || abort.abort(),
      LOOK_MS,
    );
    try {
      const picture: Picture & { key: string } | null = await (await ask("place")).json();
      if (picture && !this.#images.has(picture.key)) {
        this.#keep(picture.key, await (await ask("image")).blob());
      }
      return picture ? { picture, url: this.#images.get(picture.key)!.url } : undefined;
    } finally {
      clearInterval(watch);
    }
  }

  #keep(key: string, blob: Blob): void {
    if (this.#images.has(key)) return;
    this.#makeRoom(MAX_KEPT - 1, MAX_KEPT_BYTES - blob.size);
    this.#images.set(key, { url: URL.createObjectURL(blob), size: blob.size });
  }

  #makeRoom(count: number, bytes: number): void {
    let total = [...this.#images.values()].reduce((sum, { size }) => sum + size, 0);
    for (const [key, { url, size }] of this.#images) {
      if (this.#images.size <= count && total <= bytes) return;
      URL.revokeObjectURL(url);
      this.#images.delete(key);
      this.#pictures.clear();
      total -= size;
    }
  }
}
