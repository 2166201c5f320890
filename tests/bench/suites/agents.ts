/** How soon a state is told, and what scripts and agents wait for. */

import { toBytes, toText } from "../../../term/bytes.ts";
import type { Bench } from "../bench.ts";
import type { Row } from "../report.ts";
import { timed } from "../samples.ts";
import { EXECUTABLE, MUX, TMUX } from "../subjects.ts";
import { atMost, timesOwn, timesPeer } from "../targets.ts";

async function* linesOf(stream: ReadableStream<Uint8Array>): AsyncGenerator<string> {
  let rest = "";
  for await (const chunk of stream) {
    const lines = (rest + toText(chunk)).split("\n");
    rest = lines.pop()!;
    yield* lines;
  }
}

export async function measure(bench: Bench): Promise<Row[]> {
  const count = bench.size(40, 5);
  const samples = await bench.race({
    subjects: bench.multiplexers.filter((one) => one === MUX || one === TMUX),
    rounds: 3,
  }, async (rig, record) => {
    const spawn = (program: string, ...args: string[]): Deno.ChildProcess =>
      new Deno.Command(program, {
        args,
        env: rig.env,
        clearEnv: true,
        cwd: rig.home,
        stdin: "piped",
        stdout: "piped",
      }).spawn();
    await rig.run("seq 100");
    if (rig.subject === TMUX) {
      for (let i = 0; i < count; i++) {
        record(
          "capture",
          await timed(() => spawn("tmux", "-S", "tmux.sock", "capture-pane", "-p").output()),
        );
      }
      return;
    }
    await using server = spawn(EXECUTABLE, "mcp"), follower = spawn(EXECUTABLE, "a", "events");
    const answers = linesOf(server.stdout),
      writer = server.stdin.getWriter();
    const ask = (method: string, params: object): Promise<unknown> =>
      writer.write(toBytes(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`)).then(
        () => answers.next(),
      );
    await ask("initialize", {
      protocolVersion: "2025-06-18",
      capabilities: {},
      clientInfo: { name: "bench", version: "1" },
    });
    for (let i = 0; i < count; i++) {
      record(
        "capture",
        await timed(() => ask("tools/call", { name: "capture", arguments: { name: "0" } })),
      );
    }

    const fifo = `${rig.home}/fifo`, events = linesOf(follower.stdout);
    await rig.run(
      `mkfifo ${fifo} && ${EXECUTABLE} a new off -- sh -c 'cat <>${fifo}'`,
    );
    for (let i = 0; i < count; i++) {
      const report = (state: string): void =>
        Deno.writeTextFileSync(fifo, `\x1b]7501;state=${state}:msg=${btoa(`n${i}`)}\x07`);
      record("bar", await timed(() => (report("blocked"), rig.client.expect("waiting!"))));
      await rig.client.pause(60);
      record(
        "events",
        await timed(async () => {
          report("idle");
          while (!(await events.next()).value.includes(`"idle","message":"n${i}"`));
        }),
      );
      await rig.client.pause(60);
    }
    const hosts = Array.from(
      { length: bench.size(20, 2) },
      (_, i) => `--sock ${rig.home}/${i}.sock`,
    );
    for (const host of hosts) await rig.mux("a", "new", "s", "--host", host);
    Deno.writeTextFileSync(`${rig.home}/.local/state/mux/hosts`, hosts.join("\n"));
    for (const [measure, length] of [["one", 1], ["all", hosts.length]] as const) {
      record(
        measure,
        await timed(() =>
          rig.mux("a", "each", ...Array.from({ length }, (_, i) => `${i}.sock`), "--", "sleep 1")
        ),
      );
    }
  });
  const one = samples.median("one");
  return [
    { measure: "a report to the bar, ms", figures: samples.median("bar"), targets: [atMost(50)] },
    {
      measure: "a report to `mux a events`, ms",
      figures: samples.median("events"),
      targets: [atMost(50)],
    },
    {
      measure: "a screen by MCP, or `capture-pane`, ms",
      figures: samples.median("capture"),
      targets: [timesPeer(1, "tmux")],
    },
    { measure: "`each` of `sleep 1` on one daemon, ms", figures: one },
    {
      measure: "on 20 local daemons, ms",
      figures: samples.median("all"),
      targets: [timesOwn(1.5, "one", one)],
    },
  ];
}
