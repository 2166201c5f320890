/** Placing and deleting the pictures of kitty's graphics protocol. */

import { MAX_SIZE, type PixelSize } from "../screen/cell.ts";
import type { Screen } from "../screen/screen.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import type { ImageStore, Stored } from "./image_store.ts";
import { count, type Keys, Refusal } from "./kitty_keys.ts";
import { cellsOf, lay, replaceOn, runsOn } from "./laying.ts";
import type { Image, Picture } from "./picture.ts";
import { fillPlaceholders } from "./placeholders.ts";
import type { Naming } from "./schema.ts";

/** The image that `keys` name: by its id, or the newest of that number. */
export function imageNamed(imageStore: ImageStore, keys: Keys): Stored | undefined {
  const id = count(keys, "i"), number = count(keys, "I");
  return [...imageStore.images.values()].filter((one) =>
    id ? one.id === id : number > 0 && one.number === number
  )
    .sort((a, b) => b.image.serial - a.image.serial)[0];
}

function pictureOf(image: Image, keys: Keys, cell: PixelSize): Picture {
  const x = Math.min(count(keys, "x"), image.width - 1),
    y = Math.min(count(keys, "y"), image.height - 1);
  const width = Math.min(count(keys, "w") || Infinity, image.width - x);
  const height = Math.min(count(keys, "h") || Infinity, image.height - y);
  const cols = Math.min(count(keys, "c"), MAX_SIZE.cols),
    rows = Math.min(count(keys, "r"), MAX_SIZE.rows);
  const natural = { width: width / cell.width, height: height / cell.height };
  const left = Math.min(count(keys, "X"), cell.width - 1) / cell.width;
  const top = Math.min(count(keys, "Y"), cell.height - 1) / cell.height;
  const scales = [cols && (cols - left) / natural.width, rows && (rows - top) / natural.height];
  // Given both sides, a direct placement is stretched, and a virtual one is fitted and centred.
  const isFitted = keys.U === "1" && cols > 0 && rows > 0;
  const across = isFitted ? Math.min(...scales) : scales[0] || scales[1] || 1;
  const down = isFitted ? across : scales[1] || across;
  const size = {
    width: Math.min(natural.width * across, 1e6),
    height: Math.min(natural.height * down, 1e6),
  };
  const corner = isFitted
    ? { x: Math.max(0, cols - size.width) / 2, y: Math.max(0, rows - size.height) / 2 }
    : { x: left, y: top };
  return { image, source: { x, y, width, height }, area: { ...corner, ...size } };
}

/** Takes the pictures of `ids` down, and off the screen. Placeholders stay, since they are the program's text. */
export function remove(screen: Screen, imageStore: ImageStore, ids: readonly number[]): void {
  const heirs = new Map(
    ids.map((id) => [id, imageStore.pictures.get(id)?.naming?.isVirtual ? imageStore.newId() : 0]),
  );
  for (const [key, id] of imageStore.virtual) {
    if (heirs.has(id)) imageStore.virtual.set(key, heirs.get(id)!);
  }
  replaceOn(screen, heirs);
  for (const id of ids) imageStore.takeDown(id);
}

/** `a=p`. */
export function place(
  { screen, cellSize }: TerminalState,
  imageStore: ImageStore,
  stored: Stored,
  keys: Keys,
): void {
  if (keys.P) throw new Refusal("ENOTSUPPORTED:no relative placements");
  const naming = {
    placement: stored.id ? count(keys, "p") : 0,
    z: Number(keys.z) || 0,
    isVirtual: keys.U === "1",
  };
  const isReplaced = (id: number): boolean =>
    imageStore.pictures.get(id)!.naming?.placement === naming.placement;
  if (naming.placement > 0) remove(screen, imageStore, [...stored.pictures].filter(isReplaced));
  const picture = pictureOf(stored.image, keys, cellSize),
    id = imageStore.hang({ picture, naming });
  if (naming.isVirtual) {
    return fillPlaceholders(screen, imageStore, stored.id!, naming.placement, id);
  }
  const size = cellsOf(picture.area), stays = keys.C === "1";
  lay(screen, id, size, { stays, isBehind: naming.z < 0 });
  if (stays || (screen.x = screen.column + size.cols) < screen.cols) return;
  screen.x = 0;
  screen.index();
}

/** `a=d`. A capital letter frees the images that it leaves with no picture. */
export function erase(screen: Screen, imageStore: ImageStore, keys: Keys): void {
  const { d = "a" } = keys, how = d.toLowerCase(), z = Number(keys.z) || 0;
  const [x, y] = how === "c"
    ? [screen.column, screen.y]
    : [count(keys, "x") - 1, count(keys, "y") - 1];
  const named = how === "r"
    ? [...imageStore.images.values()].filter(({ id = 0 }) => id > Math.max(0, x) && id <= y + 1)
    : /[in]/.test(how)
    ? [imageNamed(imageStore, keys) ?? []].flat()
    : [];
  const placement = how === "r" ? 0 : count(keys, "p"),
    namingOf = (id: number): Naming | undefined => imageStore.pictures.get(id)?.naming;
  const ids = /[inr]/.test(how)
    ? named.flatMap(({ pictures }) => [...pictures]).filter((id) =>
      placement === 0 || namingOf(id)?.placement === placement
    )
    : runsOn(screen).filter((run) => {
      const naming = namingOf(run.id),
        inColumn = x >= run.x && x < run.x + run.count,
        inRow = run.y === y,
        atZ = naming?.z === z;
      const isHit = {
        a: true,
        c: inColumn && inRow,
        p: inColumn && inRow,
        q: inColumn && inRow && atZ,
        x: inColumn,
        y: inRow,
        z: atZ,
      }[how];
      return isHit && naming?.isVirtual === false;
    }).map(({ id }) => id);
  const touched = new Set([...named, ...ids.map((id) => imageStore.imageOf(id)!)]);
  remove(screen, imageStore, [...new Set(ids)]);
  for (const stored of touched) {
    if (stored.pictures.size === 0 && (d !== how || !stored.id)) imageStore.discard(stored);
  }
}
