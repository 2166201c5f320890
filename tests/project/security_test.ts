import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  rejects,
  strictEqual as equal,
} from "node:assert";
import { existsSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { parseCode } from "../../state/pairing.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { AskpassServer } from "../../wire/askpass/server.ts";
import { Binary, DAEMON_NOTES, encodeBody } from "../../wire/protocol.ts";
import { ALPN } from "../../wire/transports/quic.ts";
import { Desk } from "../support/desk.ts";
import { MUX, until } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { everyCopyOf } from "../support/programs.ts";
import { script, stateFile, untilLive } from "../support/remote.ts";

const NOBODY = 65534;

function testAsRoot(name: string, fn: () => Promise<void>) {
  const ignore = Deno.uid() !== 0 || everyCopyOf("perl").length === 0;
  Deno.test({
    name: ignore ? `${name} (needs root and perl, for another user)` : name,
    ignore,
    fn,
  });
}

/** What becomes of another user's attempt to connect to `path`, or to read it. */
async function strangerTries(path: string) {
  const attempt = Deno.statSync(path).isSocket
    ? "IO::Socket::UNIX->new(Peer => $ARGV[0])"
    : "open(my $file, '<', $ARGV[0])";
  const { stdout } = await new Deno.Command("perl", {
    args: ["-MIO::Socket::UNIX", "-e", `print((${attempt}) ? "reached" : $!)`, path],
    env: { LC_ALL: "C" },
    cwd: "/",
    uid: NOBODY,
    gid: NOBODY,
  }).output();
  return toText(stdout);
}

async function listenForQuic(desk: Desk) {
  return Number(/:(\d+);/.exec(await desk.mux("d", "start", "--quic", "127.0.0.1:0"))![1]);
}

testAsRoot(
  "another user reaches no socket and reads no file, even through open folders",
  async () => {
    await using desk = new Desk();
    const start = "umask 0; mux d start --quic 127.0.0.1:0 && mux hosts add far";
    equal((await desk.run(["-c", start], { program: "/bin/sh" })).code, 0);
    const state = `${desk.env.XDG_STATE_HOME}/mux`;
    for (const folder of [desk.home, desk.env.XDG_STATE_HOME, state, `${state}/quic`]) {
      Deno.chmodSync(folder, 0o755);
    }
    const sockets = [desk.socket, `${desk.socket}.agent`];
    const files = ["hosts", "daemon.log", "quic/identity"].map((name) => `${state}/${name}`);
    const paths = [...sockets, `${desk.socket}.lock`, ...files];
    for (const path of paths) equal(await strangerTries(path), "Permission denied", path);

    for (const path of sockets) Deno.removeSync(path);
    await until(() => sockets.every((path) => existsSync(path)), "the sockets to be bound again");
    for (const path of sockets) equal(await strangerTries(path), "Permission denied", path);
    Deno.chmodSync(desk.socket, 0o666);
    equal(await strangerTries(desk.socket), "reached");
  },
);

testAsRoot("another user cannot put a question to the wall", async () => {
  const askpass = new AskpassServer(() => Promise.resolve("secret"), () => {});
  try {
    Deno.chmodSync(askpass.path, 0o777);
    equal(await strangerTries(askpass.path), "Permission denied");
  } finally {
    askpass.close();
  }
});

testAsRoot("a client says nothing to a socket that another user owns", async () => {
  await using desk = new Desk();
  using planted = new MockDaemon(`${desk.home}/planted`);
  Deno.chownSync(planted.path, NOBODY, NOBODY);
  await desk.refuses(["a", "new", "a", "--host", `--sock ${planted.path}`], 1, /another user/);
  same(planted.attachments, []);
});

Deno.test("a socket is refused in a folder where anyone could replace it", async () => {
  await using desk = new Desk();
  const folder = `${desk.home}/open`;
  Deno.mkdirSync(folder);
  Deno.chmodSync(folder, 0o777);
  desk.env.MUX_SOCK = `${folder}/mux.sock`;
  await desk.refuses(["d", "start"], 1, /anyone can replace what is in/);
  same([...Deno.readDirSync(folder)], []);
});

testAsRoot(
  "a daemon puts nothing in a folder that another user has made in place of its own",
  async () => {
    await using desk = new Desk();
    const folder = `${desk.home}/run`, socket = desk.env.MUX_SOCK = `${folder}/mux.sock`;
    await desk.create("a", ["cat"], socket);
    const connection = await desk.connect(socket);
    Deno.mkdirSync(`${folder}.theirs`);
    Deno.chownSync(`${folder}.theirs`, NOBODY, NOBODY);
    Deno.renameSync(folder, `${folder}.old`);
    Deno.renameSync(`${folder}.theirs`, folder);
    await until(() => stateFile(desk, "daemon.log").includes("another user"), "the daemon to look");
    await rejects(connection.request("upgrade", { executable: MUX }), /another user/);
    same([...Deno.readDirSync(folder)], []);
    Deno.removeSync(folder);
    await until(() => existsSync(socket), "the socket to return");
    connection.close();
  },
);

Deno.test({
  name: "the hand-over has no name, is its owner's alone, and is closed once read (needs /proc)",
  ignore: Deno.build.os !== "linux",
  async fn() {
    await using desk = new Desk();
    await desk.run(["-c", "umask 0; mux a new a"], { program: "/bin/sh" });
    const seen = `${desk.home}/seen`;
    const between = script(desk, `stat -L -c '%a %h' /dev/stdin > ${seen}; exec "$@"`);
    const wrapper = script(desk, `${MUX} "$@" | sed 's|"argv": *\\[|&"${between}",|'`);
    await desk.mux("d", "upgrade", wrapper);
    equal(readText(seen), "600 0\n");
    equal(Deno.readLinkSync(`/proc/${await desk.daemonPid()}/fd/0`), "/dev/null");
  },
});

Deno.test("a daemon reaches the agent of a wall only under -A", async () => {
  await using desk = new Desk();
  using far = new MockDaemon(`${desk.home}/far`);
  const env = { SSH_AUTH_SOCK: `${desk.home}/agent` }, asked: string[] = [];
  using agent = Deno.listen({ transport: "unix", path: env.SSH_AUTH_SOCK });
  const heard = agent.accept().then(async (stream) => {
    for await (const bytes of stream.readable) return asked.push(toText(bytes));
  });
  for (const flags of [[], ["-A"]]) {
    const via = ["--via", `env MUX_SOCK=${far.path} mux d proxy`, "-s", "main"];
    const count = far.attachments.length, wall = desk.open([...flags, ...via], { env });
    await until(() => far.attachments.length > count, "the wall to attach");
    far.send(Binary.agent, toBytes(`with [${flags}]`));
    far.send(DAEMON_NOTES.notice.type, encodeBody({ text: "delivered" }));
    await wall.waitFor("[delivered]");
  }
  await heard;
  same(asked, ["with [-A]"]);
});

Deno.test("a remote session gets none of the wall's variables, and no session gets its askpass", async () => {
  await using desk = new Desk();
  const dump = "env > $HOME/seen~; mv $HOME/seen~ $HOME/seen-$MUX_SESSION";
  const seenBy = async (name: string) => {
    await until(() => existsSync(`${desk.home}/seen-${name}`), "the variables");
    return readText(`${desk.home}/seen-${name}`);
  };
  const via = ["--via", "env -u PRIVATE mux d proxy", "-s", "far"];
  const wall = desk.open(via, { env: { PRIVATE: "1" } });
  await untilLive(wall, 1);
  wall.type(`${dump}\r`);
  doesNotMatch(await seenBy("far"), /PRIVATE|ASKPASS/);
  const env = { PRIVATE: "1", MUX_ASKPASS_SOCK: `${desk.home}/ask`, SSH_ASKPASS: MUX };
  await desk.run(["a", "new", "near", "--", "sh", "-c", dump], { env });
  match(await seenBy("near"), /^PRIVATE=1$/m);
  doesNotMatch(await seenBy("near"), /ASKPASS/);
});

Deno.test("QUIC callers with no secret hear nothing, and only so many are held", async () => {
  await using desk = new Desk();
  const port = await listenForQuic(desk);
  const { certificateHash } = parseCode((await desk.mux("d", "pair")).trim());
  const options = {
    hostname: "127.0.0.1",
    port,
    serverName: "mux",
    alpnProtocols: [ALPN],
    serverCertificateHashes: [{ algorithm: "sha-256", value: certificateHash }],
  };
  const calls = await Promise.allSettled(
    Array.from({ length: 70 }, () => Deno.connectQuic<false>(options)),
  );
  const held = calls.flatMap((call) => call.status === "fulfilled" ? [call.value] : []);
  equal(held.length, 64);
  const { readable, writable } = await held[0].createBidirectionalStream();
  await writable.getWriter().write(new Uint8Array(64));
  ok(!(await readable.getReader().read().catch(() => undefined))?.value);
  for (const connection of held) connection.close({ closeCode: 0, reason: "" });
});
