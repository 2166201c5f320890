/** A 1920x1080 PNG from a program to the terminal, by each of mux's ways to show it. */

import { decode } from "fast-png";
import { randomBytes } from "node:crypto";
import { pngOf, showing } from "../../support/images.ts";
import { TcpRelay } from "../../support/relay.ts";
import type { Bench } from "../bench.ts";
import { startHost } from "../hosts.ts";
import { megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import { timed } from "../samples.ts";
import { BARE, EXECUTABLE, MUX, type Subject } from "../subjects.ts";
import { atMost, timesPeer, unchangedFrom } from "../targets.ts";

const WIDTH = 1920, HEIGHT = 1080;
/** As a plot or a screenshot is: flat colours and fine detail. Each `seed` gives another image. */
function plot(seed: number): Uint8Array {
  const data = Uint8Array.from({ length: WIDTH * HEIGHT * 3 }, (_, i) => {
    const x = (i / 3 | 0) % WIDTH, y = i / 3 / WIDTH | 0;
    return y < 200
      ? Math.imul(i ^ seed, 2654435761) >>> 24 & 0xc0
      : (x >> 5) * (i % 3 + 1) + (y >> 4) + seed;
  });
  return pngOf(WIDTH, HEIGHT, data);
}

function subjectFor(way: string, command = MUX.command): Subject {
  return {
    ...MUX,
    command,
    files: () => ({ ".config/mux/config.toml": `pictures = "${way}"\npredict = "off"\n` }),
  };
}

/** What is written last: kitty's last chunk, or the move to the last strip of sixel. */
const LAST = { kitty: "m=0;", sixel: "[42;101H\x1bP" };

export async function measure(bench: Bench): Promise<Row[]> {
  const pngs = [0, 1, 2, 3].map(plot), rows: Row[] = [];
  const paths = pngs.map((png, i) =>
    bench.file(`picture${i}`, `\x1b[H\x1b[2J${showing("f=100,C=1", png)}`)
  );
  let decoding = Infinity;
  for (const png of pngs) {
    decoding = Math.min(
      decoding,
      await timed(() => Promise.resolve(decode(png))),
    );
  }
  for (const [way, last] of Object.entries(LAST)) {
    const samples = await bench.race(
      { subjects: [subjectFor(way), BARE], rounds: 3 },
      async (rig, record) => {
        for (const path of paths) {
          if (rig.subject === BARE) record("shown", (await rig.run(`cat ${path}`)).ms + decoding);
          else record("shown", await rig.client.time(`cat ${path}\r`, last));
          await rig.run("clear");
        }
      },
    );
    rows.push({
      measure: `to a terminal with ${way}, ms; the bare pty with one decode`,
      figures: samples.median("shown"),
      targets: [timesPeer(2, BARE.name)],
    });
  }

  await using sshd = await startHost(bench);
  using relay = await TcpRelay.start(sshd.port);
  Object.assign(relay, { bytesPerSecond: 10e6 / 8, delayMs: 10 });
  const env = {
    MUX_SSH: `ssh -F ${bench.file("ssh_config", sshd.clientConfig({ Port: relay.port }))}`,
  };
  for (
    const [link, subject] of [["locally, as sixel", subjectFor("sixel")], [
      "at 10 Mbit/s, by kitty's protocol",
      subjectFor("kitty", [EXECUTABLE, "box"]),
    ]] as const
  ) {
    const samples = await bench.race(
      { subjects: [subject], rounds: 1, env, relayed: true },
      async (rig, record) => {
        const gate = `${rig.home}/go`;
        rig.client.type(
          `until [ -e ${gate} ]; do sleep 0.2; done; for f in ${
            paths.join(" ")
          }; do cat $f; sleep 1; done\r`,
        );
        await rig.split();
        record("quiet", ...await rig.echoTimes(60));
        Deno.writeTextFileSync(gate, "");
        for (const end = performance.now() + 4000; performance.now() < end;) {
          record("busy", ...await rig.echoTimes(10));
        }
      },
    );
    const quiet = samples.percentile("quiet", 95);
    rows.push({ measure: `echo in the next pane ${link}, p95, ms`, figures: quiet }, {
      measure: "the same while pictures come",
      figures: samples.percentile("busy", 95),
      targets: [atMost(quiet.figures.mux + 50, "50 ms more")],
    });
  }

  const count = bench.size(5000, 100);
  const many = bench.file(
    "many",
    Array.from(
      { length: count },
      () => `${showing("f=24,s=64,v=64", randomBytes(64 * 64 * 3))}\r\n`,
    ).join(""),
  );
  const samples = await bench.race(
    { subjects: [subjectFor("kitty")], rounds: 1 },
    async (rig, record) => {
      for (const step of ["first", "second", "third", "fourth"]) {
        await rig.run(`cat ${many}`);
        await rig.client.pause(500);
        record(step, megabytesOf(rig.family.multiplexer()));
      }
    },
  );
  const early = samples.median("second");
  return [...rows, { measure: `memory after ${2 * count} pictures, MB`, figures: early }, {
    measure: `after ${4 * count}`,
    figures: samples.median("fourth"),
    targets: [unchangedFrom("half as many", early)],
  }];
}
