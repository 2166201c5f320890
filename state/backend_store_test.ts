import {
  deepStrictEqual as same,
  notStrictEqual,
  rejects,
  strictEqual as equal,
  throws,
} from "node:assert";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { toBytes } from "../term/bytes.ts";
import { damaged, damages, listOf, property, soupOf } from "../tests/support/fuzz.ts";
import { BackendStore, type Descriptor } from "./backend_store.ts";

const PANE: Descriptor = {
  id: "a",
  host: "box",
  backend: "tmux",
  onConnect: "ask",
  transport: "ssh",
  shellIntegration: false,
  reference: {
    version: 1,
    backend: "tmux",
    identity: { version: 1, key: "1-2-$3" },
    hostId: "h",
    endpoint: "box:22",
    user: "me",
    token: "token",
  },
};
const GOOD = JSON.stringify({ version: 1, hosts: { box: "h" }, workspaces: { default: [PANE] } });

function storeWith(content?: string | Uint8Array) {
  const store = new BackendStore(Deno.makeTempDirSync());
  if (content !== undefined) {
    Deno.writeFileSync(store.path, typeof content === "string" ? toBytes(content) : content);
  }
  return Object.assign(store, {
    [Symbol.dispose]: () => Deno.removeSync(store.folder, { recursive: true }),
  });
}

async function isFenced(store: BackendStore, reason: RegExp) {
  const before = Deno.readFileSync(store.path);
  throws(() => store.descriptors(), reason);
  throws(() => store.put({ ...PANE, id: "new" }), reason);
  throws(() => store.update("a", { name: "new" }), reason);
  throws(() => store.remove(() => true), reason);
  await rejects(store.hostId("new"), reason);
  throws(() => store.forgetHost("box"), reason);
  same(Deno.readFileSync(store.path), before);
}

const BAD: [string, string | Uint8Array, RegExp][] = [
  ["an unknown version", '{"version":2,"workspaces":7}', /unknown version 2/],
  ["no version", '{"workspaces":{}}', /version/],
  ["nothing in it", "", /JSON/],
  ["a comment", "// x\n{}", /x \{\}/],
  ["half of its text", GOOD.slice(0, 50), /JSON/],
  ["a list for its workspaces", '{"version":1,"workspaces":[]}', /workspaces: expected an object/],
  ["an empty key", '{"version":1,"workspaces":{"":[]}}', /workspaces/],
  ["a wrong type", GOOD.replace('"me"', "7"), /workspaces\.default\.0\.reference\.user/],
  [
    "one id in two workspaces",
    JSON.stringify({ version: 1, workspaces: { default: [PANE], other: [PANE] } }),
    /one id/,
  ],
  ["Latin-1 text", toBytes(GOOD).with(GOOD.indexOf('"me"') + 2, 0xe9), /not UTF-8/],
];

for (const [name, content, reason] of BAD) {
  Deno.test(`a workspaces file with ${name} fails every call, and is left as it is`, async () => {
    using store = storeWith(content);
    await isFenced(store, reason);
  });
}

Deno.test("the fence lasts for the life of the store, even once the file is mended", async () => {
  using store = storeWith(GOOD);
  same(store.descriptors(), [PANE]);
  Deno.writeTextFileSync(store.path, '{"version":2}');
  throws(() => store.descriptors());
  Deno.writeTextFileSync(store.path, GOOD);
  await isFenced(store, /unknown version/);
  same(new BackendStore(store.folder).descriptors(), [PANE]);
});

Deno.test("no file is an empty snapshot, and reading makes none", () => {
  using store = storeWith();
  same([store.descriptors(), store.knownHostId("box")], [[], undefined]);
  equal(existsSync(store.path), false);
});

Deno.test("a save keeps other workspaces, and fields that it does not know", async () => {
  const later = { default: [{ ...PANE, colour: "red" }], other: [{ ...PANE, id: "b" }] };
  using store = storeWith(JSON.stringify({ version: 1, theme: 1, workspaces: later }));
  await store.update("a", { name: "work" });
  const workspaces = { ...later, default: [{ ...later.default[0], name: "work" }] };
  same(JSON.parse(Deno.readTextFileSync(store.path)), {
    version: 1,
    theme: 1,
    hosts: {},
    workspaces,
  });
});

Deno.test("an update does not bring back a descriptor that was closed", async () => {
  using store = storeWith(GOOD);
  await new BackendStore(store.folder).remove(() => true);
  await store.update("a", { detached: true });
  same(store.descriptors(), []);
});

Deno.test("a host keeps its UUID until it is forgotten, whatever it is called", async () => {
  using store = storeWith();
  for (const line of ["box", "constructor", "prototype", "__proto__"]) {
    const id = await store.hostId(line);
    equal(await store.hostId(line), id);
    await store.forgetHost(line);
    notStrictEqual(await store.hostId(line), id);
  }
});

const texts = soupOf(['"', "\\", "\n", "ż", "#", "__proto__", " "], 4).map((text) => `x${text}`);

property(
  "the descriptors that are saved are the ones that load",
  listOf(fc.record({ id: fc.constantFrom("a", "b", "c"), host: texts, name: texts }), 4),
  async (changes) => {
    using store = storeWith();
    const panes = changes.map((change) => ({ ...PANE, ...change }));
    for (const pane of panes) await store.put(pane);
    const latest = new Map(panes.map((pane) => [pane.id, pane]));
    same(new BackendStore(store.folder).descriptors(), [...latest.values()]);
  },
  40,
);

property(
  "a damaged workspaces file is fenced off, or survives a save",
  damages,
  async (injuries) => {
    using store = storeWith(damaged(toBytes(GOOD), injuries));
    let before;
    try {
      before = store.descriptors();
    } catch {
      return await isFenced(store, /workspaces\.json is not used: \P{Cc}+$/u);
    }
    const added = { ...PANE, id: "added" };
    await store.put(added);
    same(new BackendStore(store.folder).descriptors(), [...before, added]);
  },
  150,
);
