import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { stampOf } from "../../state/files.ts";
import { namesIn, statOf } from "../../system/paths.ts";
import type { Terminal } from "../../term/terminal.ts";
import { allRows, cellsOf, Probe, steps, take } from "../../tests/support/emulator.ts";
import { property } from "../../tests/support/fuzz.ts";
import { pngOf, showing } from "../../tests/support/images.ts";
import { outputOf, terminalOf } from "./output.ts";
import { SessionRecord } from "./record.ts";
import { planRestore } from "./restore_plan.ts";

const SIZE = { cols: 40, rows: 6 };

function textOf(terminal: Terminal): string[] {
  return allRows(terminal).map((row) => row.text()).filter(Boolean);
}

function numbered(from: number, to: number): string[] {
  return Array.from({ length: to - from }, (_, i) => `line ${from + i} of the saved output`);
}

async function saved(lines: string[]) {
  const set = Deno.makeTempDirSync(),
    record = new SessionRecord(set, "a", "1"),
    folder = `${set}/a@1`;
  const terminal = new Probe(SIZE, 100_000).feed(lines.join("\r\n"));
  await record.write({ size: SIZE, cwd: "/" }, outputOf(terminal));
  const reread = async () => {
    const contents = await new SessionRecord(set, "a", "1").read("history");
    return { ...contents, lines: textOf(terminalOf(contents.output, SIZE, 100_000)) };
  };
  return {
    record,
    terminal,
    folder,
    reread,
    [Symbol.dispose]: () => Deno.removeSync(set, { recursive: true }),
  };
}

property("any output comes back from its saved form as it was", steps, (steps) => {
  const terminal = new Probe();
  for (const step of steps) take(terminal, step);
  terminal.feed("\x18\x1b\\\x1b[?47l");
  const output = outputOf(terminal);
  same(cellsOf(allRows(terminalOf(output, output.size, 100))), cellsOf(allRows(terminal)));
});

Deno.test("a second save writes only what is new, and an unchanged one nothing", async () => {
  using kept = await saved(numbered(0, 20_000));
  const stamps = () =>
    namesIn(kept.folder).sort().map((name) => `${name} ${stampOf(`${kept.folder}/${name}`)}`);
  const before = stamps(),
    save = () => kept.record.write({ size: SIZE, cwd: "/" }, outputOf(kept.terminal));
  await save();
  same(stamps(), before);
  kept.terminal.feed("\r\nmore");
  await save();
  same(stamps().filter((stamp) => !before.includes(stamp)).map((stamp) => stamp.split(".")[0]), [
    "changes",
  ]);
  same((await kept.reread()).lines, [...numbered(0, 20_000), "more"]);
});

Deno.test("a changed byte or a cut anywhere is named, and costs only the lines around it", async () => {
  const lines = numbered(0, 10_000);
  using kept = await saved(lines);
  for (const name of namesIn(kept.folder)) {
    const path = `${kept.folder}/${name}`, whole = Deno.readFileSync(path);
    const flipped = [0, 5, 20, whole.length >> 1, whole.length - 2].map((at) =>
      whole.with(at, ~whole[at])
    );
    for (const bytes of [...flipped, whole.subarray(0, whole.length - 3)]) {
      Deno.writeFileSync(path, bytes);
      const { troubles, lines: left } = await kept.reread(), found = new Set(left);
      same(troubles, [`${path} is damaged`]);
      same(
        left.filter((line) => !line.startsWith("[mux")),
        lines.filter((line) => found.has(line)),
      );
      ok(left.length > 7000, `${left.length} lines`);
    }
    Deno.writeFileSync(path, whole);
  }
});

Deno.test("a command with a control character is shown and not typed", () => {
  const plan = (command: string) =>
    planRestore({ size: SIZE, restore: "type" }, {
      facts: { size: SIZE, command },
      savedAt: 0,
      troubles: [],
    }, () => true);
  equal(plan("echo 'a  b' | cat").draft, "echo 'a  b' | cat");
  for (const command of ["a\rb", "a\nb", "a\x1b[A", "a\tb", "a\x7fb", "a\x9bb"]) {
    equal(plan(command).draft, undefined);
    match(plan(command).remarks[0], /it was running: a/);
  }
});

Deno.test("a slow trickle onto a full history writes little more than itself", async () => {
  using kept = await saved(numbered(0, 10_000));
  const sizeOf = () =>
    namesIn(kept.folder).reduce((sum, name) => sum + statOf(`${kept.folder}/${name}`)!.size, 0);
  const before = sizeOf(),
    stamp = stampOf(`${kept.folder}/screen`),
    lines = numbered(10_000, 10_020);
  for (const line of lines) {
    await kept.record.write({ size: SIZE, cwd: "/" }, outputOf(kept.terminal.feed(`\r\n${line}`)));
  }
  equal(stampOf(`${kept.folder}/screen`), stamp);
  ok(sizeOf() - before < 2.5 * lines.join("\r\n").length);
  same((await kept.reread()).lines, numbered(0, 10_020));
  const changes = `${kept.folder}/${
    namesIn(kept.folder).find((name) => name.startsWith("changes"))
  }`;
  Deno.truncateSync(changes, statOf(changes)!.size - 3);
  same(await kept.reread().then(({ lines, troubles }) => [lines, troubles]), [
    numbered(0, 10_019),
    [],
  ]);
});

property("output that is saved step by step comes back as it was", steps, async (steps) => {
  using kept = await saved([]);
  const terminal = new Probe();
  for (const step of steps.slice(0, 12)) {
    take(terminal, step);
    await kept.record.write({ size: SIZE }, outputOf(terminal));
  }
  const wanted = outputOf(terminal), { output } = await kept.reread();
  same(
    cellsOf(allRows(terminalOf(output, wanted.size, 100))),
    cellsOf(allRows(terminalOf(wanted, wanted.size, 100))),
  );
}, 25);

Deno.test("a picture comes back with its history, and a damaged image costs only itself", async () => {
  using kept = await saved([
    showing("f=100", pngOf(20, 20)),
    showing("f=100", pngOf(30, 20)),
    "text",
  ]);
  const widths = async () => {
    const terminal = terminalOf((await kept.reread()).output, SIZE);
    return allRows(terminal).flatMap((row) =>
      terminal.imageStore?.imageOf(row.pictureAt(0))?.image.width ?? []
    );
  };
  same(await widths(), [20, 30]);
  Deno.writeTextFileSync(`${kept.folder}/image.1`, "torn");
  same(await widths(), [30]);
});
