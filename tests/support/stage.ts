/** A wall with no terminal, socket or real clock: its files are real, and its hosts are in memory. */

import { parseConfig } from "../../state/config.ts";
import { allLeaves } from "../../state/layout/layout.ts";
import { LayoutStore } from "../../state/layout/store.ts";
import { parseKey } from "../../term/input/keys.ts";
import { parseInvocation } from "../../wall/config/arguments.ts";
import { COMMANDS, RUNNER } from "../../wall/commands/table.ts";
import { Input } from "../../wall/input/input.ts";
import type { Alert } from "../../wall/panes/pane.ts";
import { type Scene, sceneOf } from "../../wall/viewer/scene.ts";
import { settingsOf } from "../../wall/config/settings.ts";
import { type FrontEnd, Viewer, type ViewerOptions } from "../../wall/viewer/viewer.ts";
import { Wall } from "../../wall/model/wall.ts";
import { FakeClock, settle } from "./clock.ts";
import { MemoryDaemon } from "./memory_daemon.ts";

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
  readonly folder = Deno.makeTempDirSync({ prefix: "mux-stage-" });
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
    const store = new LayoutStore(this.folder, this.clock),
      daemonOf = (line: string) => line === "two" ? this.two : this.one;
    for (const { host, session } of allLeaves(store.layout)) {
      if (!daemonOf(host).sessions.has(session)) daemonOf(host).create(session);
    }
    const settings = parseConfig(config, "config.toml", (config) => settingsOf(config, COMMANDS));
    this.wall = new Wall(store, { settings, dial: ({ line }) => daemonOf(line).connect() });
    this.wall.start();
  }

  /** The panes of each tab, as they are given to the constructor. */
  get tabs(): string[] {
    return this.wall.tabs.map(({ name, panes }) =>
      [name, ...panes.map(({ label }) => label)].join(" ")
    );
  }

  async seat(options: Partial<ViewerOptions> = {}): Promise<Seat> {
    const seat = new Seat(this, options);
    await this.clock.pass(100);
    return seat;
  }

  /** Waits for the hosts' answers and for the saves, in no time. */
  async settle(): Promise<void> {
    for (let round = 0; round < 3; round++) {
      await settle();
      await this.wall.store.saved();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.wall.close();
    Deno.removeSync(this.folder, { recursive: true });
  }
}
