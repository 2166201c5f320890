/** kitty's placeholders: cells that a program prints as text, to show a virtual placement. */

import type { Pen } from "../screen/cell.ts";
import { printCode } from "../screen/print.ts";
import type { Screen } from "../screen/screen.ts";
import { type ImageStore, MAX_PICTURES } from "./image_store.ts";
import { replaceOn } from "./laying.ts";

/** The marks that stand for 0, 1, 2 and so on, as ranges of code points. */
const MARKS =
  "305 30d-30e 310 312 33d-33f 346 34a-34c 350-352 357 35b 363-36f 483-487 592-595 597-599 " +
  "59c-5a1 5a8-5a9 5ab-5ac 5af 5c4 610-617 657-65b 65d-65e 6d6-6dc 6df-6e2 6e4 6e7-6e8 6eb-6ec " +
  "730 732-733 735-736 73a 73d 73f-741 743 745 747 749-74a 7eb-7f1 7f3 816-819 81b-823 825-827 " +
  "829-82d 951 953-954 f82-f83 f86-f87 135d-135f 17dd 193a 1a17 1a75-1a7c 1b6b 1b6d-1b73 " +
  "1cd0-1cd2 1cda-1cdb 1ce0 1dc0-1dc1 1dc3-1dc9 1dcb-1dcc 1dd1-1de6 1dfe 20d0-20d1 20d4-20d7 " +
  "20db-20dc 20e1 20e7 20e9 20f0 2cef-2cf1 2de0-2dff a66f a67c-a67d a6f0-a6f1 a8e0-a8f1 aab0 " +
  "aab2-aab3 aab7-aab8 aabe-aabf aac1 fe20-fe26 10a0f 10a38 1d185-1d189 1d1aa-1d1ad 1d242-1d244";

let numbers: Map<number, number> | undefined;

/** The number of each mark. */
export function markNumbers(): Map<number, number> {
  return numbers ??= new Map(
    MARKS.split(" ").flatMap((range) => {
      const [first, last = first] = range.split("-").map((hex) => parseInt(hex, 16));
      return Array.from({ length: last - first + 1 }, (_, i) => first + i);
    }).map((code, number) => [code, number]),
  );
}

/** A colour holds only the low 24 bits of an id, which is all that tells images apart here. */
const ID_BITS = 0xffffff;

function pictureFor({ fg, extra }: Pen, imageStore: ImageStore): number {
  const image = fg & ID_BITS, placement = extra.underline & ID_BITS;
  if (imageStore.virtual.size > MAX_PICTURES) imageStore.virtual.clear();
  return imageStore.virtual.getOrInsertComputed(
    `${image} ${placement}`,
    () =>
      [...imageStore.pictures].findLast(([id, { naming }]) =>
        naming?.isVirtual && (imageStore.imageOf(id)!.id! & ID_BITS) === image &&
        (placement === 0 || (naming.placement & ID_BITS) === placement)
      )?.[0] ?? imageStore.newId(),
  );
}

/** Has the placeholders of `image` and `placement` show picture `id`, those that are on the screen too. */
export function fillPlaceholders(
  screen: Screen,
  imageStore: ImageStore,
  image: number,
  placement: number,
  id: number,
): void {
  const heirs = new Map<number, number>();
  if (imageStore.virtual.size > MAX_PICTURES) imageStore.virtual.clear();
  for (
    const key of new Set([placement & ID_BITS, 0].map((named) => `${image & ID_BITS} ${named}`))
  ) {
    heirs.set(imageStore.virtual.get(key) ?? id, id);
    imageStore.virtual.set(key, id);
  }
  replaceOn(screen, heirs);
}

/** With no marks, it is the cell after the one to its left. */
export function printPlaceholder(screen: Screen, imageStore: ImageStore): void {
  printCode(screen, 0xa0);
  const line = screen.lines[screen.y], x = screen.next - 1, id = pictureFor(screen.pen, imageStore);
  const [left] = line.pictureRuns(Math.max(0, x - 1), x), follows = left?.id === id;
  line.putPicture({
    x,
    count: 1,
    id,
    row: follows ? left.row : 0,
    col: follows ? left.col + 1 : 0,
  });
  imageStore.placeholder = { x, marks: 0 };
}

/** Takes `code` as the row, the column or the id's high byte of the last placeholder, if it is one of those. */
export function markPlaceholder(screen: Screen, imageStore: ImageStore, code: number): boolean {
  const { x, marks } = imageStore.placeholder!,
    line = screen.lines[screen.y],
    number = markNumbers().get(code);
  const [cell] = screen.next === x + 1 ? line.pictureRuns(x, x + 1) : [];
  imageStore.placeholder = cell && number !== undefined ? { x, marks: marks + 1 } : undefined;
  if (!imageStore.placeholder) return false;
  if (marks === 0 && number !== cell.row) line.putPicture({ ...cell, row: number!, col: 0 });
  if (marks === 1) line.putPicture({ ...cell, col: number! });
  return true;
}
