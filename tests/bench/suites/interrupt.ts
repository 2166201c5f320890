/** From Ctrl-C until the screen shows that `yes` has stopped. */

import type { Bench } from "../bench.ts";
import { printing } from "../markers.ts";
import type { Row } from "../report.ts";
import { timesPeer } from "../targets.ts";

export async function measure(bench: Bench): Promise<Row[]> {
  const samples = await bench.race({}, async ({ client, markers }, record) => {
    for (let i = 0; i < bench.size(5, 1); i++) {
      const marker = markers.next();
      client.type(
        `sh ${bench.file("yes", `stop() { ${printing(marker)}; }; trap stop INT; yes\n`)}\r`,
      );
      await client.pause(400 + 3 * i);
      record("stop", await client.time("\x03", marker));
      await client.pause(50);
    }
  });
  const targets = [timesPeer(0.8, "tmux")];
  return [{ measure: "during `yes`, ms", figures: samples.median("stop"), targets }];
}
