import { deepStrictEqual as same } from "node:assert";
import * as fc from "fast-check";
import { property } from "../tests/support/fuzz.ts";
import { decodeOsText, encodeOsText } from "./os_text.ts";

property("any bytes come back whole, also through JSON", fc.uint8Array(), (bytes) => {
  same(encodeOsText(JSON.parse(JSON.stringify(decodeOsText(bytes)))), bytes);
});

Deno.test("text beside a stray byte is still text", () => {
  same(decodeOsText(Uint8Array.of(0xe9, 0xc3, 0xa9)), "\udce9é");
});
