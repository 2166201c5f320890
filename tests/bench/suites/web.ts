/** `mux web` in Chromium, on loopback. The peers have no such wall, so they sit out. */

import type { Browser } from "playwright-core";
import { toBytes, toText } from "../../../term/bytes.ts";
import { encodeBody } from "../../../wire/protocol.ts";
import { TcpRelay } from "../../support/relay.ts";
import { Hub, launchBrowser, Tab } from "../../support/web.ts";
import type { Bench } from "../bench.ts";
import { SIZE } from "../client.ts";
import { corpus, LINES } from "../corpus.ts";
import { PROMPT } from "../markers.ts";
import { megabytesOf } from "../processes.ts";
import type { Row } from "../report.ts";
import type { Rig } from "../rig.ts";
import { createSessions } from "../sessions.ts";
import { EXECUTABLE, MUX } from "../subjects.ts";
import { atMost } from "../targets.ts";

const PANES = ["a", "b", "c", "d", "e", "f", "g", "h"];
const VIEWPORT = { width: 1920, height: 1080 };
/** What the hub's heap gains or loses between two looks anyway. */
const HEAP_NOISE_MB = 5;

/** For the page: `when(holds)` is the page's clock at the first change of the DOM that satisfies it. */
const WATCHER = `
  globalThis.when = (holds) => new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (holds()) observer.disconnect(), resolve(performance.now());
    });
    observer.observe(document, { childList: true, characterData: true, subtree: true });
  });
  globalThis.painted = when(() =>
    [...document.querySelectorAll(".pane .screen")]
      .filter((rows) => rows.textContent.includes("${PROMPT}")).length === ${PANES.length}
  ).then(() => new Promise((resolve) =>
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
  ));
  addEventListener("keydown", (event) => globalThis.pressed = event.timeStamp, true);`;

/** Leaves the terminal wall, and serves two rows of shells that each show `screenful`. */
async function serveWall(rig: Rig, screenful: string): Promise<Hub> {
  const { env, home } = rig, host = `--sock ${env.MUX_SOCK}`;
  await rig.detach();
  Deno.writeTextFileSync(env.ENV, `cat ${screenful}\n`, { append: true });
  // Echoes are guessed only at a prompt that has the hooks.
  Deno.writeTextFileSync(`${rig.home}/.bash_profile`, `PS1='${PROMPT} '\n`);
  await createSessions(
    rig,
    PANES,
    (name) => name === "c" ? { env: { ...rig.env, SHELL: "/bin/bash" } } : {},
  );
  const row = (names: string[]): string =>
    `  beside\n${names.map((name) => `    pane ${host}#${name}\n`).join("")}`;
  Deno.writeTextFileSync(
    `${home}/.local/state/mux/layout`,
    `mux-layout 1\nstacked\n${row(PANES.slice(0, 4))}${row(PANES.slice(4))}`,
  );
  const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
  const hub = await Hub.start({
    spawn: (args) => new Deno.Command(EXECUTABLE, { args, env, clearEnv: true, ...pipes }).spawn(),
  });
  await hub.shows(PANES.map((name) => `${name}:live`).join(" "));
  return hub;
}

/** A tab with nothing cached, and the time from asking for the page until every pane is drawn. */
async function load(browser: Browser, hub: Pick<Hub, "url">): Promise<{ tab: Tab; ms: number }> {
  const tab = await Tab.open(browser, new URL("about:blank"), { viewport: VIEWPORT });
  await tab.page.addInitScript(WATCHER);
  await tab.page.goto(hub.url.href);
  return { tab, ms: await tab.page.evaluate("painted") };
}

/** Types in every pane, which gives its session the pane's size, and closes the tab. */
async function fitToPage(tab: Tab): Promise<void> {
  await using _closed = tab;
  for (const [index, name] of PANES.entries()) {
    await tab.chord(`${index + 1}`);
    await tab.page.keyboard.type("echo FIT$((1+1))\n");
    await tab.shows(name, "FIT2");
  }
}

/** The milliseconds from each of `count` keys until its echo is in the focused pane's DOM. */
async function echoTimes({ page }: Tab, count: number): Promise<number[]> {
  const times: number[] = [];
  for (let i = 0; i < count; i++) {
    await page.evaluate(`{
      const rows = document.querySelector(".focused .screen");
      const echoes = () => rows.textContent.split("X").length, before = echoes();
      globalThis.echoed = when(() => echoes() > before).then((now) => now - pressed);
    } 0`);
    // Uneven gaps, so that keys do not fall into step with the frames.
    await page.waitForTimeout(6 + i * 7 % 17);
    await page.keyboard.press("X");
    times.push(await page.evaluate("echoed"));
  }
  await page.keyboard.press("Control+u");
  return times;
}

/** The time between frames while the focused pane scrolls through all of its history, and a few rows at a time. */
function scrollFrames({ page }: Tab): Promise<number[]> {
  return page.evaluate(`(async () => {
    const box = document.querySelector(".focused .screen"), gaps = [];
    let last = await new Promise(requestAnimationFrame);
    for (let i = 0; i < 600; i++) {
      box.scrollTop -= i < 300 ? 60 : box.scrollHeight / 300;
      gaps.push(-last + (last = await new Promise(requestAnimationFrame)));
    }
    return gaps;
  })()`);
}

