import {
  deepStrictEqual as same,
  match,
  ok,
  rejects,
  strictEqual as equal,
  throws,
} from "node:assert";
import { MAX_UNREAD_EVENTS } from "../../cli/automation/events.ts";
import { MAX_CALLS } from "../../cli/mcp/server.ts";
import { MAX_CLIENTS } from "../../daemon/daemon.ts";
import { MAX_SEARCHED_LINE_BYTES } from "../../daemon/history/search/queries.ts";
import { MAX_PATTERN_LENGTH, MAX_WAITING_SEARCHES } from "../../daemon/history/search/searcher.ts";
import { MAX_SAVED_IMAGE_BYTES } from "../../daemon/saved/images.ts";
import { MAX_AGENT_RELAYS } from "../../daemon/server/agent.ts";
import { MAX_ATTACHMENTS } from "../../daemon/server/client.ts";
import { MAX_STRANGERS } from "../../daemon/server/quic_listener.ts";
import { MAX_UNREAD_OUTPUT } from "../../daemon/server/raw_feed.ts";
import { MAX_QUEUED_INPUT } from "../../daemon/session/input_queue.ts";
import { MAX_SESSIONS, Registry } from "../../daemon/session/registry.ts";
import type { Session } from "../../daemon/session/session.ts";
import { MAX_HISTORY_LINES } from "../../state/config_schema.ts";
import { MAX_FILE_BYTES, readText } from "../../state/files.ts";
import { MAX_HOST_LENGTH } from "../../state/host.ts";
import { MAX_HOSTS } from "../../state/hosts_file.ts";
import { MAX_TAB_NAME, MAX_TABS } from "../../state/layout/layout.ts";
import { MAX_FORWARDS, MAX_SPLIT_DEPTH } from "../../state/layout/text.ts";
import { MAX_PANES, MAX_WEIGHT } from "../../state/layout/tree.ts";
import { MAX_UNDO_STEPS } from "../../state/layout/undo.ts";
import { newId } from "../../system/ids.ts";
import { MAX_LOG_BYTES } from "../../system/log.ts";
import { BYTES_PER_LINE, MAX_HISTORY_BYTES } from "../../term/history/history.ts";
import { MAX_IMAGES, MAX_PICTURES, MAX_STORE_BYTES } from "../../term/images/image_store.ts";
import { MAX_IMAGE_BYTES, MAX_IMAGE_PIXELS } from "../../term/images/picture.ts";
import { MAX_PARAMS, MAX_STRING_BYTES } from "../../term/parsing/parser.ts";
import { MAX_TITLE_LENGTH } from "../../term/parsing/status_reports.ts";
import { MAX_LINK_LENGTH } from "../../term/parsing/strings.ts";
import { MAX_ROW_LINK_LENGTH } from "../../term/screen/row.ts";
import { MAX_CLUSTER_LENGTH } from "../../term/screen/unicode.ts";
import { Terminal } from "../../term/terminal.ts";
import { MAX_REPLAY_BYTES } from "../../wall/panes/outbox.ts";
import { MAX_TYPE_AHEAD_BYTES } from "../../wall/panes/type_ahead.ts";
import { MAX_LINE_LENGTH, pasteInto } from "../../wall/widgets/line_edit.ts";
import { MAX_COPY_BYTES } from "../../wall/widgets/scrollback/selection.ts";
import { MAX_SHARES } from "../../web/grants.ts";
import { MAX_PAGES } from "../../web/hub.ts";
import { MAX_MESSAGE_LENGTH, MAX_UNSENT_BYTES } from "../../web/page_connection.ts";
import { MAX_CONVERSATIONS } from "../../wire/agent_tunnel.ts";
import { Attachment } from "../../wire/attachment.ts";
import { MAX_DEPTH, MAX_ENTRIES } from "../../wire/copying/copy.ts";
import { MAX_ANSWER_BYTES, MAX_BANNER_BYTES, MAX_FRAME_BYTES } from "../../wire/frames.ts";
import { MAX_PIPES } from "../../wire/pipes/pipes.ts";
import type { DaemonNote } from "../../wire/protocol.ts";
import { MAX_INCLUDE_DEPTH } from "../../wire/ssh/builtin/config_files.ts";
import { MAX_SCRIPT_OUTPUT } from "../../wire/ssh/lines.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";

const PAGE = new URL("../../docs/limits.md", import.meta.url).pathname;
const KB = 1024, MB = KB * KB;

