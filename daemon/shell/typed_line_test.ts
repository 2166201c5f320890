import { ok, strictEqual as equal } from "node:assert";
import { toBytes } from "../../term/bytes.ts";
import { spellCommand, TypedLine } from "./typed_line.ts";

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

Deno.test("a command is spelled by its keys where they agree with what else is known", () => {
  // deno-fmt-ignore
  const cases = [
    ["echo 'a 日'", "echo 'a日'", "echo", "echo 'a日'"], ["make all", "\x1b[A", "make all", "make all"],
    [undefined, "A=1 sleep 9 | cat", "sleep 9", "A=1 sleep 9 | cat"], [undefined, "done", "sleep 9", "sleep 9"],
    [undefined, " mysql -px", "mysql -px", undefined], [" x", "\x1b[A", "x", undefined], ["exit", "exit", undefined, undefined],
    ["make; exit", "make; exit", "make", "make; exit"],
  ] as const;
  for (const [told, keys, words, wanted] of cases) equal(spellCommand(told, keys, words), wanted);
});
