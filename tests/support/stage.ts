/** Walls with no terminal, socket or real clock: their files are real, and their hosts are in memory. */

import { parseConfig } from "../../state/config.ts";
import { withLock } from "../../state/files.ts";
import type { Host } from "../../state/host.ts";
import { allLeaves, type Layout } from "../../state/layout/layout.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { Workspaces } from "../../state/layout/workspaces.ts";
import { parseKey } from "../../term/input/keys.ts";
import { runOnWall } from "../../wall/app/scripts.ts";
import type { Answer } from "../../wall/commands/command.ts";
import { COMMANDS, RUNNER } from "../../wall/commands/table.ts";
import { parseInvocation } from "../../wall/config/arguments.ts";
import { type Settings, settingsOf } from "../../wall/config/settings.ts";
import { Input } from "../../wall/input/input.ts";
import { Wall, type WallOptions } from "../../wall/model/wall.ts";
import type { Alert } from "../../wall/panes/pane.ts";
import { type Scene, sceneOf } from "../../wall/viewer/scene.ts";
import { type FrontEnd, Viewer, type ViewerOptions } from "../../wall/viewer/viewer.ts";
import type { PastSession } from "../../wire/protocol.ts";
import { FakeClock } from "./clock.ts";
import { until } from "./laptop.ts";
import { FAST_DISK, MemoryDaemon } from "./memory_daemon.ts";

/** Someone at a viewer. */
export class Seat implements FrontEnd {
  readonly viewer: Viewer;
  readonly input: Input;
  readonly alerts: Alert[] = [];
  hasLeft = false;

  constructor(readonly stage: Pick<Stage, "wall" | "settle">, options: Partial<ViewerOptions>) {
    this.viewer = new Viewer(stage.wall, this, RUNNER, {
      size: { cols: 160, rows: 41 },
      ...options,
    });
    this.input = new Input(this.viewer);
    this.viewer.open();
  }

  get scene(): Scene {
    return sceneOf(this.viewer);
  }

  /** The sessions on show, with a star at the focus. */
  get shown(): string {
    return this.scene.panes.map(({ session, focused }) => (focused ? "*" : "") + session).join(" ");
  }

  /** The labels of the popup's list. */
  get listed(): string[] {
    const { popup } = this.scene;
    return popup?.kind === "list" ? popup.rows.map(({ label }) => label) : [];
  }

  /** Presses keys that are written as in the config, with `P` for the prefix. */
  press(keys: string): Promise<void> {
    const { prefix } = this.stage.wall.settings.keymap;
    for (const name of keys.split(" ")) {
      this.input.handle({ kind: "key", key: parseKey(name === "P" ? prefix : name)! });
    }
    this.input.flush();
    return this.stage.settle();
  }

  type(text: string): Promise<void> {
    return this.press([...text].map((char) => char === " " ? "Space" : char).join(" "));
  }

  /** Runs a command that is written as in the config. */
  run(line: string): Promise<void> {
    this.input.handle({ kind: "command", invocation: parseInvocation(line, COMMANDS) });
    return this.stage.settle();
  }

  redraw(): void {}
  painted(): void {}

  alerted(alert: Alert): void {
    this.alerts.push(alert);
  }

  leave(): void {
    this.hasLeft = true;
  }
}

/** Its hosts are `one` and `two`, which have every session that the first layout names. */
export class Stage implements AsyncDisposable {
  readonly clock = new FakeClock();
  readonly folder = Deno.makeTempDirSync({ dir: FAST_DISK, prefix: "mux-stage-" });
  readonly settings: Settings;
  readonly #walls: Wall[] = [];
  readonly one = new MemoryDaemon(this.clock);
  readonly two = new MemoryDaemon(this.clock);
  readonly wall: Wall;