/** Opens a WebSocket and a viewer, and reads nothing after the answer. */
async function stalledTab(hub: Hub): Promise<Deno.Conn> {
  const connection = await Deno.connect({ hostname: "127.0.0.1", port: Number(hub.url.port) });
  await connection.write(toBytes(
    `GET /socket?token=${hub.token} HTTP/1.1\r\nhost: ${hub.url.host}\r\n` +
      "upgrade: websocket\r\nconnection: upgrade\r\nsec-websocket-version: 13\r\n" +
      `sec-websocket-key: ${new Uint8Array(16).toBase64()}\r\n\r\n`,
  ));
  const answer = new Uint8Array(12);
  await connection.read(answer);
  if (!toText(answer).endsWith("101")) throw new Error(`the hub answered ${toText(answer)}`);
  const open = encodeBody({ kind: "open", size: SIZE, isNarrow: false });
  // One short text frame, under a mask of zeros.
  await connection.write(Uint8Array.of(0x81, 0x80 | open.length, 0, 0, 0, 0, ...open));
  return connection;
}

export async function measure(bench: Bench): Promise<Row[]> {
  const megabytes = bench.size(32, 1), keys = bench.size(150, 30), floods = bench.size(5, 1);
  const flood = bench.file("flood", corpus(LINES.ASCII, megabytes));
  const screenful = bench.file("screenful", corpus(LINES.colour, 0.02));
  const samples = await bench.race(
    { subjects: [MUX], rounds: 1, history: 100_000 },
    async (rig, record) => {
      await using hub = await serveWall(rig, screenful);
      const weightAfterFloods = async (): Promise<number> => {
        const args = ["a", "run", "h", "--", `cat ${`${flood} `.repeat(floods)}`];
        const options = { args, env: rig.env, clearEnv: true, stdout: "null" } as const;
        const { success } = await new Deno.Command(EXECUTABLE, options).output();
        if (!success) throw new Error("the flood did not run");
        return megabytesOf([hub.child.pid]);
      };
      {
        await using browser = await launchBrowser();
        const timeLoads = async (measure: string): Promise<void> => {
          for (let i = 0; i < bench.size(7, 2); i++) {
            const { tab, ms } = await load(browser, hub);
            await using _closed = tab;
            record(measure, ms);
          }
        };
        await timeLoads("large");
        await fitToPage((await load(browser, hub)).tab);
        await timeLoads("fitted");
        const { tab } = await load(browser, hub), { keyboard } = tab.page;
        await tab.chord("2");
        await tab.focusIs("b");
        record("quiet", ...await echoTimes(tab, keys));
        await tab.chord("1");
        await keyboard.type(`while :; do cat ${flood}; done\n`);
        await tab.shows("a", /^\d+ [a-z]+ /);
        await tab.chord("2");
        await tab.focusIs("b");
        record("flooded", ...await echoTimes(tab, keys));
        await tab.chord("1");
        await keyboard.press("Control+c");
        await tab.shows("a", PROMPT);
        record("frames", ...await scrollFrames(tab));
        await tab.page.close();

        using relay = await TcpRelay.start(Number(hub.url.port));
        relay.delayMs = 100;
        const far =
          (await load(browser, { url: Object.assign(hub.url, { port: relay.port }) })).tab;
        await far.chord("3");
        await far.page.keyboard.type("PS1='> '\n");
        await far.shows("c", /^> $/);
        await far.page.keyboard.type("echo ", { delay: 150 });
        record("far", ...await echoTimes(far, 30));
      }
      const before = await weightAfterFloods();
      using _stalled = await stalledTab(hub);
      record("growth", await weightAfterFloods() - before);
    },
  );
  const beside = `beside a repeated ${megabytes} MB flood`;
  return [{
    measure: `${PANES.length} full panes drawn after loading, ms`,
    figures: samples.median("fitted"),
    targets: [atMost(500)],
  }, {
    measure: `the same when each session is ${SIZE.cols}x${SIZE.rows}, ms`,
    figures: samples.median("large"),
    targets: [atMost(500)],
  }, {
    measure: "echo in the DOM, ms",
    figures: samples.median("quiet"),
  }, {
    measure: `echo in the DOM ${beside}, ms`,
    figures: samples.median("flooded"),
    targets: [atMost(25)],
  }, {
    measure: "the same at the 95th percentile, ms",
    figures: samples.percentile("flooded", 95),
  }, {
    measure: "echo with the hub 200 ms away, ms",
    figures: samples.median("far"),
    targets: [atMost(25)],
  }, {
    measure: "a frame while scrolling 100,000 lines, p99, ms",
    figures: samples.percentile("frames", 99),
  }, {
    measure: "the longest of those frames, ms",
    figures: samples.percentile("frames", 100),
    targets: [atMost(32)],
  }, {
    measure: `hub growth over ${floods * megabytes} MB with a tab that reads nothing, MB of PSS`,
    figures: samples.median("growth"),
    targets: [atMost(HEAP_NOISE_MB)],
  }];
}
