import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { cpSync, existsSync } from "node:fs";
import { Outcomes } from "../../daemon/saved/outcomes.ts";
import { terminalOf } from "../../daemon/saved/output.ts";
import { readHandover } from "../../daemon/upgrade/handover.ts";
import { unapproved } from "../../state/approvals.ts";
import { BackendStore } from "../../state/backend_store.ts";
import type { LayoutFile } from "../../state/layout/file.ts";
import type { HomeCopy } from "../../state/layout/home_copy.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { leafName, leavesOf } from "../../state/layout/tree.ts";
import { Workspaces } from "../../state/layout/workspaces.ts";
import { recallViewer } from "../../state/viewer_memory.ts";
import { folderOf, namesIn } from "../../system/paths.ts";
import { ByteReader, toBytes, toText } from "../../term/bytes.ts";
import { ansiText } from "../../term/painting/dump.ts";
import { BRACKETED_PASTE } from "../../term/screen/modes.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { Peer } from "../../wire/peer.ts";
import {
  Binary,
  DAEMON_NOTES,
  type DaemonHello,
  decodeNote,
  PROTOCOL_VERSION,
  REQUESTS,
} from "../../wire/protocol.ts";
import { Desk } from "../support/desk.ts";
import { allRows } from "../support/emulator.ts";
import { until } from "../support/laptop.ts";
import { type RecordedFrame, ROWS } from "./conversation.ts";
import { blocksIn, savedIn } from "./stored.ts";

const ROOT = import.meta.dirname!;

