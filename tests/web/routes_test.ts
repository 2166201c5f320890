import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  notEqual,
  ok,
  strictEqual as equal,
} from "node:assert";
import { readText } from "../../state/files.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { unpackRows } from "../../term/history/row_codec.ts";
import { CTRL } from "../../term/input/keys.ts";
import { WHEEL_DOWN } from "../../term/input/mouse.ts";
import { plainText } from "../../term/painting/dump.ts";
import { Mirror } from "../../term/sync/screen_sync.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { commandInput, type ViewerInput } from "../../wall/input/viewer_input.ts";
import { SCREEN_HEADER_BYTES } from "../../web/frames.ts";
import { MAX_PAGES } from "../../web/hub.ts";
import type { HubMessage, PageMessage } from "../../web/messages.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Desk } from "../support/desk.ts";
import { pngOf, showing } from "../support/images.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { PREFIX, saveWall, untilLive } from "../support/remote.ts";
import { Hub } from "../support/web.ts";

async function deskWith(...names: string[]) {
  const desk = new Desk();
  for (const name of names) await desk.create(name);
  saveWall(desk, names.map((name) => `${desk.local}#${name}`));
  return desk;
}

/** The first part of the answer to a request with exactly these headers. */
async function raw(hub: Hub, line: string, headers: Record<string, string>) {
  using connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(hub.url.port) });
  const fields = Object.entries({ host: hub.url.host, ...headers }).map((pair) => pair.join(": "));
  await connection.write(toBytes(`${line} HTTP/1.1\r\n${fields.join("\r\n")}\r\n\r\n`));
  const answer = new Uint8Array(8192);
  return toText(answer.subarray(0, await connection.read(answer) ?? 0));
}

/** A page of 80x24 that takes each scene, but no screen. */
async function connect(hub: Hub, token = hub.token) {
  const socket = new WebSocket(`ws://${hub.url.host}/socket?token=${token}`);
  const heard: string[] = [], messages: HubMessage[] = [], mirror = new Mirror();
  const say = (message: PageMessage) => socket.send(JSON.stringify(message));
  socket.binaryType = "arraybuffer";
  socket.onmessage = ({ data }) => {
    if (typeof data !== "string") {
      mirror.apply(new Uint8Array(data, SCREEN_HEADER_BYTES));
      return heard.push("screen");
    }
    const message = JSON.parse(data);
    messages.push(message);
    heard.push(message.kind);
    if (message.kind === "welcome") {
      say({ kind: "open", size: { cols: 80, rows: 24 }, isNarrow: false });
    }
    if (message.kind === "scene") say({ kind: "taken" });
  };
  const closed = new Promise<number>((resolve) => socket.onclose = ({ code }) => resolve(code));
  await until(() => heard.includes("scene") || socket.readyState > WebSocket.OPEN, "a scene");
  const input = (...inputs: ViewerInput[]) => say({ kind: "input", inputs });
  return { socket, heard, messages, mirror, closed, say, input };
}

Deno.test("/tiles lists the layout, follows edits, and never gives an id twice", async () => {
  await using desk = await deskWith("a", "b");
  await using hub = await Hub.start(desk, "--sock", desk.otherSocket);
  match(hub.stdout, /^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}\n/);
  ok(readText(desk.hostsPath).endsWith(`\n${desk.other}\n`));
  const first = await hub.shows("a:live b:live");
  same(first.map(({ id, label }) => [id, label]), [[1, "local#a"], [2, "local#b"]]);
  same((await desk.list()).map(({ cols, rows }) => [cols, rows]), [[80, 24], [80, 24]]);

  saveWall(desk, [`${desk.local}#b`, `${desk.local}#absent`]);
  same((await hub.shows("b:live absent:gone")).map(({ id }) => id), [2, 3]);
  saveWall(desk, [`${desk.local}#a`, `${desk.other}#c`]);
  same((await hub.shows("a:live c:unreachable")).map(({ id }) => id), [4, 5]);
});

