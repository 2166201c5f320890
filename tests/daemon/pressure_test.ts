/** No program, client or request harms another session. Every daemon here has a cap on its memory. */

import { deepStrictEqual as same, match, ok, rejects, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { delay } from "../../system/clock.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { plainText } from "../../term/painting/dump.ts";
import { DEFAULT_SIZE, MAX_SIZE } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes, shows } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { stateFile } from "../support/remote.ts";
import { Tenant } from "../support/tenant.ts";

const CAP_MB = 1500;

async function cappedDesk(config = "history = 1000000\n"): Promise<Desk> {
  const desk = new Desk();
  desk.write(desk.configPath, config);
  const args = ["-c", `ulimit -d ${CAP_MB * 1024}; exec mux d start`];
  equal((await desk.run(args, { program: "/bin/sh" })).code, 0);
  return desk;
}

/** Creates a session that runs `line` and stays, and waits until it has printed all. */
async function filled(desk: Desk, name: string, line: string): Promise<void> {
  await desk.create(name, ["sh", "-c", `${line}; echo; echo FILLED; exec cat`]);
  await until(async () => (await desk.mux("a", "capture", name)).includes("FILLED"), "the output");
}

function peakMegabytes(pid: number): number {
  return Number(/^VmHWM:\s+(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/status`))![1]) / 1024;
}

const wide = (count: number, width = 300): string => `seq -f %0${width}.0f ${count}`;

testWith(
  ["prlimit", "/proc"],
  "at the limit of processes, a search is refused and every session lives",
  async () => {
    await using user = await Tenant.start(100);
    await user.mux("a", "new", "calm", "--", "cat");
    const daemon = JSON.parse((await user.mux("d", "status", "--json")).stdout).pid;
    const connection = await user.connect();
    const calm = new Attachment(connection, { name: "calm", output: "screen" });
    await user.exhaust(connection);
    // Longer than the runtime keeps a thread that has nothing to do.
    for (const start = performance.now(); performance.now() - start < 11_000; await delay(100)) {
      calm.type(toBytes("x\x7f"));
    }
    await rejects(
      connection.request("grep", { attachment: calm.channel, pattern: "x", from: 0 }),
      /search failed/,
    );
    await rejects(
      new Attachment(connection, { name: "more", create: { size: DEFAULT_SIZE }, output: "none" })
        .ready,
    );
    await delay(1500);
    calm.type(toBytes("alive"));
    await becomes(() => plainText(calm.mirror.lines[0]), "alive");
    equal(connection.hello.pid, daemon);
    match(user.log(), /a search failed[^]*session more was refused/);
    connection.close();
  },
);

for (const shell of ["bash", "zsh", "fish"]) {
  Deno.test(`under ${shell} a hang-up keeps the pane, and exit or Ctrl-D removes it`, async () => {
    await using desk = new Desk();
    desk.write(`${desk.home}/.zshrc`, "");
    desk.env.SHELL = shell;
    const wall = await desk.wall(["hung", "left", "closed", "other"]);
    for (const name of ["hung", "left", "closed"]) await desk.mux("a", "run", name, "--", "true");
    await desk.mux("a", "send", "hung", "echo $fish_pid-hi", "--key", "Enter");
    await shows(wall, "hung", /^\d*-hi$/m);
    Deno.kill((await desk.session("hung")).pid, "SIGHUP");
    await desk.mux("a", "send", "left", "false; exit", "--key", "Enter");
    await desk.mux("a", "send", "closed", "--key", "C-d");
    await becomes(() => desk.saved(), ["hung", "other"]);
    await shows(wall, "hung", "gone");
  });
}

testWith(
  ["/proc"],
  "a long history is read at another width, searched and captured in level memory",
  async () => {
    await using desk = await cappedDesk();
    await filled(desk, "big", wide(200_000));
    const connection = await desk.connect(), size = { cols: 41, rows: 24 };
    const view = new Attachment(connection, { name: "big", output: "none", size });
    const { length } = await view.rows(0, 0, "all");
    // A line that was on the screen may have a short row where the history ends.
    ok(Math.abs(length - (200_000 * 8 + 3)) <= 1, `${length}`);
    equal(plainText((await view.rows(8 * 123_456 - 1, 1)).rows[0]), "0000000123456");
    const found = await connection.request("grep", {
      attachment: view.channel,
      pattern: "0123456$",
      from: 0,
    });
    same(found.lines.map(({ row }) => row), [8 * 123_455]);
    connection.close();
    const capture = desk.spawn(["a", "capture", "big", "--scrollback"]);
    let bytes = 0, peak = 0;
    for await (const chunk of capture.stdout) {
      if ((bytes += chunk.length) < 50e6) peak = peakMegabytes(capture.pid);
    }
    await Promise.all([capture.status, capture.stdin.close(), capture.stderr.cancel()]);
    ok(bytes > 200_000 * 308 && peak < 150, `${bytes} bytes in ${peak} MB`);
    ok(peakMegabytes(await desk.daemonPid()) < 260);
  },
);

testWith(
  ["/proc"],
  "a session that exits with a heavy backlog is parsed in turns, while others answer",
  async () => {
    await using desk = await cappedDesk();
    const probe = await desk.probe("calm"), connection = await desk.connect();
    desk.write(`${desk.home}/heavy`, `${"\x1b#8".repeat(1300)}last`);
    const create = { size: MAX_SIZE, command: ["cat", `${desk.home}/heavy`] };
    const heavy = new Attachment(connection, { name: "heavy", create, output: "screen" });
    const { pid } = await heavy.ready;
    await until(() => !existsSync(`/proc/${pid}`), "cat to exit");
    new Attachment(connection, { name: "calm", output: "none" }).type(toBytes("k"));
    await probe.receives("k");
    ok(heavy.open);
    await until(() => !heavy.open, "the exit");
    match(heavy.mirror.lines[0].text(), /^lastEEE/);
    connection.close();
  },
);

Deno.test("past the daemon's budget the largest history is cut, and the others are not", async () => {
  await using desk = await cappedDesk("history = 1000000\nhistory_memory = 8\n");
  await filled(desk, "small", "seq 5000");
  await filled(desk, "large", wide(60_000));
  await until(async () => (await desk.gauges()).historyBytes <= 8 * 2 ** 20, "shedding");
  match(await desk.mux("a", "capture", "small", "--scrollback"), /^1\n2\n/);
  equal(JSON.parse(await desk.mux("d", "status", "--json")).history_budget, 8 * 2 ** 20);
  match(stateFile(desk, "daemon.log"), /histories have filled their 8 MB/);
});

testWith(
  ["/proc"],
  "an upgrade shares one history among the views that have frozen it",
  async () => {
    await using desk = await cappedDesk();
    await filled(desk, "big", wide(200_000));
    const connection = await desk.connect();
    const views = Array.from(
      { length: 8 },
      () => new Attachment(connection, { name: "big", output: "none" }),
    );
    for (const view of views) await view.rows(0, 0, "all");
    await desk.mux("d", "upgrade");
    for (const view of views) {
      equal(plainText((await view.rows(4 * 777 - 1, 1)).rows[0]), "777".padStart(60, "0"));
    }
    equal((await desk.mux("a", "search", "0199999$")).split(":")[1], `${4 * 199_998 + 1}`);
    ok(peakMegabytes(await desk.daemonPid()) < 220);
    connection.close();
  },
);

testWith(["/proc"], "searches whose callers have gone do not hold up the next", async () => {
  await using desk = await cappedDesk();
  await filled(desk, "a", `echo ${"a".repeat(60)}`);
  const gone = await desk.connect();
  for (let i = 0; i < 6; i++) {
    const { channel } = new Attachment(gone, { name: "a", output: "none" });
    gone.request("grep", { attachment: channel, pattern: "(a+)+\\1b", from: 0 }).catch(() => {});
  }
  const children = `/proc/${gone.hello.pid}/task/${gone.hello.pid}/children`;
  const count = () => Deno.readTextFileSync(children).trim().split(" ").length;
  await becomes(count, 2);
  gone.close();
  await becomes(count, 1);
  match(await desk.mux("a", "search", "FILLED"), /^a:3:FILLED/);
});

Deno.test("a run whose output is not read loses nothing, and stays connected", async () => {
  await using desk = await cappedDesk();
  await desk.create("a");
  const run = desk.spawn(["a", "run", "a", "--", "seq 500000; touch done"]);
  await until(() => existsSync(`${desk.home}/done`), "the command to finish unread");
  await run.stdin.close();
  const { code, stdout } = await run.output();
  same([code, toText(stdout).split("\n").length], [0, 500_001]);
});

Deno.test("a suspended wait does not stop the program, and then finds its text", async () => {
  await using desk = await cappedDesk();
  const probe = await desk.probe("a"), wait = desk.spawn(["a", "wait", "a", "--text", "needle"]);
  await desk.untilAttached(2);
  wait.kill("SIGSTOP");
  await probe.print(`${"hay\r\n".repeat(400_000)}needle\r\n${"hay\r\n".repeat(100_000)}end`);
  await desk.mux("a", "wait", "a", "--text", "end");
  wait.kill("SIGCONT");
  await wait.stdin.close();
  equal((await wait.output()).code, 0);
});

for (const first of ["x=$(sleep 1); cat >f", "read x; echo $x >f"]) {
  Deno.test(`a second run waits for \`${first}\``, async () => {
    await using desk = await cappedDesk();
    await desk.create("a", ["bash"]);
    const one = desk.mux("a", "run", "a", "--", `touch began; ${first}`);
    await until(() => existsSync(`${desk.home}/began`), "the first to begin");
    const second = desk.spawn(["a", "run", "a", "--", "cat f"]);
    await desk.untilAttached(2);
    await desk.mux("a", "send", "a", first.startsWith("x") ? "mine\r\x04" : "mine\r");
    await Promise.all([one, second.stdin.close()]);
    equal(toText((await second.output()).stdout), "mine\n");
  });
}

for (const shell of ["bash", "zsh", "fish", "dash"]) {
  Deno.test(`under ${shell} a half-typed line comes back after a run`, async () => {
    await using desk = new Desk();
    desk.write(`${desk.home}/.zshrc`, "");
    await desk.create("a", [shell]);
    await desk.mux("a", "run", "a", "--", "true");
    await desk.mux("a", "send", "a", "touch ha");
    equal(await desk.mux("a", "run", "a", "--", "echo between"), "between\n");
    await desk.mux("a", "send", "a", "lf", "--key", "Enter");
    await until(() => existsSync(`${desk.home}/half`), "the line to run whole");
  });
}

Deno.test("a wall whose terminal has stopped reading still answers, and then catches up", async () => {
  await using box = new Desk();
  const probe = await box.probe("a"), wall = await box.wall(["a"]);
  wall.paused = true;
  for (let round = 0; round < 100; round++) {
    await probe.print(
      Array.from({ length: 600 }, (_, i) => `\x1b[3${(round + i) % 7}m${round}-${i}`).join(" "),
    );
    await box.list();
  }
  wall.type("typed");
  await probe.receives("typed");
  await probe.print("\r\nlast");
  wall.paused = false;
  await wall.waitFor("last");
});

for (const [shell, vi] of [["bash", "set -o vi"], ["zsh", "bindkey -v"]]) {
  testWith(
    [shell],
    `under ${shell} in vi mode a run takes nothing from right of the cursor`,
    async () => {
      await using box = new Desk();
      box.env.SHELL = everyCopyOf(shell)[0];
      box.write(`${box.home}/.zshrc`, "");
      const wall = await box.wall(["a"]);
      await box.mux("a", "run", "a", "--", vi);
      wall.type(`echo a; touch ran${"\x1b[D".repeat(11)}b`);
      await wall.waitFor("echo ab; touch ran");
      equal(await box.mux("a", "run", "a", "--timeout", "20", "--", "echo hi"), "hi\n");
      equal(existsSync(`${box.home}/ran`), false);
      await wall.waitFor(/\nhi *\n.*echo ab; touch ran/);
    },
  );
}
