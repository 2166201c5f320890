/** What a long history costs to resize, read and hand over, and what that does to another session. */

import { socketHost } from "../../../state/host.ts";
import { delay } from "../../../system/clock.ts";
import { toBytes } from "../../../term/bytes.ts";
import { Attachment } from "../../../wire/attachment.ts";
import type { Connection } from "../../../wire/connection.ts";
import { withConnection } from "../../../wire/dial.ts";
import type { Bench, Recorder } from "../bench.ts";
import { SIZE } from "../client.ts";
import { printing } from "../markers.ts";
import { megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import type { Rig } from "../rig.ts";
import { EXECUTABLE, MUX, PREFIX, TMUX } from "../subjects.ts";
import { atMost, type Target, timesPeer } from "../targets.ts";

const LINE = 120;
const RESIZED = { cols: 70, rows: 50 };

function kilobytes(pid: number, field: string): number {
  try {
    const status = Deno.readTextFileSync(`/proc/${pid}/status`);
    return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(status)?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** Runs a command with its output thrown away: how long it took, and its peak of memory. */
async function weigh(rig: Rig, [program, ...args]: string[]): Promise<{ ms: number; mb: number }> {
  const options = { args, env: rig.env, cwd: rig.home, stdout: "null" } as const;
  const start = performance.now(), child = new Deno.Command(program, options).spawn();
  let mb = 0;
  const watch = setInterval(() => mb = Math.max(mb, kilobytes(child.pid, "VmHWM") / 1024), 10);
  if (!(await child.status.finally(() => clearInterval(watch))).success) {
    throw new Error(`${program} failed`);
  }
  return { ms: performance.now() - start, mb };
}

/** The longest echo in the session `calm` while `work` goes on. */
async function longestEcho(connection: Connection, work: () => Promise<unknown>): Promise<number> {
  let echoed = Promise.withResolvers<void>(), isOver = false, longest = 0;
  const calm = new Attachment(connection, { name: "calm", output: "raw" }, {
    output: () => echoed.resolve(),
  });
  await calm.ready;
  const working = work().finally(() => isOver = true);
  while (!isOver) {
    const start = performance.now();
    echoed = Promise.withResolvers();
    calm.type(toBytes("\x15k"));
    await echoed.promise;
    longest = Math.max(longest, performance.now() - start);
    await delay(3);
  }
  calm.detach();
  await working;
  return longest;
}

async function upgradeMemory(rig: Rig, pid: number, record: Recorder): Promise<void> {
  const before = megabytesOf([pid]);
  let peak = before;
  const isTrial = (other: number) => kilobytes(other, "PPid") === pid;
  const watch = setInterval(() => {
    peak = Math.max(peak, megabytesOf([pid, ...rig.family.multiplexer().filter(isTrial)]));
  }, 20);
  await weigh(rig, [EXECUTABLE, "d", "upgrade"]);
  await delay(3000);
  clearInterval(watch);
  record("peak", peak / before);
  record("after", megabytesOf([pid]) / before);
}

function disturb(rig: Rig, record: Recorder): Promise<void> {
  return withConnection(socketHost(rig.env.MUX_SOCK), {}, async (connection) => {
    const [{ name }] = (await connection.list()).sessions;
    await connection.request("attach", {
      name: "calm",
      create: { size: RESIZED, command: ["cat"] },
      output: "none",
    });
    await upgradeMemory(rig, connection.hello.pid, record);
    record(
      "echo",
      await longestEcho(connection, async () => {
        const view = new Attachment(connection, {
          name,
          output: "none",
          size: { cols: 51, rows: 40 },
        });
        const { length } = await view.rows(0, 0, "all");
        for (let i = 0; i < 20; i++) await view.rows(Math.floor(length * i / 20), 128);
        await weigh(rig, [EXECUTABLE, "a", "search", "0077777$"]);
        await weigh(rig, [EXECUTABLE, "a", "capture", name, "--scrollback"]);
        await weigh(rig, [EXECUTABLE, "a", "end", name, "--force"]);
      }),
    );
  });
}

async function atSize(bench: Bench, history: number): Promise<Row[]> {
  const subjects = bench.multiplexers.filter(({ name }) => name !== "zellij");
  const samples = await bench.race({ subjects, history, rounds: 3 }, async (rig, record) => {
    const { client, subject, markers } = rig, isTmux = subject === TMUX, marker = markers.next();
    const numbers = (count: number) => `seq -f %0${LINE}.0f ${count}`;
    await rig.run(`${numbers(history - 100)}; ${printing(marker)}; ${numbers(30)}; clear -x`);
    const { ms, mb } = await weigh(
      rig,
      isTmux
        ? [...TMUX.command.slice(0, 3), "capture-pane", "-p", "-S", "-"]
        : [...subject.command, "a", "capture", "0", "--scrollback"],
    );
    record("capture", ms);
    record("client", mb);
    await rig.run(`${printing(marker)}; ${numbers(SIZE.rows)}`);
    await client.pause(300);
    const start = performance.now();
    client.resize(RESIZED);
    await client.time(`${isTmux ? "\x02" : PREFIX}[\x1b[5~\x1b[5~`, marker);
    record("page", performance.now() - start);
    if (subject === MUX) await disturb(rig, record);
  });
  const row = (measure: string, key: string, ...targets: Target[]): Row => (
    { measure: `${history} lines: ${measure}`, figures: samples.median(key), targets }
  );
  return [
    row("longest echo beside a resize, scroll, search, capture and end, ms", "echo", atMost(50)),
    row("a resize, then the first page of scrollback, ms", "page", timesPeer(1, "tmux")),
    row("capture, ms", "capture", timesPeer(1, "tmux")),
    row("its client's peak, MB", "client", atMost(100)),
    row("peak memory of an upgrade, over the daemon's own", "peak", atMost(2.2)),
    row("and afterwards", "after", atMost(1.1)),
  ];
}

export async function measure(bench: Bench): Promise<Row[]> {
  const lines = bench.size(100_000, 5000);
  return [...await atSize(bench, lines), ...await atSize(bench, 10 * lines)];
}