Deno.test("+ saves a pane beside, which an open wall takes in, and only once a poll", async () => {
  await using desk = new Desk();
  const wall = await desk.wall(["a", "b"]);
  await using hub = await Hub.start(desk);
  await hub.shows("a:live b:live");
  const answers = await Promise.all([1, 2].map(() => hub.ask("POST", "/tiles/1")));
  same(answers.map(({ status, body }) => [status, body.session ?? body.error]).sort(), [
    [200, "0"],
    [409, "duplicate"],
  ]);
  await untilLive(wall, 3);
  wall.type(`${PREFIX}3${PREFIX}-`);
  await hub.shows("a:live 0:live b:live 1:live");
  await becomes(() => desk.saved(), ["a", "0", "b", "1"]);
  await until(
    async () => (await hub.ask("POST", "/tiles/1")).status === 200,
    "another + to be taken",
  );

  const expected = [
    ["POST /tiles/99", 404],
    ["POST /tiles/x", 404],
    ["GET /nothing", 404],
    ["POST /tiles", 405],
    ["PUT /tiles/1", 405],
    ["PUT /", 405],
    ["DELETE /tiles/1", 405],
    ["DELETE /tiles", 405],
  ] as const;
  for (const [request, status] of expected) {
    const [method, path] = request.split(" ");
    equal((await hub.ask(method, path)).status, status, request);
  }
});

Deno.test("+ on a full wall or a refused layout is 502, and makes no session", async () => {
  await using desk = await deskWith("a");
  saveWall(desk, Array.from({ length: 64 }, (_, i) => `${desk.local}#${i ? `s${i}` : "a"}`));
  await using hub = await Hub.start(desk);
  const failure = async (hub: Hub) => {
    const { status, body } = await hub.ask("POST", "/tiles/1");
    return `${status} ${body.error}`;
  };
  equal(await failure(hub), "502 WallFull");
  desk.write(desk.layoutPath, "mux-layout 1\npane nowhere#a\n");
  equal(await failure(hub), "502 BadLayout");

  await using late = await Hub.start(desk);
  same(await late.tiles(), []);
  equal(await failure(late), "502 BadLayout");
  equal(late.stderr.split("\n")[0], `mux web: layout ignored (${desk.layoutPath}): pane nowhere#a`);
  same(await desk.names(), ["a"]);
  equal(desk.layout(), "mux-layout 1\npane nowhere#a\n");
});

Deno.test("without the token, or from another origin or name, the hub gives nothing", async () => {
  await using desk = await deskWith("private");
  await using hub = await Hub.start(desk);
  const authorization = `Bearer ${hub.token}`, cookie = `mux-${hub.url.port}=`;
  const upgrade = {
    upgrade: "websocket",
    connection: "upgrade",
    "sec-websocket-version": "13",
    "sec-websocket-key": "AAAAAAAAAAAAAAAAAAAAAA==",
  };
  const refused: [Record<string, string>, number][] = [
    [{}, 401],
    [{ authorization: "Bearer " }, 401],
    [{ authorization: `${authorization}0` }, 401],
    [{ cookie: cookie + hub.token }, 401],
    [{ authorization, origin: "http://example.test" }, 403],
    [{ authorization, origin: "http://127.0.0.1:1" }, 403],
    [{ authorization, origin: "null" }, 403],
    [{ authorization, host: `example.test:${hub.url.port}` }, 403],
    [{ authorization, host: "127.0.0.1.example.test" }, 403],
    [{ authorization, host: `example.test@${hub.url.host}` }, 403],
  ];
  for (const [headers, status] of refused) {
    for (
      const line of ["GET /", "GET /page.js", "GET /tiles", "POST /tiles/1", "PUT /", "GET /socket"]
    ) {
      const answer = await raw(hub, line, { ...headers, ...line.endsWith("socket") && upgrade });
      match(answer, new RegExp(`^HTTP/1.1 ${status} `), `${line} ${JSON.stringify(headers)}`);
      doesNotMatch(answer, /private|set-cookie|mux/i);
    }
  }
  same(await desk.names(), ["private"]);

  const page = await raw(hub, `GET /?token=${hub.token}`, {});
  doesNotMatch(page, /set-cookie/i);
  match(page, /content-security-policy: default-src 'none'/i);
  doesNotMatch(page, /unsafe-/);
  const admitted = { authorization, origin: hub.url.origin, ...upgrade };
  match(await raw(hub, "GET /socket", admitted), /^HTTP\/1.1 101 /);
});

