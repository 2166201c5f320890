/** From starting a client until it shows a running session's screen. */

import type { Bench } from "../bench.ts";
import type { Row } from "../report.ts";
import { timesPeer } from "../targets.ts";

export async function measure(bench: Bench): Promise<Row[]> {
  const samples = await bench.race({ subjects: bench.multiplexers }, async (rig, record) => {
    const { marker } = await rig.run("seq 100");
    for (let i = 0; i < bench.size(5, 1); i++) {
      await rig.detach();
      await rig.open().expect(marker);
      record("attach", rig.client.age);
      await rig.client.pause(400);
    }
  });
  const targets = [timesPeer(0.55, "zellij")];
  return [{ measure: "to a running session, ms", figures: samples.median("attach"), targets }];
}