/** The constant behind each row of the page. */
const STATED: Record<string, number> = {
  "Sessions in a daemon": MAX_SESSIONS,
  "Clients of a daemon": MAX_CLIENTS,
  "Attachments of a client": MAX_ATTACHMENTS,
  "Panes in a tab": MAX_PANES,
  "Tabs in a workspace": MAX_TABS,
  "A tab's name": MAX_TAB_NAME,
  "Forwards of a tab": MAX_FORWARDS,
  "An image": MAX_IMAGE_BYTES,
  "Pixels of an image": MAX_IMAGE_PIXELS,
  "Images of a session": MAX_IMAGES,
  "Bytes of a session's images": MAX_STORE_BYTES,
  "Placements of a session": MAX_PICTURES,
  "Shares of a hub": MAX_SHARES,
  "Events that a script has not read": MAX_UNREAD_EVENTS,
  "Copies and forwarded connections": MAX_PIPES,
  "Depth of a copied tree": MAX_DEPTH,
  "Entries of a copied tree": MAX_ENTRIES,
  "Keys typed into a dead link": MAX_REPLAY_BYTES,
  "Steps of undo": MAX_UNDO_STEPS,
  "Nesting of splits": MAX_SPLIT_DEPTH,
  "Weight of a pane": MAX_WEIGHT,
  "Hosts": MAX_HOSTS,
  "A host's line": MAX_HOST_LENGTH,
  "A state or config file": MAX_FILE_BYTES,
  "History of a session": MAX_HISTORY_LINES,
  "History, on average per line": BYTES_PER_LINE,
  "History of a session, in all": MAX_HISTORY_BYTES,
  "Links in one row": MAX_ROW_LINK_LENGTH,
  "Output that a script has not read": MAX_UNREAD_OUTPUT,
  "A line, for a search": MAX_SEARCHED_LINE_BYTES,
  "A copy": MAX_COPY_BYTES,
  "Input that a program has not read": MAX_QUEUED_INPUT,
  "Keys typed while a pane connects": MAX_TYPE_AHEAD_BYTES,
  "A search pattern": MAX_PATTERN_LENGTH,
  "Searches at once": MAX_WAITING_SEARCHES,
  "A line typed into a popup": MAX_LINE_LENGTH,
  "An answer of a daemon": MAX_ANSWER_BYTES,
  "Calls of an MCP server at once": MAX_CALLS,
  "Saved images of a session": MAX_SAVED_IMAGE_BYTES,
  "A frame": MAX_FRAME_BYTES,
  "A login's banner": MAX_BANNER_BYTES,
  "A backend's listing": MAX_SCRIPT_OUTPUT,
  "Nesting of ssh `Include`": MAX_INCLUDE_DEPTH,
  "Agent conversations of a client": MAX_CONVERSATIONS,
  "Agent conversations of a daemon": MAX_AGENT_RELAYS,
  "Unproved QUIC callers": MAX_STRANGERS,
  "Pages of a hub": MAX_PAGES,
  "A message from a page": MAX_MESSAGE_LENGTH,
  "Output that a page has not read": MAX_UNSENT_BYTES,
  "An OSC or DCS string": MAX_STRING_BYTES,
  "Parameters of a sequence": MAX_PARAMS,
  "A title or notification": MAX_TITLE_LENGTH,
  "A link": MAX_LINK_LENGTH,
  "One cell": MAX_CLUSTER_LENGTH,
  "The log": MAX_LOG_BYTES,
};

Deno.test("the page of limits states the numbers that the code has", () => {
  const rows = readText(PAGE).split("\n").map((row) => row.split(/ *\| */));
  for (const [what, value] of Object.entries(STATED)) {
    const [number, unit] = rows.find((row) => row[1] === what)![2].split(" ");
    equal(+number.replaceAll(",", "") * ({ KB, MB }[unit] ?? 1), value, what);
  }
});

Deno.test("a session past the limit is refused before anything is started", () => {
  const registry = new Registry("/absent"),
    launch = { path: "/absent", argv: [], env: {}, cwd: "/" };
  const create = () =>
    registry.create(
      { name: "more", uid: newId() },
      launch,
      new Terminal({ cols: 80, rows: 24 }),
      false,
    );
  for (let i = 0; i < MAX_SESSIONS; i++) registry.sessions.set(`s${i}`, {} as Session);
  throws(create, /the daemon is full: the limit is 512 sessions/);
});

Deno.test("a client past the limit is refused until one leaves, but can ask how the daemon is", async () => {
  await using desk = new Desk();
  await desk.mux("d", "start");
  const crowd = await Promise.all(Array.from({ length: MAX_CLIENTS }, () => desk.connect()));
  await desk.refuses(["a", "list"], 1, /the daemon is full: the limit is 256 clients/);
  match(await desk.mux("d", "status"), /is running/);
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
  // A later search may overtake the first, which has the lines to count.
  same(outcomes.sort(), [...Array(32).fill(""), "too many searches at once"]);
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