for (const { name: release } of [...Deno.readDirSync(ROOT)].filter((entry) => entry.isDirectory)) {
  const folder = `${ROOT}/${release}`;
  const frames: RecordedFrame[] = Deno.readTextFileSync(`${folder}/wire.jsonl`).trim().split("\n")
    .map((line) => JSON.parse(line));

  Deno.test(`the state files of ${release} open whole`, async () => {
    await using desk = new Desk();
    cpSync(folder, desk.home, { recursive: true });
    const store = new LayoutStore(desk.home);
    equal(store.refusal, undefined);
    same(store.hosts.map(({ kind }) => kind), ["sock", "ssh", "ssh", "quic"]);
    const [main, ...later] = store.layout.tabs;
    same(leavesOf(main.tree).map((leaf) => `${leaf.weight} ${leafName(leaf)}`), [
      "2 --sock /tmp/mux-1000/default.sock#0",
      "1 build#main",
      "3 ssh://me@old:2222#tmux:3f2a",
      "1 quic://gpu:4433#train",
    ]);
    same([main.name, main.focus], ["main", leavesOf(main.tree)[1].key]);
    same(
      later.map((
        { name, tree, forwards },
      ) => [name, forwards, leavesOf(tree).map(({ cwd, run }) => [cwd, run])]),
      release === "0.1.0"
        ? []
        : [["api", [{ host: "build", port: 3000, localPort: 8080 }], [["~/api", "make watch"]]]],
    );
    const [{ id, name, reference }] = new BackendStore(desk.home).descriptors();
    same([id, name, reference?.token], ["3f2a", "mux-3f2a", "6c1d0e5b"]);
    const { keymap, config: { history, mouse } } = readSettings(COMMANDS, desk.home);
    same([keymap.prefix, keymap.chords.get("v")?.name, history, mouse], [
      "C-a",
      "split_beside",
      500,
      false,
    ]);
  });

  if (existsSync(`${folder}/homes`)) {
    Deno.test(`the workspaces of ${release} open whole, with the edits that wait for their home`, async () => {
      await using desk = new Desk();
      cpSync(folder, desk.home, { recursive: true });
      const { all } = new Workspaces(new LayoutStore(desk.home));
      same(
        all.slice(1).map(({ key, layout }) => [
          key,
          ...layout.tabs.map(({ name, tree }) => `${name} ${leavesOf(tree).map(leafName)}`),
        ]),
        [
          ["near", "notes build#notes"],
          ["build:far", "renamed build#job"],
        ],
      );
      same((all[2].file as HomeCopy).outgoing()!.steps.length, 1);
      equal((await (all[1].file as LayoutFile).previous()).tabs[0].name, "draft");
      same(recallViewer(desk.home)!.workspaces!.at(-1), "build:far");
      same(await unapproved(desk.home, "", ["run on build: make"]), []);
    });
  }

  if (existsSync(`${folder}/outcomes`)) {
    Deno.test(`an outcome of ${release} opens whole`, () => {
      const [record] = namesIn(`${folder}/saved`);
      const { state, status, branch, changes } = new Outcomes(`${folder}/outcomes`).get(
        record.split("@")[1],
      )!;
      same([state, status, branch, changes], ["error", 3, "fix", [2, 1]]);
    });
  }

  Deno.test(`this client reads the greeting of a daemon of ${release}`, () => {
    const { type, body } = frames.find(({ from }) => from === "daemon")!;
    const hello = decodeNote(DAEMON_NOTES, type, Uint8Array.fromBase64(body)) as DaemonHello;
    equal(hello.version, release);
  });

  Deno.test(`this daemon greets a client of ${release}, and serves it or tells it to start the new mux`, async () => {
    await using desk = new Desk();
    await desk.mux("d", "start");
    const peer = new Peer(await Deno.connect({ transport: "unix", path: desk.socket }));
    const heard = new Map<number, Record<string, unknown>>();
    const receiving = peer.receive((type, _, body) => {
      if (type >= 0x80 && type !== Binary.screen) heard.set(type, JSON.parse(toText(body)));
    }, { expectsPreamble: true });
    const [hello, attach] = frames.filter(({ from }) => from === "client");
    for (const { type, channel, body } of [hello, attach]) {
      peer.send(type, channel, Uint8Array.fromBase64(body));
    }
    peer.send(REQUESTS.status.type, 99, toBytes("{}"));
    await until(() => heard.has(REQUESTS.status.reply), "the status");
    const { protocol } = JSON.parse(atob(hello.body)), isCurrent = protocol === PROTOCOL_VERSION;
    equal(heard.get(DAEMON_NOTES.hello.type)!.protocol, protocol);
    same(await desk.names(), isCurrent ? ["old"] : []);
    if (!isCurrent) match(`${heard.get(DAEMON_NOTES.error.type)!.message}`, /start the new `mux`/);
    peer.close();
    await receiving;
  });

  for (const record of namesIn(`${folder}/saved`)) {
    Deno.test(`a saved session of ${release} opens whole`, async () => {
      await using desk = new Desk();
      await desk.create("other");
      await until(() => savedIn(desk).length > 0, "a save");
      await desk.mux("d", "stop", "--force");
      const copy = `${folderOf(savedIn(desk)[0])}/${record}`;
      await desk.run(["-R", `${folder}/saved/${record}`, copy], { program: "cp" });
      const text = await desk.mux("a", "capture", "new", "--saved", "--scrollback", "--ansi");
      same(text.trimEnd().split("\n").slice(-ROWS.length), ROWS);
    });
  }

  Deno.test(`a hand-over of ${release} is taken whole`, async () => {
    await using desk = new Desk();
    const bytes = Deno.readFileSync(`${folder}/handover`), from = new ByteReader(bytes);
    const { sessions: [{ name, views, terminal }], clients, inMemory, notebook } = readHandover(
      from,
      {
        blockAt: blocksIn(`${folder}/spool`),
      },
    );
    same([name, terminal.title, clients.length], ["new", "a title", 2]);
    same(allRows(terminal).map(ansiText).slice(-ROWS.length), ROWS);
    ok(
      terminal.modes & BRACKETED_PASTE && views[0].holder &&
        views[0].transcript!.length >= ROWS.length,
    );
    if (release >= "0.3.0") {
      const { output } = inMemory.find(({ name }) => name === "over")!;
      same(allRows(terminalOf(output, output!.size)).slice(0, 2).map(ansiText), ["1", "2"]);
      same(notebook!.notes, [["buffer first", "some text"]]);
    }
    terminal.write(toBytes(";9m!"));
    ok(ansiText(terminal.screen.lines[2]).includes("38;5;9m"));

    const trial = desk.spawn(["d", "resume", "--check"]);
    await ReadableStream.from([bytes]).pipeTo(trial.stdin);
    equal(JSON.parse(toText((await trial.output()).stdout)).sessions, 1);
  });
}
