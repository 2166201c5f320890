/** Switching workspaces, a wall of many, and one whose home is far away. */

import { delay } from "../../../system/clock.ts";
import { PROMPT } from "../markers.ts";
import { Desk } from "../../support/desk.ts";
import { MUX } from "../subjects.ts";
import { TcpRelay } from "../../support/relay.ts";
import { PREFIX } from "../../support/remote.ts";
import { Sshd } from "../../support/sshd.ts";
import type { Bench } from "../bench.ts";
import type { Row } from "../report.ts";
import type { Outcome } from "../samples.ts";
import { createSessions } from "../sessions.ts";
import { atMost, timesOwn } from "../targets.ts";

const FAR_MS = 200;

function tabOf(names: string[], index: number): string {
  return `tab t${index}\n beside\n${names.map((name) => `  pane local#${name}\n`).join("")}`;
}

async function local(bench: Bench): Promise<Row[]> {
  const count = bench.size(20, 2),
    names = Array.from({ length: count }, (_, i) => [..."01234"].map((tab) => `w${i}.${tab}`));
  const samples = await bench.race({ subjects: [MUX] }, async (rig, record) => {
    const folder = `${rig.home}/.local/state/mux`;
    const measure = async (name: string): Promise<void> => {
      for (let i = 0; i < bench.size(5, 1); i++) {
        await rig.detach();
        await rig.open().expect(PROMPT);
        record(`attach ${name}`, rig.client.age);
        await rig.client.pause(500);
        if (i === 0) record(`echo ${name}`, ...await rig.echoTimes(bench.size(150, 10)));
      }
    };
    await createSessions(rig, names.flat());
    await measure("one");
    Deno.mkdirSync(`${folder}/workspaces`);
    for (const [i, tabs] of names.entries()) {
      const text = `mux-layout 2\n${tabs.map((name, index) => tabOf([name], index)).join("")}`;
      Deno.writeTextFileSync(`${folder}/workspaces/w${i}.layout`, text);
    }
    await measure("many");
    const { client } = rig;
    for (const [name, first, key] of [["workspace", "W", "W"], ["tab", ">", "'"]]) {
      await client.press([PREFIX, first]);
      const markers = [(await rig.run("true")).marker];
      await client.press([PREFIX, key]);
      markers.push((await rig.run("true")).marker);
      for (let i = 0; i < bench.size(41, 5); i++) {
        await client.pause(60);
        client.type(PREFIX);
        await client.pause(30);
        record(name, await client.time(key, markers[i % 2]));
      }
    }
  });
  const tab = samples.median("tab");
  return [
    { measure: "switching tabs, ms", figures: tab },
    {
      measure: "switching workspaces, ms",
      figures: samples.median("workspace"),
      targets: [timesOwn(1.5, "tabs", tab)],
    },
    ...["attach", "echo"].flatMap((step) => {
      const one = samples.median(`${step} one`);
      return [{ measure: `${step} with one pane, ms`, figures: one }, {
        measure: `${step} with ${count} workspaces of 5 tabs, ms`,
        figures: samples.median(`${step} many`),
        targets: [timesOwn(1.2, "one pane", one)],
      }];
    }),
  ];
}

/** Two laptops reach the home through one relay. */
async function far(bench: Bench): Promise<Row[]> {
  await using home = await Sshd.start();
  using relay = await TcpRelay.start(home.port);
  await using first = new Desk(home.clientConfig({ Port: relay.port }));
  await using second = new Desk(home.clientConfig({ Port: relay.port }));
  await home.mux("d", "start");
  for (const name of ["near", "far"]) await first.mux("w", "new_tab", "t", "--workspace", name);
  await first.mux("w", "home", "box", "--workspace", "far");
  relay.delayMs = FAR_MS / 2;
  const median = async (time: (round: number) => Promise<number>): Promise<Outcome> => {
    const times: number[] = [];
    for (let round = 0; round < bench.size(9, 1); round++) times.push(await time(round));
    return {
      figures: { mux: times.sort((a, b) => a - b)[times.length >> 1] },
      rounds: times.map((mux) => ({ mux })),
    };
  };
  const paint = (name: string) =>
    median(async () => {
      const start = performance.now(), wall = first.open(["-w", name]);
      await wall.waitFor(/^\$/m);
      const ms = performance.now() - start;
      await wall.close();
      return ms;
    });
  const near = await paint("near"), slow = await paint("far");
  const walls = [first.open(["-w", "far"]), second.open(["box", "-w", "far"])];
  const rename = async (name: string): Promise<number> => {
    walls[0].type(`${PREFIX}.${name}`);
    await walls[0].waitFor(`> ${name}`);
    const start = performance.now();
    walls[0].type("\r");
    await walls[1].waitFor(`1 ${name} `);
    return performance.now() - start;
  };
  await walls[1].waitFor("1 t ");
  await rename("warm");
  const edit = await median(async (round) => (await delay(2 * FAR_MS), rename(`n${round}`)));
  for (const wall of walls) await wall.close();
  relay.cut();
  const targets = [timesOwn(1.2, "a local one", near)];
  return [
    { measure: "first paint of a local workspace, ms", figures: near },
    { measure: `of one whose home is ${FAR_MS} ms away, ms`, figures: slow, targets },
    { measure: "of one whose home is down, ms", figures: await paint("far"), targets },
    {
      measure: "an edit showing on another laptop, ms",
      figures: edit,
      targets: [atMost(FAR_MS + 20, "a round trip and 20 ms")],
    },
  ];
}

export async function measure(bench: Bench): Promise<Row[]> {
  return [...await local(bench), ...await far(bench)];
}
