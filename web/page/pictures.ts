/** The pictures of one pane, as backgrounds of the cells that hold them. */

import type { Picture } from "../../term/images/picture.ts";
import type { PictureRun } from "../../term/screen/row.ts";
import { make } from "./dom.ts";
import { askHub } from "./token.ts";

const MAX_KEPT = 256;

interface Loaded {
  picture: Picture;
  url: string;
}

export class PagePictures {
  /** The least lately drawn first. */
  readonly #pictures = new Map<number, Promise<Loaded | undefined>>();
  readonly #images = new Map<string, Promise<string | undefined>>();

  constructor(readonly pane: number) {}

  /** An element to lay over the cells of `run`. It fills when its picture has come. */
  elementOf({ x, count, id, row, col }: PictureRun): HTMLElement {
    const element = make("i", "", "picture"), sheet = make("i");
    Object.assign(element.style, { left: `${x}ch`, width: `${count}ch` });
    element.append(sheet);
    keep(this.#pictures, id, () => this.#load(id)).then((loaded) => {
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
    for (const image of this.#images.values()) release(image);
  }

  async #load(id: number): Promise<Loaded | undefined> {
    const path = `/tiles/${this.pane}/pictures/${id}`;
    const picture: Picture & { key: string } | null = await (await answerTo(`${path}/place`))
      .json();
    if (!picture) return undefined;
    const fetchImage = async (): Promise<string | undefined> => {
      const blob = await (await answerTo(`${path}/image`)).blob();
      return blob.size > 0 ? URL.createObjectURL(blob) : undefined;
    };
    const url = await keep(
      this.#images,
      picture.key,
      fetchImage,
      (old) => (release(old), this.#pictures.clear()),
    )
      .catch((error) => (this.#images.delete(picture.key), Promise.reject(error)));
    return url === undefined ? undefined : { picture, url };
  }
}

async function answerTo(path: string): Promise<Response> {
  const answer = await askHub(path);
  if (!answer.ok) throw new Error(`${answer.status}`);
  return answer;
}

function release(image: Promise<string | undefined>): void {
  image.then((url) => url && URL.revokeObjectURL(url), () => {});
}

/** What `kept` has for `key`, which is made if need be. The least lately used makes room. */
function keep<K, V>(kept: Map<K, V>, key: K, create: () => V, dropped?: (value: V) => void): V {
  const value = kept.get(key) ?? create();
  kept.delete(key);
  kept.set(key, value);
  const [[oldest, old]] = kept;
  if (kept.size > MAX_KEPT && kept.delete(oldest)) dropped?.(old);
  return value;
}
