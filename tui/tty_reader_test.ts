import { deepStrictEqual as same } from "node:assert";
import { toBytes } from "../term/bytes.ts";
import { FakeClock } from "../tests/support/clock.ts";
import { TtyReader } from "./tty_reader.ts";

async function read(text: string, gapMs: number, areAnswersDue: boolean): Promise<string[]> {
  const kinds: string[] = [], clock = new FakeClock();
  const events = { typed: () => false, inputDone() {}, leave() {} };
  const reader = new TtyReader(({ kind }) => kinds.push(kind), events, () => areAnswersDue, clock);
  for (const byte of toBytes(text)) {
    reader.take(Uint8Array.of(byte));
    await clock.pass(gapMs);
  }
  return kinds;
}

Deno.test("an answer that is due is one event, however slowly its bytes come", async () => {
  same(await read("\x1b]11;rgb:11/22/33\x1b\\\x1b[?62;4cx", 300, true), [
    "answer",
    "answer",
    "key",
  ]);
});

Deno.test("once no answer is due, a lone Escape is a key after 10 ms", async () => {
  same([await read("\x1b", 9, false), await read("\x1b", 10, false)], [[], ["key"]]);
});
