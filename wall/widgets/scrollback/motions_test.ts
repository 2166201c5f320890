import { deepStrictEqual as same, equal } from "node:assert";
import { widthOf } from "../../../term/painting/text.ts";
import { Probe } from "../../../tests/support/emulator.ts";
import { wordAround } from "./motions.ts";
import { findUrls } from "./patterns.ts";

const CLICKS: [line: string, at: string, word: string][] = [
  ["see 9f3c2ab71e）：已经修复", "c2", "9f3c2ab71e"],
  ["提交9f3c2ab71e已经修复", "c2", "9f3c2ab71e"],
  ["「src/main.ts」、次", "main", "src/main.ts"],
  ["打开 /home/文档/a.txt。", "home", "/home/文档/a.txt"],
  ["“quoted”…", "quo", "quoted"],
];

Deno.test("a double click takes a word, without the punctuation or the prose of any script around it", async () => {
  for (const [line, at, word] of CLICKS) {
    const [row] = new Probe({ cols: 60, rows: 2 }).feed(line).lines;
    const x = widthOf(line.slice(0, line.indexOf(at)));
    const [start, end] = await wordAround((y) => Promise.resolve(y === 0 ? row : undefined), {
      x,
      y: 0,
    });
    equal(row.text(start.x, end.x + 1), word);
  }
  same(findUrls("见 https://x.org/a，然后").map(({ text }) => text), ["https://x.org/a"]);
});
