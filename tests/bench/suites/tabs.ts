/** Switching tabs, a wall of many, a hidden flood, and go to. */

import { TcpRelay } from "../../support/relay.ts";
import type { Bench } from "../bench.ts";
import { corpus, LINES } from "../corpus.ts";
import { printing, PROMPT } from "../markers.ts";
import type { Row } from "../report.ts";
import type { Rig } from "../rig.ts";
import { createSessions } from "../sessions.ts";
import { EXECUTABLE, MUX, PREFIX, TMUX } from "../subjects.ts";
import { atMost, timesOwn, timesPeer } from "../targets.ts";

const FAR_MS = 200;

function saveLayout(rig: Rig, tabs: string[][], host = "local"): void {
  const tabOf = (names: string[], index: number): string =>
    `tab t${index}\n beside\n${names.map((name) => `  pane ${host}#${name}\n`).join("")}`;
  if (host !== "local") Deno.writeTextFileSync(`${rig.home}/.local/state/mux/hosts`, host);
  Deno.writeTextFileSync(
    `${rig.home}/.local/state/mux/layout`,
    `mux-layout 2\n${tabs.map(tabOf).join("")}`,
  );
}

/** The clock stops at a marker in the last row of the last pane, which is drawn last. */
async function switching(bench: Bench): Promise<Row[]> {
  const text = bench.file("screenful", corpus(LINES.colour, 0.02));
  const subjects = bench.multiplexers.filter((subject) => subject === MUX || subject === TMUX);
  const samples = await bench.race({ subjects }, async (rig, record) => {
    const { client, subject } = rig, [prefix] = subject.split, markers = [];
    for (const key of ["", "c"]) {
      if (key) await client.press([prefix, key]);
      for (let pane = 0; pane < 4; pane++) {
        if (pane > 0) await client.press([prefix, pane % 2 ? "%" : '"']);
        await client.pause(200);
        markers[key.length] = (await rig.run(`cat ${text}`)).marker;
      }
    }
    for (let i = 0; i < bench.size(40, 4); i++) {
      await client.pause(60);
      client.type(prefix);
      await client.pause(30);
      record("switch", await client.time(subject === MUX ? "'" : "l", markers[i % 2]));
    }
  });
  return [{
    measure: "switching between two tabs of four full panes, ms",
    figures: samples.median("switch"),
    targets: [timesPeer(2, "tmux")],
  }];
}

/** The wall reaches its daemon through a relay, which counts and delays. */
async function hiding(bench: Bench): Promise<Row[]> {
  const megabytes = bench.size(32, 1), flood = bench.file("ASCII", corpus(LINES.ASCII, megabytes));
  const samples = await bench.race(
    { subjects: [MUX], relayed: true, rounds: 3 },
    async (rig, record) => {
      const { env, home, markers } = rig,
        { marker: old } = await rig.run("true"),
        fresh = markers.next();
      await rig.detach();
      await createSessions(rig, ["other"]);
      using relay = await TcpRelay.between(`${home}/far.sock`, env.MUX_SOCK);
      saveLayout(rig, [["0"], ["other"]], `--sock ${home}/far.sock`);
      const client = rig.open();
      await client.expect(old);
      await client.time(`${PREFIX}>`, "#other");
      await client.pause(700);
      const before = relay.bytes.down,
        args = ["a", "run", "0", "--", `cat ${flood}; ${printing(fresh)}`];
      await new Deno.Command(EXECUTABLE, { args, env, clearEnv: true, stdout: "null" }).output();
      record("bytes", relay.bytes.down - before);
      relay.delayMs = FAR_MS / 2;
      const last = await client.time(`${PREFIX}<`, old);
      record("last", last);
      record("current", last + await client.time("", fresh));
    },
  );
  return [
    {
      measure: `sent while a hidden pane prints ${megabytes} MB, lists and beats included, bytes`,
      figures: samples.median("bytes"),
      targets: [atMost(2000)],
    },
    {
      measure: `back to a tab ${FAR_MS} ms away: its last picture, ms`,
      figures: samples.median("last"),
      targets: [atMost(16)],
    },
    {
      measure: "and its current one, ms",
      figures: samples.median("current"),
      targets: [atMost(FAR_MS + 16, "a round trip and a frame")],
    },
  ];
}

async function manyTabs(bench: Bench): Promise<Row[]> {
  const tabs = Array.from(
    { length: bench.size(20, 2) },
    (_, tab) => [..."01234"].map((pane) => `${tab}.${pane}`),
  );
  const samples = await bench.race({ subjects: [MUX] }, async (rig, record) => {
    await rig.detach();
    await createSessions(rig, tabs.flat());
    for (const [name, layout] of Object.entries({ one: [[tabs[0][0]]], many: tabs })) {
      saveLayout(rig, layout);
      for (let i = 0; i < bench.size(5, 1); i++) {
        await rig.open().expect(PROMPT);
        record(`attach ${name}`, rig.client.age);
        await rig.client.pause(500);
        if (i === 0) record(`echo ${name}`, ...await rig.echoTimes(bench.size(150, 10)));
        await rig.detach();
      }
    }
  });
  return ["attach", "echo"].flatMap((step) => {
    const one = samples.median(`${step} one`);
    return [
      { measure: `${step} with one pane, ms`, figures: one },
      {
        measure: `${step} with ${tabs.length} tabs of 5 panes, ms`,
        figures: samples.median(`${step} many`),
        targets: [timesOwn(1.2, "one pane", one)],
      },
    ];
  });
}

async function goingTo(bench: Bench): Promise<Row[]> {
  const count = bench.size(500, 20);
  const samples = await bench.race({ subjects: [MUX], rounds: 5 }, async (rig, record) => {
    const { client, markers } = rig;
    await createSessions(rig, Array.from({ length: count - 1 }, (_, i) => `job-${i}`));
    await client.pause(1500);
    for (let i = 0; i < bench.size(10, 2); i++) {
      const first = markers.next();
      record(
        i === 0 ? "first" : "later",
        await client.time(`${PREFIX}f${i === 0 ? first : ""}`, i === 0 ? first : "Go to"),
      );
      if (i === 0) record("cleared", await client.time("\x15", `/${count + 1}`));
      for (const key of i === 0 ? "" : "jb-43") {
        await client.pause(60);
        record("key", await client.time(key, key));
      }
      await client.press(["\x03"]);
      await client.pause(150);
    }
  });
  return [
    {
      measure: `go to with ${count} sessions: first opening, and a key typed at once, ms`,
      figures: samples.median("first"),
      targets: [atMost(300)],
    },
    { measure: "the key after that, ms", figures: samples.median("cleared") },
    { measure: "later openings, ms", figures: samples.median("later"), targets: [atMost(16)] },
    { measure: "each key, ms", figures: samples.median("key"), targets: [atMost(16)] },
  ];
}

export async function measure(bench: Bench): Promise<Row[]> {
  return [
    ...await switching(bench),
    ...await hiding(bench),
    ...await manyTabs(bench),
    ...await goingTo(bench),
  ];
}
