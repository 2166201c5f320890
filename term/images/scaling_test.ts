import { deepStrictEqual as same } from "node:assert";
import { printOnSheet } from "./scaling.ts";

Deno.test("at its own size a picture is copied, and its clear parts show the paper", () => {
  const pixels = Uint8ClampedArray.from([
    [[1, 2, 3, 255], [4, 5, 6, 255], [7, 8, 9, 255]],
    [[1, 1, 1, 255], [2, 2, 2, 255], [3, 3, 3, 0]],
  ].flat(2));
  const sheet = printOnSheet(pixels, 3, {
    source: { x: 1, y: 0, width: 2, height: 2 },
    place: { x: 1, y: 0, width: 2, height: 2 },
    size: { width: 3, height: 2 },
    paper: 0x0a0b0c,
  });
  const paper = [10, 11, 12, 255];
  same([...sheet], [paper, [4, 5, 6, 255], [7, 8, 9, 255], paper, [2, 2, 2, 255], paper].flat());
});
