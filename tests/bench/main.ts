/**
 * Races dist/mux against the tmux and zellij on the PATH, and prints Markdown.
 *
 *     deno task bench [--quick] [SUITE...]
 */

import { messageOf } from "../../system/errors.ts";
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
  scrollback: ["Scrolling and searching", () => import("./suites/scrollback.ts")],
  history: ["The cost of history", () => import("./suites/history.ts")],
  crowd: ["Many sessions and clients", () => import("./suites/crowd.ts")],
  upgrade: ["Upgrading in place", () => import("./suites/upgrade.ts")],
  remote: ["Over ssh, on loopback", () => import("./suites/remote.ts")],
  backends: ["A tmux session as a pane", () => import("./suites/backends.ts")],
  web: ["In a browser", () => import("./suites/web.ts")],
};

const asked = Deno.args.filter((word) => word !== "--quick");
if (Deno.build.os !== "linux" || asked.some((name) => !Object.hasOwn(SUITES, name))) {
  console.error(`usage, on Linux: deno task bench [--quick] [${Object.keys(SUITES).join("|")}]...`);
  Deno.exit(2);
}

const bench = new Bench(Deno.args.includes("--quick"));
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
