import { strictEqual as equal } from "node:assert";
import * as fc from "fast-check";
import { toBytes, toText } from "../../term/bytes.ts";
import { cuts, cutUp, property } from "../../tests/support/fuzz.ts";
import { MarkFilter } from "./mark_filter.ts";

const OWN = ["\x1b]133;A;mux\x07", "\x1b]133;C;cmd=a;mux b;mux\x07", "\x1b]7;file:///a;mux\x07"];
const OTHER = [
  "\x1b]133;A\x07",
  "\x1b]2;a;mux\x07",
  "\x1b[1m",
  "\x1b",
  "\x07",
  "text",
  "\x1b]7;a\x1b\\",
];

property(
  "own marks go and all else stays, however the output is cut",
  fc.tuple(fc.array(fc.constantFrom(...OWN, ...OTHER)), cuts),
  ([parts, places]) => {
    let passed = "";
    const filter = new MarkFilter((bytes) => passed += toText(bytes));
    for (const piece of cutUp(parts.join(""), places)) filter.write(toBytes(piece));
    filter.flush();
    equal(passed, parts.filter((part) => !OWN.includes(part)).join(""));
  },
);
