/** Remote hosts, over a real sshd on loopback. */

import { TcpRelay } from "../../support/relay.ts";
import { Sshd } from "../../support/sshd.ts";
import type { Bench } from "../bench.ts";
import { corpus, LINES } from "../corpus.ts";
import { startHost } from "../hosts.ts";
import { PROMPT } from "../markers.ts";
import type { Row } from "../report.ts";
import { HISTORY_LINES, Rig } from "../rig.ts";
import { Samples } from "../samples.ts";
import { EXECUTABLE, MUX, type Subject, TMUX } from "../subjects.ts";
import { atMost, timesPeer, unchangedFrom } from "../targets.ts";

const PANES_ACROSS = 5;

/** mux, with a saved pane on each of `hosts`. */
function wallOn(hosts: readonly string[]): Subject {
  const panes = hosts.map((host, i) =>
    `${i % PANES_ACROSS ? "" : "  beside\n"}    pane ${host}#${host}\n`
  );
  const files = {
    ".local/state/mux/hosts": hosts.join("\n"),
    ".local/state/mux/layout": `mux-layout 1\nstacked\n${panes.join("")}`,
  };
  return { ...MUX, files: () => files };
}

async function heldSessions(sshd: Sshd): Promise<number> {
  const sessions: { clients: number }[] = JSON.parse(await sshd.mux("a", "list", "--json"));
  return sessions.filter(({ clients }) => clients > 0).length;
}

/** A dark host accepts the connection and never answers. */
async function manyHosts(bench: Bench): Promise<Row[]> {
  await using sshd = await startHost(bench);
  using silent = await TcpRelay.start(sshd.port);
  silent.stall();
  const config = sshd.clientConfig({}, "up*") + sshd.clientConfig({ Port: silent.port }, "dark*");
  const env = { MUX_SSH: `ssh -F ${bench.file("ssh_config", config)}` };
  const live = Array.from({ length: bench.size(15, 2) }, (_, i) => `up${i}`);
  const dark = Array.from({ length: bench.size(5, 1) }, (_, i) => `dark${i}`);
  for (const name of live) await sshd.mux("a", "new", name);

  const samples = new Samples(), walls = { one: [live[0]], many: [...live, ...dark] };
  for (let round = 0; round < bench.size(3, 1); round++) {
    for (const [name, hosts] of Object.entries(walls)) {
      using rig = new Rig(wallOn(hosts), bench.folder, { env });
      const client = rig.open();
      const record = (step: string, ...values: number[]): void =>
        samples.add(`${step} ${name}`, MUX.name, round, values);
      await client.expect(`#${live[0]} `);
      record("first paint", client.age);
      await client.expect(PROMPT);
      record("first live pane", client.age);
      while (await heldSessions(sshd) < Math.min(hosts.length, live.length)) {
        if (client.age > 60_000) throw new Error("some live hosts never connected");
        await client.pause(300);
      }
      await client.pause(500);
      record("echo", ...await rig.echoTimes(bench.size(60, 10)));
      // The session outlives the rig, so its typed markers must be erased before the next one.
      await client.pause(100);
    }
  }
  return ["first paint", "first live pane", "echo"].flatMap((step) => {
    const one = samples.median(`${step} one`);
    return [{ measure: `${step}, one host, ms`, figures: one }, {
      measure: `${step}, ${walls.many.length} hosts of which ${dark.length} dark, ms`,
      figures: samples.median(`${step} many`),
      targets: step === "first live pane" ? [] : [unchangedFrom("one host", one)],
    }];
  });
}

/** Both subjects go through a relay that counts the bytes of TCP payload. */
async function oneLink(bench: Bench): Promise<Row[]> {
  await using sshd = await startHost(bench);
  using relay = await TcpRelay.start(sshd.port);
  const config = bench.file("ssh_config", sshd.clientConfig({ Port: relay.port }));
  Deno.writeTextFileSync(`${sshd.home}/tmux.conf`, TMUX.files(HISTORY_LINES)["tmux.conf"]);
  const subjects = [
    { ...MUX, command: [EXECUTABLE, sshd.alias] },
    { ...TMUX, command: ["ssh", "-F", config, "-t", sshd.alias, ...TMUX.command] },
  ].filter((subject) => bench.multiplexers.some(({ name }) => name === subject.name));
  const megabytes = bench.size(32, 1), path = bench.file("ASCII", corpus(LINES.ASCII, megabytes));
  const env = { MUX_SSH: `ssh -F ${config}` }, idleSeconds = bench.size(10, 2);

  const samples = await bench.race(
    { subjects, env, relayed: true, rounds: 1 },
    async (rig, record) => {
      for (let round = 0; round < bench.size(3, 1); round++) {
        const before = relay.bytes.down;
        record("time", (await rig.run(`cat ${path}`)).ms / 1000);
        record("sent", (relay.bytes.down - before) / 1000);
      }
      if (rig.subject.name !== MUX.name) return;
      await rig.client.pause(1500);
      const total = (): number => relay.bytes.up + relay.bytes.down, before = total();
      await rig.client.pause(idleSeconds * 1000);
      record("idle", (total() - before) / idleSeconds);
    },
  );
  return [{
    measure: `${megabytes} MB flood, against \`ssh -t HOST tmux\`, s`,
    figures: samples.median("time"),
    targets: [timesPeer(1, "tmux")],
  }, {
    measure: "sent for it, kB",
    figures: samples.median("sent"),
    targets: [atMost(megabytes * 100, "a tenth of the flood")],
  }, {
    measure: "an idle host, bytes a second, both ways",
    figures: samples.median("idle"),
    targets: [atMost(200)],
  }];
}

export async function measure(bench: Bench): Promise<Row[]> {
  return [...await manyHosts(bench), ...await oneLink(bench)];
}
