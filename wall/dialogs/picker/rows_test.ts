import { deepStrictEqual as same } from "node:assert";
import { filterRows } from "../../widgets/filter.ts";
import { hostRow, sessionRow } from "./rows.ts";

const SESSION = {
  name: "main",
  id: 1,
  uid: "",
  pid: 1,
  cols: 80,
  rows: 24,
  title: "",
  state: "idle",
  message: "",
  since: 0,
} as const;

Deno.test("a host whose backends cannot be listed is not said to have no sessions", () => {
  const survey = { found: [], offers: [], pending: false, doubt: "unknown version 2" };
  same(hostRow("box", undefined, survey).notes, ["cannot tell", "unknown version 2"]);
});

Deno.test("a host's row gives its last answer", () => {
  const notes = (count: number) => {
    const listing = { revision: 1, sessions: Array(count).fill(SESSION), ended: [], saved: [] };
    return hostRow("box", { kind: "answered", listing, instance: "i", version: "99.0.0" }).notes;
  };
  same([0, 1, 3].map(notes), [["no sessions"], ["1 session"], ["3 sessions"]]);
  same(hostRow("box", { kind: "connecting" }).notes, ["connecting"]);
  same(
    hostRow("box", { kind: "silent", reason: "key rejected", code: "refused" }).notes,
    ["unreachable", "key rejected"],
  );
});

Deno.test("a host that offers only another multiplexer says that it has no mux", () => {
  const status = { kind: "silent", reason: "no mux there", code: "no mux" } as const;
  const { notes } = hostRow("box", status, { found: ["tmux"], offers: [], pending: false });
  same(notes, ["no sessions", "tmux", "no mux there"]);
});

Deno.test("a session's row counts its clients", () => {
  same(sessionRow({ ...SESSION, clients: 0 }, false).notes, ["0 client(s)"]);
  same(
    sessionRow({ ...SESSION, clients: 2, title: "vim" }, true).notes,
    ["on this wall", "2 client(s)", "vim"],
  );
});

Deno.test("a filter matches labels loosely, best first", () => {
  const rows = ["big-old-box", "gpu", "bob"].map((id) => ({ id, label: id, notes: ["gpu"] }));
  const ids = (filter: string) => filterRows(rows, filter).map(({ id }) => id);
  same(ids(""), ["big-old-box", "gpu", "bob"]);
  same(ids("bob"), ["bob", "big-old-box"]);
  same(ids("GPU"), ["gpu"]);
  same(ids("(["), []);
});
