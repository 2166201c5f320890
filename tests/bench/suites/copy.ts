/** `mux cp` over ssh, and typing on the same host meanwhile. */

import { randomBytes } from "node:crypto";
import { TcpRelay } from "../../support/relay.ts";
import type { Bench } from "../bench.ts";
import { startHost } from "../hosts.ts";
import { Family, megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import { Rig } from "../rig.ts";
import { Samples, timed } from "../samples.ts";
import { EXECUTABLE, MUX } from "../subjects.ts";
import { atMost, timesPeer } from "../targets.ts";

const SLOW_BYTES_PER_SECOND = 10e6 / 8;

function writeNoise(bench: Bench, name: string, megabytes: number): string {
  const path = bench.file(name, ""), block = randomBytes(1e6);
  for (let i = 0; i < megabytes; i++) Deno.writeFileSync(path, block, { append: true });
  return path;
}

export async function measure(bench: Bench): Promise<Row[]> {
  await using sshd = await startHost(bench);
  using relay = await TcpRelay.start(sshd.port);
  relay.bytesPerSecond = SLOW_BYTES_PER_SECOND;
  relay.delayMs = 10;
  const config = bench.file(
    "ssh_config",
    sshd.clientConfig() + sshd.clientConfig({ Port: relay.port }, "slow"),
  );
  const env = { MUX_SSH: `ssh -F ${config}` }, samples = new Samples();
  const megabytes = bench.size(1000, 50),
    large = writeNoise(bench, "large", megabytes),
    small = writeNoise(bench, "small", 8);
  for (let round = 0; round < Math.min(3, bench.rounds); round++) {
    const record = (measure: string, ...values: number[]): void =>
      samples.add(measure, MUX.name, round, values);
    const scp = new Deno.Command("scp", { args: ["-O", "-F", config, large, "box:by_scp"] });
    samples.add("time", "scp", round, [await timed(() => scp.output()) / 1000]);
    Deno.removeSync(`${sshd.home}/by_scp`);
    for (const [host, path] of [["box", large], ["slow", small]]) {
      const files = () => ({ ".config/mux/config.toml": 'predict = "off"\n' });
      using rig = new Rig({ ...MUX, command: [EXECUTABLE, host], files }, bench.folder, {
        env,
        relayed: true,
      });
      await rig.start();
      record(`quiet ${host}`, ...await rig.echoTimes(40));
      record(
        host === "box" ? "time" : "slow time",
        await timed(() => rig.mux("cp", path, `${host}:copy`)) / 1000,
      );
      Deno.removeSync(`${sshd.home}/copy`);
      const copiers = new Family();
      let isOver = false, peak = 0;
      const copying = rig.mux("cp", path, `${host}:copy`).finally(() => isOver = true);
      for (let keys = 0; !isOver && keys < 500; keys += 10) {
        record(`busy ${host}`, ...await rig.echoTimes(10));
        peak = Math.max(peak, megabytesOf(copiers.members()));
      }
      await copying;
      record(`memory ${host}`, peak);
      Deno.removeSync(`${sshd.home}/copy`);
    }
  }
  return [
    {
      measure: `${megabytes} MB on loopback, s`,
      figures: samples.median("time"),
      targets: [timesPeer(1.5, "scp")],
    },
    { measure: "8 MB at 10 Mbit/s, s", figures: samples.median("slow time") },
    { measure: "memory of the copier for 8 MB, MB", figures: samples.median("memory slow") },
    { measure: `the same for ${megabytes} MB`, figures: samples.median("memory box") },
    ...[["box", "on loopback"], ["slow", "at 10 Mbit/s"]].flatMap(([host, link]) => {
      const quiet = samples.percentile(`quiet ${host}`, 95);
      return [{ measure: `echo ${link}, p95, ms`, figures: quiet }, {
        measure: "the same during the copy",
        figures: samples.percentile(`busy ${host}`, 95),
        targets: [atMost(quiet.figures.mux + 50, "50 ms more")],
      }];
    }),
  ];
}
