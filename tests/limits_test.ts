import {
  deepStrictEqual as same,
  match,
  ok,
  rejects,
  strictEqual as equal,
  throws,
} from "node:assert";
import { MAX_CLIENTS } from "../daemon/daemon.ts";
import { MAX_QUEUED_INPUT } from "../daemon/input_queue.ts";
import { MAX_SESSIONS, Registry } from "../daemon/registry.ts";
import type { Session } from "../daemon/session.ts";
import { MAX_FILE_BYTES, readText } from "../state/files.ts";
import { pasteInto } from "../tui/line_edit.ts";
import { Attachment } from "../wire/attachment.ts";
import type { DaemonNote } from "../wire/protocol.ts";
import { Desk } from "./support/desk.ts";
import { until } from "./support/laptop.ts";
import { becomes } from "./support/panes.ts";

const ROOT = new URL("..", import.meta.url).pathname;
const KB = 1024, MB = KB * KB;

/** The constant behind each row of the page. */
const STATED: Record<string, string> = {
  "Sessions in a daemon": "daemon/registry.ts MAX_SESSIONS",
  "Clients of a daemon": "daemon/daemon.ts MAX_CLIENTS",
  "Attachments of a client": "daemon/client.ts MAX_ATTACHMENTS",
  "Panes in a wall": "state/tree.ts MAX_PANES",
  "Nesting of splits": "state/layout_text.ts MAX_DEPTH",
  "Weight of a pane": "state/tree.ts MAX_WEIGHT",
  "Hosts": "state/hosts_file.ts MAX_HOSTS",
  "A host's line": "state/host.ts MAX_HOST_LENGTH",
  "A state or config file": "state/files.ts MAX_FILE_BYTES",
  "History of a session": "state/config.ts MAX_HISTORY_LINES",
  "History, on average per line": "term/history.ts BYTES_PER_LINE",
  "Input that a program has not read": "daemon/input_queue.ts MAX_QUEUED_INPUT",
  "Keys typed while a pane connects": "wire/type_ahead.ts MAX_TYPE_AHEAD_BYTES",
  "A search pattern": "daemon/search/searcher.ts MAX_PATTERN_LENGTH",
  "Searches at once": "daemon/search/searcher.ts MAX_WAITING",
  "A line typed into a popup": "tui/line_edit.ts MAX_LINE_LENGTH",
  "A frame": "wire/frames.ts MAX_FRAME_BYTES",
  "A login's banner": "wire/frames.ts MAX_BANNER_BYTES",
  "A backend's listing": "wire/ssh/lines.ts MAX_SCRIPT_OUTPUT",
  "Nesting of ssh `Include`": "wire/ssh/builtin/config_files.ts MAX_INCLUDE_DEPTH",
  "Agent conversations of a client": "wire/agent_tunnel.ts MAX_CONVERSATIONS",
  "Agent conversations of a daemon": "daemon/agent.ts MAX_RELAYS",
  "Unproved QUIC callers": "daemon/quic_listener.ts MAX_STRANGERS",
  "Browser tabs of a hub": "web/routes.ts MAX_TABS",
  "A message from a tab": "web/tab.ts MAX_MESSAGE_LENGTH",
  "History in a tab": "web/history.ts MAX_ROWS",
  "Output that a tab has not read": "web/tab.ts MAX_UNSENT_BYTES",
  "An OSC or DCS string": "term/parser.ts MAX_STRING_BYTES",
  "Parameters of a sequence": "term/parser.ts MAX_PARAMS",
  "A title or notification": "term/strings.ts MAX_TITLE_LENGTH",
  "A link": "term/strings.ts MAX_LINK_LENGTH",
  "One cell": "term/unicode.ts MAX_CLUSTER_LENGTH",
  "The log": "wire/log.ts MAX_LOG_BYTES",
};

Deno.test("the page of limits states the numbers that the code has", () => {
  const rows = readText(`${ROOT}docs/limits.md`).split("\n").map((row) => row.split(/ *\| */));
  for (const [what, place] of Object.entries(STATED)) {
    const [path, name] = place.split(" ");
    const factors = RegExp(`const ${name} = (.*);`).exec(readText(ROOT + path))![1].split("*");
    const value = factors.reduce((product, text) => product * +text.replaceAll("_", ""), 1);
    const [number, unit] = rows.find((row) => row[1] === what)![2].split(" ");
    equal(+number.replaceAll(",", "") * ({ KB, MB }[unit] ?? 1), value, what);
  }
});

