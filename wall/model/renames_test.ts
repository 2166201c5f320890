import { deepStrictEqual as same, strictEqual as equal } from "node:assert";
import * as fc from "fast-check";
import { allLeaves } from "../../state/layout/layout.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { settle } from "../../tests/support/clock.ts";
import { listOf, property } from "../../tests/support/fuzz.ts";
import { Seat, Stage } from "../../tests/support/stage.ts";
import { Wall } from "./wall.ts";

/** It saves only when told to, as if it had been waiting for the lock. */
class LateStore extends LayoutStore {
  override saved() {
    return Promise.resolve();
  }

  save() {
    return super.saved();
  }
}

/** A second wall on the files and hosts of `stage`. */
async function lateWall(stage: Stage) {
  const store = new LateStore(stage.folder, stage.clock),
    wall = new Wall(store, stage.wall.options);
  wall.start();
  const seat = new Seat({ wall, settle: () => stage.settle() }, {});
  await stage.seat();
  const catchUp = async () => {
    for (let round = 0; round < 3; round++) {
      await store.save();
      await Promise.all([wall.refresh(), stage.wall.refresh()]);
      await stage.settle();
    }
  };
  return { wall, store, seat, catchUp, [Symbol.asyncDispose]: () => wall.close() };
}

/** Holds back what `one` tells `wall`. The notes arrive one by one, and all before any reply. */
function slowLink(wall: Wall) {
  const connection = wall.links.get("one")!.connection!, held: (() => void)[] = [];
  const onSessionList = connection.onNote, request = connection.request.bind(connection);
  const deliver = async (count = Infinity) => {
    for (; count > 0 && held.length > 0; count--) held.shift()!(), await settle();
  };
  connection.onNote = (note) => held.push(() => onSessionList(note));
  connection.request = (...args) => request(...args).finally(deliver);
  return deliver;
}

function saved(stage: Stage) {
  return allLeaves(new LayoutStore(stage.folder).layout).map(({ session }) => session);
}

Deno.test("a rename that a wall saves late spares the pane that has the old name by then", async () => {
  await using stage = new Stage(["main one#a one#b"]);
  await using late = await lateWall(stage);
  for (const [name, to] of [["b", "c"], ["a", "b"]]) {
    stage.one.rename(name, to);
    await stage.settle();
  }
  await late.catchUp();
  same(saved(stage), ["b", "c"]);
});

for (
  const [change, panes, expected] of [
    ["lost another pane", ["a"], ["c"]],
    ["gained a pane", ["d", "a", "b"], ["d", "c", "b"]],
  ] as const
) {
  Deno.test(`a pane follows its session although its tab ${change} before that was saved`, async () => {
    await using stage = new Stage(["main one#a one#b"]);
    await using late = await lateWall(stage);
    await stage.wall.close();
    const [first] = late.wall.panes;
    stage.one.rename("a", "c");
    await stage.settle();
    for (const name of ["a", "d"]) stage.one.create(name);
    const lines = panes.map((name) => `  pane one#${name}\n`).join("");
    Deno.writeTextFileSync(`${stage.folder}/layout`, `mux-layout 2\ntab main\n beside\n${lines}`);
    await late.catchUp();
    same(saved(stage), expected);
    equal(late.wall.panes.find(({ name }) => name === "c"), first);
  });
}

const NAMES = [..."abcdefghijklmnopq"];
const STEPS = listOf(
  fc.oneof(fc.nat(2), fc.constantFrom("save late", "reload late", "reload other", "hear late")),
  14,
);

/** A number among `steps` renames that session. Returns the sessions' names, in their first order. */
async function play(
  steps: (number | string)[],
  stage: Stage,
  late: Awaited<ReturnType<typeof lateWall>>,
  deliver = async (_count?: number) => {},
) {
  const sessions = [...stage.one.sessions.values()], had = sessions.map(({ name }) => [name]);
  for (const step of steps) {
    if (typeof step === "number") {
      // A layout holds only names, so one that comes round again cannot be told from an old one.
      const to = NAMES.find((name) => !stage.one.sessions.has(name) && !had[step].includes(name))!;
      had[step].push(to);
      stage.one.rename(sessions[step].name, to);
    } else if (step === "save late") await late.store.save();
    else if (step === "hear late") await deliver(1);
    else await (step === "reload late" ? late : stage).wall.refresh();
    await stage.settle();
  }
  await deliver();
  await late.catchUp();
  return sessions.map(({ name }) => name);
}

property(
  "whenever two walls save and reload, a renamed session keeps its pane, its place and the keyboard",
  STEPS,
  async (steps) => {
    await using stage = new Stage(["main one#a one#b one#c"]);
    await using late = await lateWall(stage);
    const names = await play(steps, stage, late);
    same(saved(stage), names);
    for (const { panes } of [stage.wall, late.wall]) same(panes.map(({ name }) => name), names);
    await late.seat.type("x");
    equal(stage.one.sessions.get(names[0])!.typed, "x");
  },
  40,
);

property(
  "a wall that reads of renames in the file before its host tells it loses no pane",
  STEPS,
  async (steps) => {
    await using stage = new Stage(["main one#a one#b one#c"]);
    await using late = await lateWall(stage);
    const names = await play(steps, stage, late, slowLink(late.wall));
    same(saved(stage).sort(), names.sort());
  },
  40,
);
