import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { readText } from "../files.ts";
import type { Edit } from "./layout.ts";
import { LayoutStore } from "./store.ts";
import { addPane } from "./tree.ts";

const ADD: Edit = (tree) => addPane(tree, { host: "box", session: "new" }, "", "beside");

/** A store whose saves fail until `mend` is called, because a folder is in the way of the draft. */
function blockedStore(layout: string) {
  const folder = Deno.makeTempDirSync(), notices: string[] = [];
  Deno.writeTextFileSync(`${folder}/hosts`, "box\n");
  Deno.writeTextFileSync(`${folder}/layout`, layout);
  Deno.mkdirSync(`${folder}/layout.new`);
  return Object.assign(new LayoutStore(folder), {
    notices,
    onNotice: (text: string) => notices.push(text),
    mend: () => Deno.removeSync(`${folder}/layout.new`),
    [Symbol.dispose]: () => Deno.removeSync(folder, { recursive: true }),
  });
}

Deno.test("a failed save is reported once, and made as soon as it can be", () => {
  using store = blockedStore("mux-layout 1\npane box#old\n");
  store.change(ADD, "box#new");
  store.refresh();
  store.refresh();
  equal(store.notices.length, 1);
  match(store.saveFailure!, /^layout not saved/);
  store.mend();
  store.refresh();
  match(readText(store.path), /box#old\n.*box#new\nfocus 1/);
  equal(store.saveFailure, undefined);
});

Deno.test("a retried save does not wait for a lock that another holds", () => {
  using store = blockedStore("mux-layout 1\npane box#old\n");
  store.change(ADD);
  store.mend();
  using lock = Deno.openSync(`${store.folder}/lock`);
  lock.lockSync(true);
  const start = performance.now();
  store.refresh();
  ok(performance.now() - start < 2000);
  ok(store.saveFailure);
});

Deno.test("a refused layout is kept once, however often its replacement fails", () => {
  using store = blockedStore("nonsense\n");
  store.change(ADD);
  store.change(ADD);
  store.mend();
  store.change(ADD);
  const copies = [...Deno.readDirSync(store.folder)].filter(({ name }) => /rejected/.test(name));
  same(copies.map(({ name }) => readText(`${store.folder}/${name}`)), ["nonsense\n"]);
});