Deno.test("a malformed or oversized message closes that socket only", async () => {
  await using desk = await deskWith("a");
  await using hub = await Hub.start(desk);
  const steady = await connect(hub);
  const faults: [string | Uint8Array<ArrayBuffer>, number][] = [
    ["{", 4007],
    ["null", 4007],
    [new Uint8Array(4), 4007],
    ['{"kind":"reshape","size":{"cols":1e9,"rows":5},"isNarrow":false}', 4007],
    [JSON.stringify({ kind: "input", id: 1, text: "x".repeat(1_000_000) }), 4009],
  ];
  for (const [message, code] of faults) {
    const { socket, closed } = await connect(hub);
    socket.send(message);
    equal(await closed, code);
  }
  steady.input(
    { kind: "card", pane: 99 },
    commandInput("nothing"),
    commandInput("tab", { tab: 7 }),
  );
  steady.say({ kind: "ping" });
  await until(() => steady.heard.includes("pong"), "a pong");

  const crowd = [steady];
  while (crowd.length < MAX_PAGES) crowd.push(await connect(hub));
  same((await connect(hub)).heard, []);
  for (const { socket } of crowd) socket.close();
  await Promise.all(crowd.map(({ closed }) => closed));
});

Deno.test("a tab that gives no receipts is sent no more, and gets the newest screen later", async () => {
  await using desk = await deskWith("a");
  await using hub = await Hub.start(desk);
  await hub.shows("a:live");
  const tab = await connect(hub);
  await desk.mux("a", "run", "a", "--", "seq 30000 | tail -n 20000; echo done");
  tab.say({ kind: "ping" });
  await until(() => tab.heard.includes("pong"), "a pong");
  equal(tab.heard.filter((kind) => kind === "screen").length, 2);
  await until(() => {
    tab.say({ kind: "taken", id: 1 });
    return tab.mirror.lines.map(plainText).includes("30000");
  }, "the newest screen");
  tab.socket.close();
  await tab.closed;
});

Deno.test("two pages look back in one pane, each in a history of its own", async () => {
  await using desk = await deskWith("a");
  await using hub = await Hub.start(desk);
  await hub.shows("a:live");
  const pages = [await connect(hub), await connect(hub)], lengths = [];
  for (const { input, messages } of pages) {
    await desk.mux("a", "run", "a", "--", "seq 3000");
    input({ kind: "scrolled", pane: 1, top: 0 });
    const history = () => messages.findLast((message) => message.kind === "scene")!.histories[1];
    await until(() => history() !== undefined, "the history");
    lengths.push(history().length);
  }
  same(lengths, [3002, 6003]);
  for (const { say, heard, messages, socket, closed } of pages) {
    say({ kind: "rows", pane: 1, page: 1 });
    await until(() => heard.includes("rows"), "the rows");
    const { packed } = messages.find((message) => message.kind === "rows")!;
    equal(plainText(unpackRows(Uint8Array.fromBase64(packed), 80, 1)[0]), "128");
    socket.close();
    await closed;
  }
});

Deno.test("a read-only hub passes on no key, wheel, size, Enter or +", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("a");
  await probe.print("\x1b[?1000h");
  saveWall(desk, [`${desk.local}#a`, `${desk.local}#absent`]);
  await using hub = await Hub.start(desk, "--read-only");
  await hub.shows("a:live absent:gone");
  const tab = await connect(hub);
  const wheel = { action: "press", button: WHEEL_DOWN, mods: 0, x: 1, y: 1 } as const;
  tab.input({ kind: "key", key: { name: "x", mods: 0 } }, { kind: "mouse", mouse: wheel });
  tab.input({ kind: "paste", text: "pasted", first: true, last: true }, { kind: "card", pane: 2 });
  tab.input(commandInput("split_beside"));
  await until(() => JSON.stringify(tab.messages).includes("this wall is read-only"), "the refusal");
  equal((await hub.ask("POST", "/tiles/1")).status, 403);
  await desk.mux("a", "send", "a", "only this");
  await probe.receives("only this");
  same((await desk.list()).map(({ name, cols }) => [name, cols]), [["a", 80]]);
  tab.socket.close();
  await tab.closed;
});

