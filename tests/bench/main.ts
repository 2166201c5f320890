/**
 * Races dist/mux against the tmux and zellij on the PATH, and prints Markdown.
 *
 *     deno task bench [--quick] [--rounds N] [--against COMMIT] [SUITE...]
 */

import { parseArgs } from "node:util";
import { messageOf } from "../../system/errors.ts";
import { buildCommit } from "../support/builds.ts";
import { Bench } from "./bench.ts";
import { heading, type Row, table } from "./report.ts";

type Suite = () => Promise<{ measure(bench: Bench): Promise<Row[]> }>;

/** A new suite is a file in `suites/` and a row here. */
const SUITES: Record<string, [title: string, load: Suite]> = {
  flood: ["Floods", () => import("./suites/flood.ts")],
  redraw: ["Redraws in a split wall", () => import("./suites/redraw.ts")],
  echo: ["Keystroke echo", () => import("./suites/echo.ts")],
  interrupt: ["Ctrl-C", () => import("./suites/interrupt.ts")],
  attach: ["Attach", () => import("./suites/attach.ts")],
  memory: ["Memory", () => import("./suites/memory.ts")],
  idle: ["At rest", () => import("./suites/idle.ts")],
  tabs: ["Tabs", () => import("./suites/tabs.ts")],
  workspaces: ["Workspaces", () => import("./suites/workspaces.ts")],
  scrollback: ["Scrolling and searching", () => import("./suites/scrollback.ts")],
  history: ["The cost of history", () => import("./suites/history.ts")],
  pressure: ["Long histories under pressure", () => import("./suites/pressure.ts")],
  restore: ["Saving and restoring", () => import("./suites/restore.ts")],
  agents: ["States, scripts and agents", () => import("./suites/agents.ts")],
  fleet: ["Worktrees and outcomes", () => import("./suites/fleet.ts")],
  tools: ["tmux's tools", () => import("./suites/tools.ts")],
  crowd: ["Many sessions and clients", () => import("./suites/crowd.ts")],
  upgrade: ["Upgrading in place", () => import("./suites/upgrade.ts")],
  remote: ["Over ssh, on loopback", () => import("./suites/remote.ts")],
  typing: ["Typing at 200 ms", () => import("./suites/typing.ts")],
  copy: ["Copying files", () => import("./suites/copy.ts")],
  pictures: ["Pictures", () => import("./suites/pictures.ts")],
  backends: ["A tmux session as a pane", () => import("./suites/backends.ts")],
  web: ["In a browser", () => import("./suites/web.ts")],
};

const { values: { quick = false, rounds = quick ? "1" : "7", against }, positionals: asked } =
  parseArgs({
    options: {
      quick: { type: "boolean" },
      rounds: { type: "string" },
      against: { type: "string" },
    },
    allowPositionals: true,
  });
if (Deno.build.os !== "linux" || asked.some((name) => !Object.hasOwn(SUITES, name))) {
  console.error(
    `usage, on Linux: deno task bench [OPTION...] [${Object.keys(SUITES).join("|")}]...`,
  );
  Deno.exit(2);
}

const bench = new Bench(quick, Number(rounds), against && await buildCommit(against));
console.log(heading(bench));
await bench.warmUp();
for (const name of asked.length > 0 ? asked : Object.keys(SUITES)) {
  const [title, load] = SUITES[name], start = performance.now();
  try {
    console.log(`\n### ${title}\n\n${table(await (await load()).measure(bench))}`);
  } catch (error) {
    bench.failures.push(messageOf(error));
  }
  for (const failure of bench.failures.splice(0)) {
    console.log(`\nFailed in ${name}: ${failure}`);
    Deno.exitCode = 1;
  }
  console.error(`(${name} took ${((performance.now() - start) / 1000).toFixed(0)} s)`);
}
Deno.exit();
