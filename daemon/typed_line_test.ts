import { ok, strictEqual as equal } from "node:assert";
import { toBytes } from "../term/bytes.ts";
import { TypedLine } from "./typed_line.ts";

function after(...keys: string[]): TypedLine {
  const line = new TypedLine();
  for (const key of keys) line.note(toBytes(key), 7);
  return line;
}

Deno.test("the half of a line is what came after the last Enter, outside a paste", () => {
  equal(after("ls\r", "e", "c", "é").take(7), "ecé");
  equal(after("x\x03a", "\x1b[200~b\rc\x1b[201~").take(7), "a\x1b[200~b\rc\x1b[201~");
  equal(after("q").take(8), "");
});

Deno.test("only exit, its kin and Ctrl-D dismiss a shell", () => {
  const yes = [["exit\r"], ["make; exit 3\n"], ["exec vim\r"], ["\x04"], ["\x1b[100;5u"], [
    ..."bye\r",
  ]];
  const no = [[], ["echo hi\r"], ["grep exit a b\r"], ["\x04", "l"], ["exit\r", "ls\r"], ["exit"]];
  for (const keys of yes) ok(after(...keys).dismisses(7, "$"), `${keys}`);
  for (const keys of no) ok(!after(...keys).dismisses(7, "$"), `${keys}`);
  ok(after("\x1b[A\r").dismisses(7, "$ exit"));
});
