import { doesNotMatch } from "node:assert";
import { Desk } from "../support/desk.ts";
import type { Screen } from "../support/laptop.ts";
import { becomes, paneOf, shows } from "../support/panes.ts";
import { answers, ESCAPE, PREFIX } from "../support/remote.ts";

const size = { cols: 60, rows: 12 };
const LINES = Array.from({ length: 500 }, (_, i) => `line ${i + 1}\r\n`).join("");

function topIs(wall: Screen, wanted: string): Promise<void> {
  return becomes(() => paneOf(wall, "a")?.text.split("\n")[0], wanted);
}

async function wallShowing(box: Desk, output: string) {
  const probe = await box.probe("a");
  const wall = await box.wall(["a"], { size });
  await probe.print(`${output}END`);
  await wall.waitFor("END");
  return { probe, wall };
}

Deno.test("vi keys, arrows and page keys move through the history, and reach no program", async () => {
  await using box = new Desk();
  const { probe, wall } = await wallShowing(box, LINES);
  wall.type(`${PREFIX}[`);
  await wall.waitFor("[scroll 0/491]");
  // deno-fmt-ignore
  const moves = [
    ["k".repeat(10), 491], ["\x1b[A", 490], ["\x1b[5~", 480], ["\x15", 475], ["\x04", 480], ["\x02", 470],
    ["\x06", 480], ["\x19", 479], ["g", 1], ["k\x02" + "j".repeat(10), 2], ["\x1b[B", 3], ["\x1b[6~", 13], ["G", 492],
  ] as const;
  for (const [keys, top] of moves) {
    wall.type(keys);
    await topIs(wall, `line ${top}`);
  }
  wall.type(`gq`);
  await wall.waitFor((text) => !text.includes("[scroll"));
  await topIs(wall, "line 492");
  wall.type("typed");
  await probe.receives("typed");
});

Deno.test("output that keeps coming does not move the view", async () => {
  await using box = new Desk();
  const { probe, wall } = await wallShowing(box, LINES);
  wall.type(`${PREFIX}[\x02`);
  await topIs(wall, "line 482");
  // More than the history holds, so the lines on show are no longer in it.
  await probe.print(`${"\r\nnewer".repeat(12_000)}\r\nnewest\x1b]2;printed\x07`);
  await wall.waitFor("printed");
  await topIs(wall, "line 482");
  wall.type("gVy");
  await becomes(() => wall.copies, ["line 1\n"]);
  await wall.waitFor("newest");
});

Deno.test("characters, lines and blocks are copied, and a wrapped line is one line", async () => {
  await using box = new Desk();
  const long = `${"word ".repeat(11)}abcd界 ${"more ".repeat(12)}end`;
  const { wall } = await wallShowing(
    box,
    `one two three\r\nab界cd  \r\ne\u0301fghij\r\n${long}\r\n`,
  );
  const cases = [
    ["wvey", "two"],
    ["$bvj$\r", "three\nab界cd"],
    ["Vjy", "one two three\nab界cd\n"],
    ["l\x16jjly", "ne\nb界\nfg"],
    ["jjjjVy", `${long}\n`],
    ["jjjvjj$y", long],
    [`v${ESCAPE}w y`, "t"],
  ];
  for (const [i, [keys, wanted]] of cases.entries()) {
    wall.type(`${PREFIX}[g${keys}`);
    await becomes(() => wall.copies[i], wanted);
  }
});

Deno.test("keys typed straight after a copy act in order", async () => {
  await using box = new Desk();
  const { probe, wall } = await wallShowing(box, LINES);
  wall.type(`${PREFIX}[gVjy<${PREFIX}]>`);
  await probe.receives("<line 1\rline 2\r>");
  wall.type(`${PREFIX}[q${PREFIX}/line 77\rVy.`);
  await probe.receives(".");
  await becomes(() => wall.copies[1], "line 77\n");
});

Deno.test("a search follows the typing, highlights its matches and steps through them", async () => {
  await using box = new Desk();
  const { probe, wall } = await wallShowing(box, `界 Needle one\r\n${LINES}needle two\r\n${LINES}`);
  const highlighted = (): string => {
    const { buffer: { active } } = wall.terminal;
    return Array.from(
      { length: 9 * 60 },
      (_, i) => active.getLine(1 + Math.floor(i / 60))!.getCell(i % 60)!,
    )
      .map((cell) => cell.isInverse() ? cell.getChars() : "").join("");
  };
  wall.type(`${PREFIX}/nee`);
  await wall.waitFor(/needle two[^]* 2\/2/);
  await becomes(highlighted, "nee");
  wall.type("dx");
  await wall.waitFor("no match");
  wall.type("\x7fle\rn");
  await wall.waitFor(/Needle one[^]* 1\/2/);
  await becomes(highlighted, "Needle");
  wall.type("N");
  await wall.waitFor(/needle two[^]* 2\/2/);
  wall.type("?N.*e\rv$y");
  await becomes(() => wall.copies, ["Needle one"]);
  wall.type(`${PREFIX}/one${ESCAPE}typed`);
  await probe.receives("typed");
  await wall.waitFor((text) => !text.includes("search"));
});

Deno.test("an invalid or runaway search is an error on its line, and the next one works", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  const wall = await box.wall(["a", "b"], { size: { cols: 250, rows: 11 } });
  await probe.print(`${"a".repeat(50)}!\r\n`);
  await wall.waitFor("a!");
  wall.type(`${PREFIX}/(a+`);
  await shows(wall, "a", /Unterminated group/);
  wall.paste(")+$");
  await answers(wall, 2);
  await shows(wall, "a", /too long/);
  wall.type(`${PREFIX}1\x15a!`);
  await shows(wall, "a", "1/1");
});

Deno.test("the history is rewrapped when the pane changes width", async () => {
  await using box = new Desk();
  const long = "0123456789".repeat(10);
  const { wall } = await wallShowing(box, `${long}\r\n${LINES}`);
  wall.resize({ cols: 120, rows: 12 });
  await box.sized("a", "120x10");
  wall.type(`${PREFIX}[g`);
  await topIs(wall, long);
  wall.resize({ cols: 30, rows: 7 });
  await box.sized("a", "30x5");
  wall.type(`Vy${PREFIX}[gjjjv$y`);
  await becomes(() => wall.copies, [`${long}\n`, long.slice(90)]);
});

Deno.test("a pane whose daemon goes while it looks back shows its card", async () => {
  await using box = new Desk();
  const { wall } = await wallShowing(box, LINES);
  wall.type(`${PREFIX}[g`);
  await topIs(wall, "line 1");
  await box.mux("d", "stop", "--force");
  await wall.waitFor("local is unreachable");
  doesNotMatch(wall.text(), /scroll/);
});
