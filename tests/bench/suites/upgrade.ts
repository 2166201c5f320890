/** `mux d upgrade`, under a counter and under someone's typing. The peers have nothing like it. */

import { socketHost } from "../../../state/host.ts";
import { toBytes, toText } from "../../../term/bytes.ts";
import { Attachment } from "../../../wire/attachment.ts";
import { withConnection } from "../../../wire/dial.ts";
import type { Bench, Recorder } from "../bench.ts";
import { plainLines } from "../corpus.ts";
import type { Row } from "../report.ts";
import { HISTORY_LINES, type Rig } from "../rig.ts";
import { createSessions } from "../sessions.ts";
import { EXECUTABLE, MUX } from "../subjects.ts";
import { atMost } from "../targets.ts";

/** The keys of a fast typist, as far apart as this. */
const KEY_GAP_MS = 30;

function underCounter(rig: Rig, upgrades: number, record: Recorder): Promise<void> {
  return withConnection(socketHost(rig.env.MUX_SOCK), {}, async (connection) => {
    let unfinished = "", last = 0, faults = 0;
    const output = (bytes: Uint8Array): void => {
      const lines = (unfinished + toText(bytes)).split("\r\n");
      unfinished = lines.pop()!;
      for (const line of lines) {
        if (line !== `${last + 1}`) faults++;
        last = Number(line);
      }
    };
    const command = ["sh", "-c", "i=0; while :; do echo $((i+=1)); done"];
    const create = { size: { cols: 80, rows: 24 }, command, env: rig.env, cwd: rig.home };
    await new Attachment(connection, { name: "count", create, output: "raw" }, { output }).ready;
    const pids = async (): Promise<number[]> =>
      (await connection.list()).sessions.map(({ pid }) => pid);
    const before = await pids();
    for (let left = upgrades; left > 0; left--) {
      await connection.request("upgrade", { executable: EXECUTABLE });
      for (const seen = last; last === seen && !connection.peer.closed;) await rig.client.pause(5);
    }
    const after = await pids();
    record("numbers", last);
    record("faults", faults);
    record("restarts", before.filter((pid) => !after.includes(pid)).length);
  });
}

function fillHistories(rig: Rig, names: string[], path: string): Promise<void> {
  return withConnection(socketHost(rig.env.MUX_SOCK), {}, async (connection) => {
    for (const name of names) {
      const full = Promise.withResolvers<void>();
      let tail = "";
      const attachment = new Attachment(connection, { name, output: "raw" }, {
        output(bytes): void {
          if ((tail = tail.slice(-4) + toText(bytes)).includes("FULL0")) full.resolve();
        },
        lost: () => full.reject(new Error("the daemon has gone")),
      });
      attachment.type(toBytes(`cat ${path}; echo FULL$?\r`));
      await full.promise;
      attachment.detach();
    }
  });
}

async function underTyping(rig: Rig, record: Recorder): Promise<void> {
  const { client, env } = rig, start = performance.now(), echoes: number[] = [];
  let outcome: Deno.CommandOutput | undefined;
  new Deno.Command(EXECUTABLE, { args: ["d", "upgrade"], env, clearEnv: true }).output()
    .then((output) => outcome = output);
  while (!outcome) {
    const key = rig.markers.next();
    echoes.push(await client.time(key, key));
    await client.pause(KEY_GAP_MS);
  }
  if (!outcome.success) throw new Error(toText(outcome.stderr));
  record("pause", Math.max(...echoes));
  record("whole", performance.now() - start);
  client.type("\x15");
}

export async function measure(bench: Bench): Promise<Row[]> {
  const upgrades = bench.size(100, 3), sessions = bench.size(50, 5);
  const subjects = [MUX], path = bench.file("history", plainLines(HISTORY_LINES + 100).join(""));
  const counted = await bench.race(
    { subjects },
    (rig, record) => underCounter(rig, upgrades, record),
  );
  const typed = await bench.race({ subjects, rounds: 3 }, async (rig, record) => {
    const names = Array.from({ length: sessions - 1 }, (_, i) => `s${i}`);
    await createSessions(rig, names);
    await fillHistories(rig, names, path);
    await rig.run(`cat ${path}`);
    for (let left = bench.size(3, 1); left > 0; left--) await underTyping(rig, record);
  });
  return [
    { measure: `numbers printed across ${upgrades} upgrades`, figures: counted.median("numbers") },
    { measure: "lost or repeated", figures: counted.median("faults"), targets: [atMost(0)] },
    { measure: "shells restarted", figures: counted.median("restarts"), targets: [atMost(0)] },
    {
      measure: `longest typing pause, ${sessions} sessions of ${HISTORY_LINES} lines, ms`,
      figures: typed.percentile("pause", 100),
      targets: [atMost(1000)],
    },
    { measure: "the whole command, ms", figures: typed.median("whole") },
  ];
}