testWith(
  ["openssl"],
  "another address needs TLS, and then the certificate's names work",
  async () => {
    await using desk = await deskWith("a");
    await desk.refuses(["web", "--listen", "0.0.0.0"], 2, /needs TLS/);
    await desk.refuses(["web", "--tls-cert", "cert"], 2, /go together/);
    await desk.refuses(["web", "--port", "http"], 2, /--port takes a number/);
    await desk.refuses(["web", "--tls-cert=.profile", "--tls-key=.profile"], 1, /must be PEM/);
    const made = await desk.run(
      ("req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=wall -addext " +
        "subjectAltName=DNS:wall.test,DNS:localhost -addext basicConstraints=CA:FALSE").split(" "),
      { program: "openssl" },
    );
    equal(made.code, 0, made.stderr);
    await using hub = await Hub.start(desk, "--tls-cert", "cert", "--tls-key", "key");
    equal(hub.url.origin, `https://wall.test:${hub.url.port}`);
    await desk.refuses(["web", "--port", hub.url.port], 1, /choose another --port/);
    const statusFor = async (name: string) => {
      const plain = await Deno.connect({ hostname: "127.0.0.1", port: Number(hub.url.port) });
      const caCerts = [readText(`${desk.home}/cert`)];
      using connection = await Deno.startTls(plain, { hostname: "wall.test", caCerts });
      await connection.write(toBytes(`GET /${hub.url.search} HTTP/1.1\r\nhost: ${name}\r\n\r\n`));
      const answer = new Uint8Array(4096);
      await connection.read(answer);
      return toText(answer);
    };
    match(await statusFor(hub.url.host), /^HTTP\/1.1 200 /);
    ok((await statusFor("other.test")).startsWith("HTTP/1.1 403 "));
  },
);

async function share(desk: Desk, ...args: string[]) {
  return new URL(await desk.mux("web", "--share", ...args)).searchParams.get("token")!;
}

function statusFor(hub: Hub, token: string) {
  return hub.ask("GET", "/tiles", token).then(({ status }) => status);
}

Deno.test("a guest cannot run a command, type, resize, or learn of another tab or host", async () => {
  await using desk = new Desk();
  const probe = await desk.probe("shown"), hidden = await desk.probe("hushone");
  desk.write(desk.hostsPath, `${desk.local}\n--sock ${desk.home}/hushtwo\n`);
  desk.write(
    desk.layoutPath,
    `mux-layout 2\ntab hushtab\n  beside\n    pane local#hushone\n    pane --sock ${desk.home}/hushtwo#x\ntab demo\n  pane local#shown\n`,
  );
  await using hub = await Hub.start(desk);
  await desk.untilBound();
  const layout = desk.layout(),
    token = await share(desk, "demo"),
    guest = await connect(hub, token);
  await hidden.print(`\x1b]9;hush now\x07${showing("f=100", pngOf(2, 2))}`);
  const keys = (text: string) =>
    [...text].map((name): ViewerInput => ({ kind: "key", key: { name, mods: 0 } }));
  guest.input(
    ...Object.keys(COMMANDS).map((name) => commandInput(name)),
    commandInput("tab", { tab: "hushtab" }),
    commandInput("zoom", { pane: "local#hushone" }),
    { kind: "key", key: { name: "\\", mods: CTRL } },
    ...keys("nls"),
    { kind: "reply", key: { name: "x", mods: 0 } },
    { kind: "paste", text: "x", first: true, last: true },
    { kind: "scrolled", pane: 1, top: 0 },
  );
  guest.say({ kind: "reshape", size: { cols: 50, rows: 10 }, isNarrow: true });
  guest.say({ kind: "rows", pane: 1, page: 0 });
  await until(async () => (await hub.tiles())[0].mark !== undefined, "the other tab's mark");
  await probe.print("\x1b]2;last\x07");
  await until(
    () => JSON.stringify(guest.messages.at(-1)).includes("last"),
    "a scene after all that",
  );

  const { body } = await hub.ask("GET", "/tiles", token);
  same(body.map(({ session }: { session: string }) => session), ["shown"]);
  doesNotMatch(JSON.stringify([guest.messages, body]), /hush/);
  equal((await hub.ask("POST", "/tiles/3", token)).status, 403);
  const connection = await desk.connect(),
    watcher = new Attachment(connection, { name: "hushone", output: "screen" });
  await until(() => watcher.mirror.lines[0]?.hasPicture, "the other tab's picture");
  const path = `/tiles/1/pictures/${watcher.mirror.lines[0].pictureAt(0)}/place`;
  connection.close();
  same([(await hub.ask("GET", path)).body.image.width, (await hub.ask("GET", path, token)).body], [
    2,
    null,
  ]);
  same([probe.input(), desk.layout(), (await desk.session("shown")).cols], ["", layout, 80]);
  guest.socket.close();
});

