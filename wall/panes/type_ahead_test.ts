import { deepStrictEqual as same, strictEqual as equal } from "node:assert";
import { toBytes } from "../../term/bytes.ts";
import { MAX_TYPE_AHEAD_BYTES, TypeAhead } from "./type_ahead.ts";

Deno.test("keys typed just before a pane attaches are delivered in order", () => {
  const typed = new TypeAhead();
  typed.add(toBytes("ls"), 0);
  typed.add(toBytes("\r"), 500);
  same(typed.release(1000), toBytes("ls\r"));
});

Deno.test("the end of a line is never delivered without its start", () => {
  const typed = new TypeAhead();
  typed.add(toBytes("echo "), 0);
  typed.add(toBytes("reboot\r"), 4000);
  equal(typed.release(4500), undefined);
});

Deno.test("a paste past the limit is dropped whole", () => {
  const typed = new TypeAhead();
  for (const length of [1, MAX_TYPE_AHEAD_BYTES, 1]) typed.add(new Uint8Array(length), 0);
  equal(typed.release(0), undefined);
});