Deno.test("a session past the limit is refused before anything is started", () => {
  const registry = new Registry(), launch = { path: "/absent", argv: [], env: {}, cwd: "/" };
  const create = () => registry.create("more", launch, { cols: 80, rows: 24 });
  for (let i = 0; i < MAX_SESSIONS; i++) registry.sessions.set(`s${i}`, {} as Session);
  throws(create, /the daemon is full: the limit is 512 sessions/);
});

Deno.test("a client past the limit is refused until one leaves", async () => {
  await using desk = new Desk();
  await desk.mux("d", "start");
  const crowd = await Promise.all(Array.from({ length: MAX_CLIENTS }, () => desk.connect()));
  await desk.refuses(["d", "status"], 1, /the daemon is full: the limit is 256 clients/);
  for (const connection of crowd) connection.close();
  await becomes(() => desk.names().catch(() => "refused"), []);
});

Deno.test("attachments, patterns and searches past their limits are refused, one by one", async () => {
  await using desk = new Desk();
  await desk.create("a", ["cat"]);
  const connection = await desk.connect();
  const attach = () => new Attachment(connection, { name: "a", output: "none" });
  const [{ channel }] = Array.from({ length: 1024 }, attach);
  await rejects(attach().ready, /at most 1024 attachments/);
  const grep = (pattern: string) =>
    connection.request("grep", { attachment: channel, pattern, from: 0 });
  await rejects(grep("x".repeat(1001)), /at most 1000 characters/);
  const outcomes = await Promise.all(
    Array.from({ length: 33 }, () => grep("x").then(() => "", (error) => error.message)),
  );
  same(outcomes, [...Array(32).fill(""), "too many searches at once"]);
  connection.close();
});

Deno.test("input that a program never reads is dropped past the limit, with a notice", async () => {
  await using desk = new Desk();
  await desk.create("deaf", ["sh", "-c", "stty raw -echo; : > ready; exec sleep 600"]);
  await until(() => [...Deno.readDirSync(desk.home)].some(({ name }) => name === "ready"), "stty");
  const connection = await desk.connect(), notices: string[] = [];
  const note = (note: DaemonNote) => void (note.kind === "notice" && notices.push(note.text));
  const attachment = new Attachment(connection, { name: "deaf", output: "none" }, { note });
  attachment.type(new Uint8Array(MAX_QUEUED_INPUT).fill(120));
  await connection.list();
  same(notices, []);
  attachment.type(new Uint8Array(MB).fill(120));
  await connection.list();
  match(notices[0], /input dropped/);
  const askRoom = () => connection.request("room", { attachment: attachment.channel });
  const waiting = Promise.allSettled(Array.from({ length: 1024 }, askRoom));
  await rejects(askRoom(), /at most 1024 requests/);
  connection.close();
  await waiting;
});

Deno.test("a size, a wait, a history or a file past its limit is refused, and the limit named", async () => {
  await using desk = new Desk();
  await desk.refuses(["a", "new", "a", "--size", "1025x5"], 2, /to 1024x512/);
  await desk.mux("a", "new", "a", "--size", "1024x512");
  await desk.refuses(["a", "wait", "a", "--exit", "--timeout", "2147484"], 2, /to 2147483/);
  const full = `#${"x".repeat(MAX_FILE_BYTES - 2)}\n`;
  desk.write(desk.hostsPath, full);
  await desk.refuses(["hosts", "add", desk.local], 1, /hosts would pass the limit of 1 MB/);
  ok(readText(desk.hostsPath) === full);
  desk.write(desk.hostsPath, `${full}\n`);
  await desk.refuses(["hosts"], 2, /hosts: it is larger than the limit of 1 MB/);
  throws(() => readText("/dev/zero"), /not a regular file/);
  desk.write(desk.hostsPath, "");
  desk.write(desk.configPath, "history = 1000001");
  const wall = desk.open([], { size: { cols: 200, rows: 10 } });
  equal(await wall.exited(), 2);
  match(wall.text(), /`history` must be .*1000000/);
});

Deno.test("a paste into a popup is cut at the limit", () => {
  equal(pasteInto("a", "b".repeat(5000)), `a${"b".repeat(999)}`);
});
