import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { cpSync } from "node:fs";
import { readHandover } from "../../daemon/upgrade/handover.ts";
import { BackendStore } from "../../state/backend_store.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { keyOf, leavesOf } from "../../state/layout/tree.ts";
import { fromWebStreams } from "../../system/byte_stream.ts";
import { folderOf, namesIn } from "../../system/paths.ts";
import { ByteReader, ByteWriter, toBytes, toText } from "../../term/bytes.ts";
import { ansiText } from "../../term/painting/dump.ts";
import { BRACKETED_PASTE } from "../../term/screen/modes.ts";
import { Mirror } from "../../term/sync/screen_sync.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { Connection } from "../../wire/connection.ts";
import { FrameReader, PREAMBLE, writeFrame } from "../../wire/frames.ts";
import { Peer } from "../../wire/peer.ts";
import { Binary, DAEMON_NOTES, requestNamed } from "../../wire/protocol.ts";
import { Desk } from "../support/desk.ts";
import { allRows } from "../support/emulator.ts";
import { until } from "../support/laptop.ts";
import { converse, type RecordedFrame, ROWS } from "./conversation.ts";
import { blocksIn, savedIn } from "./stored.ts";

const ROOT = import.meta.dirname!;

/** The frames that a recorded daemon's next ones wait for. */
function isStep({ from, type }: Pick<RecordedFrame, "from" | "type">) {
  return from === "client" && (type === Binary.input || requestNamed(type) !== undefined);
}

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
    same(leavesOf(main.tree).map((leaf) => `${leaf.weight} ${keyOf(leaf)}`), [
      "2 --sock /tmp/mux-1000/default.sock#0",
      "1 build#main",
      "3 ssh://me@old:2222#tmux:3f2a",
      "1 quic://gpu:4433#train",
    ]);
    same([main.name, main.focus], ["main", "build#main"]);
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

  Deno.test(`this client works with a daemon of ${release}`, async () => {
    const up = new TransformStream<Uint8Array>(), down = new TransformStream<Uint8Array>();
    const writer = down.writable.getWriter(), script = [...frames];
    const playUntilStep = () => {
      const out = new ByteWriter();
      while (script.length > 0 && !isStep(script[0])) {
        const { from, type, channel, body } = script.shift()!;
        if (from === "daemon") writeFrame(out, type, channel, Uint8Array.fromBase64(body));
      }
      writer.write(out.view());
    };
    const reader = new FrameReader((type) => {
      if (!isStep({ from: "client", type })) return;
      equal(type, script.shift()!.type);
      playUntilStep();
    }, false);
    const reading = up.readable.pipeTo(
      new WritableStream({ write: (bytes) => reader.push(bytes) }),
    );
    writer.write(PREAMBLE);
    playUntilStep();
    const stream = fromWebStreams(down.readable, up.writable, () => {});
    const connection = await Connection.open(stream, false, new AbortController().signal);
    await Promise.race([converse(connection), reading]).finally(() => connection.close());
    same(script, []);
  });

  Deno.test(`this daemon works with a client of ${release}`, async () => {
    await using desk = new Desk();
    await desk.mux("d", "start");
    const peer = new Peer(await Deno.connect({ transport: "unix", path: desk.socket }));
    const mirror = new Mirror(), heard = new Map<string, string>();
    const receiving = peer.receive((type, channel, body) => {
      if (type === Binary.screen) mirror.apply(body);
      else heard.set(`${type} ${channel}`, toText(body));
    }, { expectsPreamble: true });
    // Every field that was there has to be there still, with the same kind of value.
    const covers = (now: unknown, then: unknown): boolean =>
      then instanceof Object
        ? Object.entries(then).every(([key, value]) => covers(Object(now)[key], value))
        : typeof now === typeof then;
    for (const { from, type, channel, body } of frames) {
      const bytes = Uint8Array.fromBase64(body), key = `${type} ${channel}`;
      if (from === "client") peer.send(type, channel, bytes);
      else if (type === DAEMON_NOTES.label.type) {
        if (JSON.parse(toText(bytes)).title === "") continue;
        await until(() => mirror.lines.map(ansiText).at(-1) === ROWS.at(-1), "the screen");
      } else if (type !== Binary.screen && type !== Binary.alive) {
        await until(() => heard.has(key), `frame ${key}`);
        ok(covers(JSON.parse(heard.get(key)!), JSON.parse(toText(bytes))), heard.get(key));
      }
    }
    same(await desk.names(), []);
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
    const { sessions: [{ name, former, views, terminal }], clients } = readHandover(from, {
      blockAt: blocksIn(`${folder}/spool`),
    });
    same([name, former, terminal.title, clients.length], ["new", ["old"], "a title", 2]);
    same(allRows(terminal).map(ansiText).slice(-ROWS.length), ROWS);
    ok(
      terminal.modes & BRACKETED_PASTE && views[0].holder &&
        views[0].transcript!.length >= ROWS.length,
    );
    terminal.write(toBytes(";9m!"));
    ok(ansiText(terminal.screen.lines[2]).includes("38;5;9m"));

    const trial = desk.spawn(["d", "resume", "--check"]);
    await ReadableStream.from([bytes]).pipeTo(trial.stdin);
    equal(JSON.parse(toText((await trial.output()).stdout)).sessions, 1);
  });
}
