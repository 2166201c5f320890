import { strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { Desk } from "../support/desk.ts";
import { type Screen, until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { PREFIX, script } from "../support/remote.ts";

const size = { cols: 70, rows: 14 };

async function showing(box: Desk, output: string) {
  const probe = await box.probe("a"), wall = await box.wall(["a"], { size });
  await probe.print(`${output.replaceAll("\n", "\r\n")}END`);
  await wall.waitFor("END");
  return { probe, wall };
}

async function copiesAre(wall: Screen, cases: string[][]): Promise<void> {
  for (const [i, [keys, wanted]] of cases.entries()) {
    wall.type(`${PREFIX}[${keys}`);
    await becomes(() => wall.copies[i], wanted);
  }
}

const TEXT = "foo.bar baz(a, [b]) qux\nsecond line\n\nall:\n\tcc\tx.c\n";

Deno.test("counts, finds, spaced words, paragraphs and brackets move as in vi", async () => {
  await using box = new Desk();
  await copiesAre((await showing(box, TEXT)).wall, [
    ["gv2ly", "foo"],
    ["gvEy", "foo.bar"],
    ["gWvt(y", "baz"],
    ["gv2fay", "foo.bar ba"],
    ["gfa;v$Fqhhy", "az(a, [b])"],
    ["gf(v%y", "(a, [b])"],
    ["g$BD", "qux"],
    ["g}jVjy", "all:\n\tcc\tx.c\n"],
    ["G{kVy", "second line\n"],
    ["2GVy", "second line\n"],
  ]);
});

Deno.test("emacs keys are a setting", async () => {
  await using box = new Desk();
  box.write(box.configPath, 'copy_keys = "emacs"');
  await copiesAre((await showing(box, TEXT)).wall, [
    ["\x1b<\x00\x1bf\x1bw", "foo"],
    ["\x1b<\x0e\x06\x0b", "econd line"],
    ["\x1b<\x0e\x00\x05\x1bw", "second line"],
    ["\x1b<\x00\x0e\x1bw", "foo.bar baz(a, [b]) qux"],
  ]);
});

Deno.test("after the wheel, typing reaches the program whole", async () => {
  await using box = new Desk();
  const { wall, probe } = await showing(box, "line\n".repeat(50));
  wall.type("\x1b[<64;5;5M");
  await wall.waitFor("[scroll");
  wall.type("echo query\r");
  await probe.receives("echo query\r");
});

Deno.test("hints copy a URL, a path or a hash, and a capital pastes it", async () => {
  await using box = new Desk();
  const { wall, probe } = await showing(
    box,
    "see https://x.org/a_(b), src/main.ts:12 and 33e6312f.\n",
  );
  for (const [i, [letter, wanted]] of [["a", "33e6312f"], ["d", "https://x.org/a_(b)"]].entries()) {
    wall.type(`${PREFIX}g${letter}`);
    await becomes(() => wall.copies[i], wanted);
  }
  wall.type(`${PREFIX}gS`);
  await probe.receives("src/main.ts:12");
  wall.type(`${PREFIX}#`);
  await wall.waitFor(/paste[^]*33e6312f/);
  wall.type("33e\r");
  await probe.receives("33e6312f");
});

Deno.test("the history opens in the editor, from a private file that goes with it", async () => {
  await using box = new Desk();
  box.env.EDITOR = script(
    box,
    `{ echo "$1"; stat -c %a "$1"; cat "$1"; } >~/seen~; mv ~/seen~ ~/seen`,
  );
  const long = "x".repeat(200), { wall } = await showing(box, `${long}\n${"row\n".repeat(40)}`);
  wall.type(`${PREFIX}e`);
  await until(() => existsSync(`${box.home}/seen`), "the editor");
  const [path, ...rest] = readText(`${box.home}/seen`).split("\n");
  equal(rest.join("\n"), `600\n${long}\n${"row\n".repeat(40)}END\n`);
  await until(() => !existsSync(path), "the file to go");
});

Deno.test("a copy of a history of 16 MB arrives whole", async () => {
  await using box = new Desk();
  box.write(box.configPath, "history = 300000");
  await box.create("a", ["sh", "-c", "seq -f %063g 260000; echo END; exec cat"]);
  const wall = await box.wall(["a"], { size });
  await wall.waitFor(/^END/m);
  wall.type(`${PREFIX}[gVG`);
  await wall.waitFor("[scroll");
  wall.type("y");
  await wall.waitFor((text) => !text.includes("[scroll"));
  await until(() => /\x1b\]52;[^\x07\x1b]+[\x07\x1b]/.test(wall.written()), "the copy");
  const copy = atob(/\x1b\]52;\w*;([^\x07\x1b]+)/.exec(wall.written())![1]);
  equal(copy.trimEnd().length, 260000 * 64 + 3);
});

Deno.test("chords work by the key's place on a keyboard of another script", async () => {
  await using box = new Desk();
  const { wall } = await showing(box, TEXT);
  wall.type(`${PREFIX}хпМн`);
  await becomes(() => wall.copies[0], "foo.bar baz(a, [b]) qux\n");
  wall.type("\x1b[1105::92;5u\x1b[1074::100u");
  equal(await wall.exited(), 0);
});