Deno.test("a share ends with its time, with its tab, and when it is revoked", async () => {
  await using desk = await deskWith("a");
  await desk.refuses(["web", "--share", "main"], 1, /no hub is running/);
  await using hub = await Hub.start(desk);
  await desk.refuses(["web", "--share", "nope"], 1, /no tab named nope/);
  equal(await (await connect(hub, await share(desk, "main", "--expires", "2"))).closed, 4001);

  await desk.mux("w", "new-tab", "brief");
  const brief = await share(desk, "brief"),
    layout = desk.layout(),
    guest = await connect(hub, brief);
  saveWall(desk, [`${desk.local}#a`]);
  equal(await guest.closed, 4001);
  doesNotMatch(JSON.stringify(guest.messages), /"main"/);
  desk.write(desk.layoutPath, layout);
  equal(await statusFor(hub, brief), 401);

  const token = await share(desk, "main"), owner = await connect(hub);
  const fresh = new URL(await desk.mux("web", "--revoke")).searchParams.get("token")!;
  equal(await owner.closed, 4001);
  same(await Promise.all([token, hub.token, fresh].map((one) => statusFor(hub, one))), [
    401,
    401,
    200,
  ]);
});

Deno.test("a remembered address outlasts restarts until it is revoked, and never passes from watching to typing", async () => {
  await using desk = await deskWith("a");
  const addressOf = async (...args: string[]) => {
    await using hub = await Hub.start(desk, ...args);
    return hub.url;
  };
  const first = await addressOf("--remember");
  equal((await addressOf("--remember")).href, first.href);
  equal(Deno.statSync(`${desk.env.XDG_STATE_HOME}/mux/web/address`).mode! & 0o777, 0o600);
  notEqual((await addressOf()).search, first.search);
  notEqual((await addressOf("--remember", "--read-only")).search, first.search);
  await desk.mux("web", "--revoke");
  notEqual((await addressOf("--remember")).search, first.search);
});

Deno.test("a guest stays in its tab when the pane that it is on moves to another", async () => {
  await using desk = new Desk();
  for (const name of ["moved", "stays", "hush"]) await desk.create(name);
  const save = (first: string[], second: string[]) =>
    desk.write(
      desk.layoutPath,
      `mux-layout 2\n${
        [first, second].map((names, i) =>
          `tab t${i}\n  beside\n${names.map((name) => `    pane local#${name}\n`).join("")}`
        ).join("")
      }`,
    );
  desk.write(desk.hostsPath, `${desk.local}\n`);
  save(["moved", "stays"], ["hush"]);
  await using hub = await Hub.start(desk);
  await hub.shows("moved:live stays:live hush:live");
  const guest = await connect(hub, await share(desk, "t0"));
  const scene = () => guest.messages.findLast((message) => message.kind === "scene")!;
  save(["stays"], ["hush", "moved"]);
  await until(
    () => scene().scene.panes.map(({ session }) => session).join() === "stays",
    "the move",
  );
  guest.input({ kind: "scrolled", pane: 3, top: 0 }, { kind: "scrolled", pane: 2, top: 0 });
  await until(() => 2 in scene().histories, "its own history");
  for (const pane of [3, 2]) guest.say({ kind: "rows", pane, page: 0 });
  await until(() => guest.heard.includes("rows"), "rows");
  same(guest.messages.flatMap((message) => message.kind === "rows" ? message.pane : []), [2]);
  guest.socket.close();
});
