import { deepStrictEqual as same, doesNotMatch, match, strictEqual as equal } from "node:assert";
import { eventPrinter, MAX_UNREAD_EVENTS } from "../../cli/automation/events.ts";
import { readText } from "../../state/files.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes, focusedOn, shows } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { QUESTIONS, QUIET_JOBS, type Sample } from "../support/prompts.ts";
import { ESCAPE, PREFIX, saveWall, script, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

function bashDesk(...hosts: string[]): Desk {
  const box = new Desk(...hosts);
  box.env.SHELL = everyCopyOf("bash")[0];
  return box;
}

async function stateOf(box: Desk, name: string): Promise<string> {
  const { state, message } = await box.session(name);
  return `${state} ${message}`.trim();
}

const reporting = (state: string, message = "") =>
  `\x1b]7501;state=${state}:msg=${btoa(message)}\x1b\\`;
const NEEDED = [...new Set([...QUESTIONS, ...QUIET_JOBS].map(([program]) => program))];

testWith(
  NEEDED,
  "real questions are found, and editors, pagers, interpreters and quiet jobs are left alone",
  async () => {
    await using box = bashDesk();
    await box.mux("d", "start");
    const connection = await box.connect();
    const start = async (samples: Sample[], stem: string) => {
      for (const [i, [, line, shown]] of samples.entries()) {
        const cwd = `${box.home}/${stem}${i}`;
        Deno.mkdirSync(cwd);
        const create = {
          size: { cols: 120, rows: 24 },
          env: box.env,
          cwd,
          typed: `clear; ${line}`,
        };
        const { mirror } = new Attachment(connection, { name: stem + i, create, output: "screen" });
        await until(() => {
          const text = mirror.lines.map((row) => row.text()).join("\n");
          return shown.test(text) && !text.includes("clear;");
        }, line);
      }
    };
    const blocked = async (samples: Sample[], stem: string) => {
      const states = new Map((await box.list()).map(({ name, state }) => [name, state]));
      return samples.filter((_, i) => states.get(stem + i) === "blocked").map(([, line]) => line);
    };
    // These come first, so they have been quiet for long enough once the others are found.
    await start(QUIET_JOBS, "quiet");
    await start(QUESTIONS, "asks");
    await becomes(() => blocked(QUESTIONS, "asks"), QUESTIONS.map(([, line]) => line));
    same(await blocked(QUIET_JOBS, "quiet"), []);
    connection.close();
  },
);

Deno.test("a program that asks is answered, and its report lasts through an upgrade", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  await probe.print("\x1b]7501;?\x1b\\\x1b[5n");
  await probe.receives(
    "\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth\x1b\\\x1b[0n",
  );
  await probe.print(reporting("blocked", "run \x1b[2Jrm?"));
  equal(await box.mux("a", "wait", "a", "--state", "done,blocked"), "a\n");
  await box.mux("d", "upgrade");
  const [{ state, message }] = JSON.parse(await box.mux("a", "list", "--json"));
  equal(state, "blocked");
  match(message, /^run .?\[2Jrm\?$/);
  doesNotMatch(message, /\x1b/);
  await probe.print("\x1b]7501;state=clear\x07\x1b]2;✳ resting\x07");
  await becomes(() => stateOf(box, "a"), "idle resting");
});

testWith(
  ["bash"],
  "a hook marks its own session, and its resume command is typed after a restart",
  async () => {
    await using box = bashDesk();
    const { hooks } = JSON.parse(await box.mux("a", "hooks", "claude"));
    const agent = script(
      box,
      `echo '{"session_id":"ab-12","tool_name":"Bash"}' | ${
        hooks.PermissionRequest[0].hooks[0].command
      }; exec cat`,
    );
    await box.mux("a", "new", "a");
    await box.mux("a", "send", "a", agent, "--key", "Enter");
    await becomes(() => stateOf(box, "a"), "blocked wants to use Bash");
    await box.mux("a", "send", "a", "1");
    await becomes(() => stateOf(box, "a"), "working");
    await box.mux("d", "stop", "--force");
    await box.mux("a", "restore", "a");
    await box.mux("a", "wait", "a", "--text", "claude --resume ab-12$");
    equal((await box.run(["a", "mark", "--state", "done", "--hook", "claude"])).code, 0);
    await box.refuses(["a", "mark", "a", "--state", "blokced"], 2, /did you mean `blocked`/);
  },
);

testWith(
  ["sshd"],
  "the inbox answers a session that is off the wall on another host, which is announced once",
  async () => {
    await using far = await Sshd.start();
    await using box = new Desk(far.clientConfig({}, "far"));
    box.write(
      box.configPath,
      `on_attention = 'echo "$MUX_EVENT_HOST $MUX_EVENT_SESSION $MUX_EVENT_STATE $MUX_EVENT_MESSAGE" >>~/calls'`,
    );
    await far.mux("a", "new", "r");
    const probe = await box.probe("a");
    saveWall(box, [`${box.local}#a`], [box.local, "far"]);
    const wall = box.open([], { env: { TERM: "foot" } }),
      notifications = () => wall.written().match(/(?<=\]777;notify;)[^\x07]*/g);
    await untilLive(wall, 1);
    wall.type(`${PREFIX}f`);
    await wall.waitFor("far#r");
    wall.type(ESCAPE);
    await probe.print(reporting("blocked", "looked at"));
    await shows(wall, "a", "[blocked] looked at");
    await far.mux(
      "a",
      "send",
      "r",
      `sh -c 'printf "Go on, \\$(id)? [y/N] "; read x; echo got-$x'`,
      "--key",
      "Enter",
    );
    await wall.waitFor("1 waiting!");
    await becomes(notifications, ["far#r blocked;Go on, $(id)? [y/N]"]);
    await becomes(() => readText(`${box.home}/calls`), "far r blocked Go on, $(id)? [y/N]\n");
    wall.type(`${PREFIX}i`);
    await wall.waitFor(/local#a.*looked at.*\n.*far#r/);
    wall.type("\x1b[Byes\r");
    await wall.waitFor(/answered[^]*got-yes/);
    wall.type("echo stray");
    await wall.waitFor("no longer asking");
    doesNotMatch(await far.mux("a", "capture", "r"), /stray/);
    wall.type(ESCAPE);
    await far.mux("a", "mark", "r", "--state", "error");
    await wall.waitFor("1 waiting ");
    wall.type(`${PREFIX}a`);
    await focusedOn(wall, "r");
    await becomes(async () =>
      JSON.parse(await box.mux("a", "list", "--all", "--json")).map((
        { host, state }: Record<string, string>,
      ) => `${host} ${state}`), ["local blocked", "far idle"]);
    equal(probe.input(), "");
  },
);

Deno.test("a burst of notifications is one, and a terminal with none gets a bell", async () => {
  await using box = new Desk();
  const probes = [await box.probe("b"), await box.probe("c")];
  const wall = await box.wall(["a"], { env: { TERM: "xterm-kitty" } }),
    plain = await box.wall(["a"]);
  let bells = 0;
  plain.terminal.onBell(() => bells++);
  await Promise.all([
    probes[0].print("\x1b]99;i=1:d=0;Built\x1b\\\x1b]99;i=1:p=body;at last\x1b\\"),
    probes[1].print(reporting("done")),
  ]);
  await until(
    () => wall.written().includes("2 sessions want you") && bells === 1,
    "the notifications",
  );
  same((await box.session("b")).mark, { kind: "notify", text: "Built: at last" });
});

Deno.test("events tell of a session's life, and of its host's", async () => {
  await using box = new Desk();
  await box.create("first");
  const stream = box.open(["a", "events"]),
    heard = () => stream.written().split("\n").slice(0, -1).map((line) => JSON.parse(line));
  const probe = await box.probe("p");
  await until(
    async () => (await probe.print("\x07"), heard().some(({ event }) => event === "bell")),
    "the stream",
  );
  await box.create("a", [
    "sh",
    "-c",
    `read x; printf '\\033]9;hi\\007${
      reporting("error", "no").replace("\x1b\\", "\x07")
    }'; read x; exit 3`,
  ]);
  await box.mux("a", "send", "a", "--key", "Enter");
  await box.mux("a", "rename", "a", "b");
  await box.mux("a", "send", "b", "--key", "Enter");
  await until(() => heard().some(({ event }) => event === "exited"), "the exit");
  await box.mux("d", "stop", "--force");
  await box.mux("d", "start");
  await becomes(
    () =>
      heard().filter(({ session }) => session !== "p").map(({ event, session, state }) =>
        [event, session, state].join(" ").trim()
      ),
    [
      "created a",
      "state a working",
      "notify a",
      "state a error",
      "renamed b",
      "exited b error",
      "lost",
      "back",
    ],
  );
});

testWith(["sshd"], "each runs everywhere at once, and prints equal results once", async () => {
  await using far = await Sshd.start();
  await using box = new Desk(far.clientConfig({}, "far"));
  await box.create("a");
  const { code, stdout } = await box.run([
    "a",
    "each",
    "local#a",
    "far",
    "local",
    "nowhere",
    "--",
    "printf '\\033[1mhi\\033[m\\n'",
  ]);
  match(stdout, /^== local#a, far, local\nhi\n== nowhere \(.+\)\n$/);
  equal(code, 1);
  saveWall(box, [`${box.local}#a`]);
  same(JSON.parse(await box.mux("a", "each", "--tab", "main", "--json", "--", "echo", "a  b")), [{
    host: "local",
    session: "a",
    status: 0,
    output: "a  b\n",
  }]);
  same(await box.names(), ["a"]);
});

Deno.test("tail and run --plain give lines with no sequences, and --new ignores the screen", async () => {
  await using box = new Desk();
  await box.create("a");
  equal(
    await box.mux("a", "run", "a", "--plain", "--", "printf '10%%\\r\\033[31m99%%\\033[m\\nend'"),
    "99%\nend",
  );
  await box.refuses(
    ["a", "wait", "a", "--text", "99%", "--new", "--timeout", "0.3"],
    124,
    /timed out/,
  );
  await box.untilAttached(0);
  const probe = await box.probe("p"), following = box.run(["a", "tail", "p"]);
  await box.untilAttached(1);
  await probe.print("\x1b[1mone\x1b[m\r\ntwo");
  await box.mux("a", "wait", "p", "--text", "two");
  await box.mux("a", "end", "p");
  equal((await following).stdout, "one\ntwo\n");
});

testWith(["tmux"], "send and capture reach a backend pane that the wall holds", async () => {
  await using box = new Desk();
  box.env.TMUX_TMPDIR = box.home;
  const wall = box.open(["-s", "work", "--backend", "tmux", "--on-connect", "create"]);
  try {
    await untilLive(wall, 1);
    await until(
      async () =>
        (await box.run(["a", "send", "work", "echo sum-$((6*7))", "--key", "Enter"])).code === 0,
      "the wall's door",
    );
    await until(
      async () => (await box.mux("a", "capture", "local#tmux:work")).includes("sum-42"),
      "the sum",
    );
  } finally {
    await box.run(["kill-server"], { program: "tmux" });
  }
});

Deno.test("a question stands through a resize, and a launched job tells of its success", async () => {
  await using box = new Desk();
  box.write(
    box.configPath,
    `on_attention = 'echo "$MUX_EVENT_SESSION $MUX_EVENT_STATE" >>~/calls'`,
  );
  await box.create("a");
  await box.create("asks", ["sh", "-c", "printf 'Delete them all? [y/N] '; read x"]);
  await becomes(async () => (await box.session("asks")).state, "blocked");
  const { since } = await box.session("asks"), wall = await box.wall(["a", "asks"]);
  wall.resize({ cols: 41, rows: 20 });
  await box.sized("asks", "20x18");
  await box.create("job", ["sleep", "3.2"]);
  await becomes(() => readText(`${box.home}/calls`), "asks blocked\njob done\n");
  equal((await box.session("asks")).since, since);
  await box.refuses(
    ["a", "wait", "asks", "typo", "--state", "blocked"],
    1,
    /no session named typo/,
  );
});

Deno.test("Delete in the inbox goes down the list, which keeps its order", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"]);
  for (const name of ["n1", "n2", "n3", "n4"]) {
    await box.create(name);
    await box.mux("a", "mark", name, "--state", "done");
  }
  wall.type(`${PREFIX}i`);
  for (const left of ["1234", "234", "34"]) {
    await becomes(() => wall.text().match(/(?<=local#n)\d/g)?.join(""), left);
    wall.type("\x1b[3~");
  }
});

Deno.test("a job that is answered in the inbox, and finishes there, waits no longer", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"]), probe = await box.probe("asker");
  await probe.print(reporting("blocked", "go on?"));
  wall.type(`${PREFIX}i`);
  await wall.waitFor(/local#asker.*go on/);
  await becomes(async () => (await box.gauges()).attachments, 2);
  wall.type("y\r");
  await probe.receives("y\r");
  await probe.print(reporting("done", "went on"));
  await becomes(async () => (await box.session("asker")).state, "idle");
});

Deno.test("a session that has gone with its daemon waits no longer", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a", "b"]);
  await box.mux("a", "mark", "b", "--state", "done");
  await wall.waitFor("1 waiting");
  await box.mux("d", "stop", "--force");
  await box.mux("d", "start");
  await wall.waitFor((text) => /#b \[gone\]/.test(text) && !/waiting|\[done\]/.test(text));
});

Deno.test("a reader of events that stalls is told how many it missed", async () => {
  const lines: string[] = [], stall = Promise.withResolvers<void>();
  const print = eventPrinter((text) => (lines.push(text), stall.promise));
  for (let i = 0; i < MAX_UNREAD_EVENTS + 7; i++) print({ event: "bell" });
  stall.resolve();
  await becomes(() => lines.slice(MAX_UNREAD_EVENTS).map((line) => JSON.parse(line).count), [7]);
});
