/** A tmux session in a backend pane, over a real sshd on loopback. */

import { TcpRelay } from "../../support/relay.ts";
import { Sshd } from "../../support/sshd.ts";
import type { Bench } from "../bench.ts";
import { PROMPT } from "../markers.ts";
import type { Row } from "../report.ts";
import { EXECUTABLE, MUX, PREFIX, TMUX } from "../subjects.ts";
import { atMost } from "../targets.ts";

const OPEN_PANE = [EXECUTABLE, "box", "--backend", "tmux", "--on-connect", "create"];
/** Too short for a person to notice. */
const AT_ONCE_MS = 50;

function startHost(bench: Bench): Promise<Sshd> {
  const ENV = bench.file("remote_shrc", `PS1='${PROMPT} '\n`);
  return Sshd.start({ env: { ENV, PATH: Deno.env.get("PATH")!, LANG: "C.UTF-8" } });
}

async function attached(bench: Bench, sshd: Sshd): Promise<Row[]> {
  const subjects = [
    { ...MUX, command: OPEN_PANE },
    { ...TMUX, command: ["ssh", "-F", sshd.config, "-t", sshd.alias, "tmux -u new-session"] },
  ];
  const options = { subjects, env: { MUX_SSH: sshd.command }, rounds: bench.size(3, 1) };
  const seconds = bench.size(10, 3);
  const samples = await bench.race(options, async (rig, record) => {
    const before = sshd.logins();
    record("echo", ...await rig.echoTimes(bench.size(200, 20)));
    if (rig.subject.name !== MUX.name) return;
    await rig.client.pause(seconds * 1000);
    record("logins", sshd.logins() - before);
  });
  return [
    {
      measure: "echo, against `ssh -t HOST tmux`, median, ms",
      figures: samples.median("echo"),
      targets: [{ text: "tmux + 1 ms", limit: ({ tmux }) => tmux + 1 }],
    },
    { measure: "echo, p99, ms", figures: samples.percentile("echo", 99) },
    {
      measure: `new logins in ${seconds} s of polling`,
      figures: samples.percentile("logins", 100),
      targets: [atMost(0)],
    },
  ];
}

/** The link is silent, so a close that waited for the host would never return. */
async function closing(bench: Bench, sshd: Sshd): Promise<Row[]> {
  using relay = await TcpRelay.start(sshd.port);
  const env = {
    MUX_SSH: `ssh -F ${bench.file("ssh_config", sshd.clientConfig({ Port: relay.port }))}`,
  };
  const options = { subjects: [MUX], env, relayed: true, rounds: bench.size(5, 1) };
  const samples = await bench.race(options, async (rig, record) => {
    relay.restore();
    const { marker } = await rig.run("true");
    await rig.detach();
    const client = rig.open(OPEN_PANE);
    await client.expect(PROMPT);
    await client.pause(500);
    relay.stall();
    // A poll goes out each second, and has a second to be answered.
    await client.pause(2100);
    record("close", await client.time(`${PREFIX}X`, marker));
  });
  return [{
    measure: "from a close on a link that has been silent for 2 s to the next pane, ms",
    figures: samples.median("close"),
    targets: [atMost(AT_ONCE_MS)],
  }];
}

export async function measure(bench: Bench): Promise<Row[]> {
  if (!bench.multiplexers.includes(TMUX)) throw new Error("this suite needs tmux");
  await using sshd = await startHost(bench);
  return [...await attached(bench, sshd), ...await closing(bench, sshd)];
}