  /** Each of `tabs` is a name and its panes side by side, as in `api one#a two#b`. */
  constructor(tabs: string[], config = "") {
    const lines = tabs.map((tab) => tab.split(" ")).flatMap(([name, ...panes]) => [
      `tab ${name}\n beside\n`,
      ...panes.map((pane) => `  pane ${pane}\n`),
    ]);
    Deno.writeTextFileSync(`${this.folder}/hosts`, "one\ntwo\n");
    Deno.writeTextFileSync(`${this.folder}/layout`, `mux-layout 2\n${lines.join("")}`);
    for (const { host, session } of allLeaves(this.layout)) {
      if (!this.daemonOf(host).sessions.has(session)) this.daemonOf(host).create(session);
    }
    this.settings = parseConfig(config, "config.toml", (config) => settingsOf(config, COMMANDS));
    this.wall = this.openWall();
  }

  /** The tabs of every workspace, as the files have them. */
  get layout(): Layout {
    const { all } = new Workspaces(new LayoutStore(this.folder));
    for (const { refusal } of all) if (refusal) throw refusal;
    return { ...all[0].layout, tabs: all.flatMap(({ layout }) => layout.tabs) };
  }

  daemonOf(line: string): MemoryDaemon {
    return line === "two" ? this.two : this.one;
  }

  /** Another wall on the same files and hosts, as another process would have. */
  openWall(options: Partial<WallOptions> = {}): Wall {
    const dial = ({ line }: Host) => this.daemonOf(line).connect();
    const wall = new Wall(new LayoutStore(this.folder, this.clock), {
      settings: this.settings,
      dial,
      ...options,
    });
    if (options.script) return wall;
    wall.start();
    this.#walls.push(wall);
    return wall;
  }

  /** Starts `mux w LINE`, as from the session `caller`. */
  script(line: string, caller?: PastSession): Promise<Answer> {
    return runOnWall(
      this.openWall({ script: { prompting: "never" } }),
      parseInvocation(line, COMMANDS),
      caller,
    );
  }

  /** Lets time pass until `work` is done, and then has every wall read the files. */
  async finish<T>(work: Promise<T>, meanwhile = () => {}): Promise<T> {
    let isDone = false;
    work.finally(() => isDone = true).catch(() => {});
    for (let round = 1; !isDone; round++) {
      await withLock(this.folder, () => {}).then(() => this.clock.pass(25));
      if (round % 20 === 0) meanwhile();
      if (round > 5000) throw new Error("it never finishes");
    }
    await this.settle();
    return work;
  }

  /** Lets time pass until `holds` does. */
  async until(holds: () => boolean): Promise<void> {
    await until(async () => (await this.settle(), holds()), `${holds}`);
  }

  closeWall(wall: Wall): Promise<void> {
    this.#walls.splice(this.#walls.indexOf(wall), 1);
    return wall.close();
  }

  get walls(): readonly Wall[] {
    return this.#walls;
  }

  /** The panes of each tab, as they are given to the constructor. */
  get tabs(): string[] {
    return this.wall.tabs.map(({ name, panes }) =>
      [name, ...panes.map(({ label }) => label)].join(" ")
    );
  }

  async seat(options: Partial<ViewerOptions> = {}, wall: Wall = this.wall): Promise<Seat> {
    const seat = new Seat({ wall, settle: () => this.settle() }, options);
    await this.settle();
    return seat;
  }

  /** Waits for the hosts' answers and for the saves, in next to no time. */
  async settle(): Promise<void> {
    for (let round = 0; round < 3; round++) {
      await this.clock.pass(30);
      for (const { registry } of [this.one, this.two]) await registry.savedSessions.settled;
      for (const { workspaces } of this.#walls) {
        await workspaces.saved().then(() => workspaces.refresh());
      }
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.finish(Promise.all([...this.#walls].map((wall) => this.closeWall(wall))));
    for (const daemon of [this.one, this.two]) await daemon[Symbol.asyncDispose]();
    Deno.removeSync(this.folder, { recursive: true });
  }
}
