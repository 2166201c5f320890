/** The bar as the config's formats have it, and the commands that those run. */

import { localSocket } from "../../state/folders.ts";
import type { Rect } from "../../state/layout/geometry.ts";
import { Timer } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { describeWall, type Onlooker } from "../model/description.ts";
import { waitersOf } from "../model/waiting.ts";
import type { Tab, Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import { runShell } from "../tmux/control.ts";
import type { Position } from "../tmux/facts.ts";
import { expandFormat, type FormatTerms } from "../tmux/formats.ts";
import { restyle, runsOf, type StyledBar, type StyledRun } from "../tmux/styles.ts";
import { TmuxView } from "../tmux/view.ts";

const USUAL_INTERVAL_SECONDS = 15;
/** A command may hold a folder or a title, and so be new each time. */
const MAX_COMMANDS = 32;

interface Job {
  output: string;
  isRunning: boolean;
  isWanted: boolean;
}

/** What it needs of a viewer. */
export interface BarOwner extends Onlooker {
  readonly wall: Wall;
  readonly tabs: readonly Tab[];
  readonly arrangement: { zoomed: boolean; area: Rect };
  redraw(): void;
}

export class CustomBar {
  readonly #jobs = new Map<string, Job>();
  readonly #timer: Timer;

  constructor(readonly viewer: BarOwner) {
    this.#timer = new Timer(() => this.#tick(), viewer.wall.clock);
    this.#schedule();
  }

  view(): StyledBar {
    const { viewer } = this, { wall, wall: { config }, tabs, arrangement: { area } } = viewer;
    const listener = {
      area,
      viewer,
      mayKnow: (): boolean => true,
      hostOf: ({ host }: Pane): string => wall.names.label(host.line),
    };
    const asker = {
      socket: localSocket(),
      pid: Deno.pid,
      variable: (name: string) => Deno.env.get(name),
    };
    const view = new TmuxView(
        describeWall(wall, tabs, listener, waitersOf(wall).length),
        new Map(),
        asker,
      ),
      { current } = view;
    const terms: FormatTerms = {
      into: "styled",
      now: new Date(),
      command: (line) => this.#outputOf(line),
    };
    const expand = (format: string, at: Position | undefined): string => {
      try {
        return expandFormat(format, view.scope(at), terms);
      } catch (error) {
        return messageOf(error);
      }
    };
    const plain = { fg: 0, bg: 0 },
      style = restyle(plain, expand(config.bar_style ?? "", current), plain);
    const runs = (format: string | undefined, at = current): StyledRun[] | undefined =>
      format === undefined ? undefined : runsOf(expand(format, at), style);
    return {
      style,
      left: runs(config.bar_left),
      right: runs(config.bar_right),
      tabs: current?.workspace.tabs.map((tab) =>
        runs(
          tab.isActive ? config.bar_tab_current : config.bar_tab,
          view.within(current.workspace, tab),
        )
      ) ?? [],
    };
  }

  close(): void {
    this.#timer.clear();
  }

  #outputOf(line: string): string {
    if (!this.#jobs.has(line) && this.#jobs.size < MAX_COMMANDS) {
      this.#run(
        line,
        this.#jobs.getOrInsert(line, { output: "", isRunning: false, isWanted: true }),
      );
    }
    const job = this.#jobs.get(line);
    if (job) job.isWanted = true;
    return job?.output ?? "";
  }

  async #run(line: string, job: Job): Promise<void> {
    job.isRunning = true;
    const { text } = await runShell(line, {}).catch(() => ({ text: "" }));
    job.isRunning = false;
    if (job.output !== (job.output = text.trimEnd().split("\n").at(-1)!.slice(0, 1000))) {
      this.viewer.redraw();
    }
  }

  #schedule(): void {
    const seconds = this.viewer.wall.config.bar_interval ?? USUAL_INTERVAL_SECONDS;
    if (seconds > 0) this.#timer.set(1000 * seconds);
  }

  #tick(): void {
    for (const [line, job] of this.#jobs) {
      if (job.isRunning) continue;
      if (job.isWanted) this.#run(line, job);
      else this.#jobs.delete(line);
      job.isWanted = false;
    }
    this.viewer.redraw();
    this.#schedule();
  }
}
