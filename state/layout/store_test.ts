import { deepStrictEqual as same, match, rejects, strictEqual as equal } from "node:assert";
import { mock } from "node:test";
import { namesIn } from "../../system/paths.ts";
import { FakeClock } from "../../tests/support/clock.ts";
import { until } from "../../tests/support/laptop.ts";
import { readText } from "../files.ts";
import type { Edit } from "./edits.ts";
import type { LayoutFile } from "./file.ts";
import { allLeaves } from "./layout.ts";
import { tabOrNew } from "./placement.ts";
import { LayoutStore } from "./store.ts";
import { newPane } from "./tree.ts";
import { MAX_UNDO_STEPS } from "./undo.ts";

const ADD: Edit[] = [{
  do: "add",
  pane: newPane({ host: "box", session: "new" }),
  spot: { tab: tabOrNew(undefined) },
}];

async function nothing() {}

function storeOf(layout: string) {
  const folder = Deno.makeTempDirSync(), notices: string[] = [], clock = new FakeClock();
  Deno.writeTextFileSync(`${folder}/hosts`, "box\n");
  Deno.writeTextFileSync(`${folder}/layout`, layout);
  return Object.assign(new LayoutStore(folder, clock), {
    clock,
    notices,
    onNotice: (text: string) => notices.push(text),
    text: () => readText(`${folder}/layout`),
    // A folder in the way of the draft fails every save.
    block: () => Deno.mkdirSync(`${folder}/layout.new`),
    mend: () => Deno.removeSync(`${folder}/layout.new`),
    [Symbol.dispose]: () => Deno.removeSync(folder, { recursive: true }),
  });
}

Deno.test("a failed save is reported once, and made by itself as soon as it can be", async () => {
  using store = storeOf("mux-layout 1\npane box#old\n");
  store.block();
  store.change(ADD);
  await store.saved();
  await store.saved();
  same(store.notices, [store.saveFailure]);
  match(store.saveFailure!, /^layout not saved/);
  store.mend();
  await store.clock.pass(1000);
  await until(() => store.saveFailure === undefined, "the save");
  match(store.text(), /box#old\n[^]*box#new\n/);
});

Deno.test("an edit shows at once while another holds the lock, and is saved over what that wrote", async () => {
  using store = storeOf("mux-layout 1\npane box#old\n");
  const lock = Deno.openSync(`${store.folder}/lock`, { create: true, write: true });
  lock.lockSync(true);
  store.change(ADD);
  equal(allLeaves(store.layout).length, 2);
  await store.clock.pass(3500);
  await store.saved();
  match(store.saveFailure!, /another mux holds/);
  Deno.writeTextFileSync(store.file.path, "mux-layout 1\npane box#theirs\n");
  lock.close();
  await store.saved();
  match(store.text(), /box#theirs\n[^]*box#new\n/);
});

Deno.test("the steps of a drag are one write, and one step of undo", async () => {
  const text = "mux-layout 1\nbeside\n  pane 1 box#a\n  pane 1 box#b\nfocus 0\n";
  using store = storeOf(text);
  const before = store.layout.tabs, [{ key }] = allLeaves(store.layout);
  const area = { x: 0, y: 0, cols: 99, rows: 9 };
  const step: Edit[] = [{ do: "resize", area, key, direction: "beside", cells: 1 }];
  for (let i = 0; i < 20; i++) {
    store.change(step, { isPartial: true });
    await store.clock.pass(20);
  }
  equal(store.text(), text);
  await store.clock.pass(300);
  await until(() => store.text() !== text, "the write");
  await store.undo(nothing);
  same(store.layout.tabs, before);
});

Deno.test("undo reaches back 50 layouts, and brings back a host that was forgotten", async () => {
  using store = storeOf("mux-layout 1\npane box#old\n");
  const [{ id: tab }] = store.layout.tabs;
  for (let i = 0; i < 55; i++) store.change([{ do: "renameTab", tab, name: `t${i}` }]);
  await store.forget("box");
  same([store.hosts, store.layout.tabs], [[], []]);
  for (let i = 0; i < MAX_UNDO_STEPS; i++) await store.undo(nothing);
  same([store.hosts.length, store.layout.tabs[0].name], [1, "t5"]);
  await rejects(store.undo(nothing), /nothing to undo/);
});

Deno.test("a refused layout is kept once, however often its replacement fails", async () => {
  using store = storeOf("nonsense\n");
  store.block();
  for (const mends of [false, false, true]) {
    if (mends) store.mend();
    store.change(ADD);
    await store.saved();
  }
  const copies = namesIn(store.folder).filter((name) => /rejected/.test(name));
  same(copies.map((name) => readText(`${store.folder}/${name}`)), ["nonsense\n"]);
});

Deno.test("what an editor saves in the middle of a wall's save is kept, with the wall's edit on top", async () => {
  using store = storeOf("mux-layout 1\npane box#old\n");
  const record = mock.method((store.file as LayoutFile).hosts, "record");
  record.mock.mockImplementationOnce(() =>
    Deno.writeTextFile(store.file.path, "mux-layout 1\npane box#theirs\n")
  );
  store.change(ADD);
  await store.saved();
  match(store.text(), /box#theirs\n[^]*box#new\n/);
});
