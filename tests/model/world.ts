/** Two walls, a page and scripts over two daemons, and the steps that the model test takes there. */

import type { Session } from "../../daemon/session/session.ts";
import { allLeaves } from "../../state/layout/layout.ts";
import type { PaneNode } from "../../state/layout/tree.ts";
import { MuxError } from "../../system/errors.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { parseInvocation } from "../../wall/config/arguments.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import type { Pane } from "../../wall/panes/pane.ts";

import type { MemoryDaemon } from "../support/memory_daemon.ts";
import { Stage } from "../support/stage.ts";
import { Expectations, type Line } from "./expectations.ts";
import { AtPage, atTerminal, type Person } from "./people.ts";

const NAMES = ["a", "b", "job", "0", "1"];
const TABS = ["main", "t", "u"];
const SIZE = { cols: 200, rows: 60 };
/** Longer than any wait for a redial. */
const REDIAL_MS = 9000;

/** `who` and `pick` choose among whatever there is by then. Unless it `waits`, the next one races it. */
export interface Step {
  kind: keyof typeof STEPS;
  who: number;
  pick: number;
  waits: boolean;
}

function among<T>(items: readonly T[], pick: number): T {
  return items[pick % items.length];
}

export class World implements AsyncDisposable {
  readonly stage = new Stage(["main one#a two#b one#0", "t one#job one#a"]);
  readonly expected = new Expectations(this.stage);
  readonly page = new AtPage(this.stage.openWall({ hasFarViewers: true }));
  /** One whose wall is closed is missing. */
  readonly people: (Person | undefined)[] = [
    atTerminal(this.stage, this.stage.wall, SIZE),
    atTerminal(this.stage, this.stage.openWall(), SIZE),
    this.page,
  ];
  readonly open = new Map<Person, Line>();
  /** Commands, scripts and closing walls. */
  underWay: Promise<unknown>[] = [];
  undos = 0;
  hasMovedTabs = false;

  async take(step: Step): Promise<void> {
    await STEPS[step.kind](this, step);
    // People go on typing through it all.
    for (const [person, line] of this.open) this.press(person, line.letter);
    if (step.waits) await this.check();
    else await this.stage.clock.pass(step.pick % 3);
  }

  async check(): Promise<void> {
    await this.stage.finish(Promise.allSettled(this.underWay.splice(0)), () => {
      for (const [person, line] of this.open) this.press(person, line.letter);
    });
    this.expected.checkPanes(this.undos);
    this.expected.checkSessions();
    this.undos = 0;
  }

  /** Mends every link, and checks all that has happened. */
  async conclude(): Promise<void> {
    await this.mend();
    this.expected.checkWalls();
    this.expected.checkLines();
  }

  async mend(): Promise<void> {
    for (const person of [...this.open.keys()]) this.endLine(person);
    this.stage.one.isDown = this.stage.two.isDown = false;
    await this.check();
    await this.stage.clock.pass(REDIAL_MS);
    await this.check();
  }

  /** In one batch, so that nobody else's keys come between them. */
  press(person: Person, ...names: string[]): void {
    this.open.get(person)!.typed += names.join("").replace("Enter", "\r");
    person.input(...names.map((name): ViewerInput => ({ kind: "key", key: { name, mods: 0 } })));
  }

  endLine(person: Person): void {
    const line = this.open.get(person);
    if (line) this.press(person, line.letter, "Enter");
    this.open.delete(person);
  }

  /** Gives the command that `choose` spells for the focused pane, if someone is there to. */
  command({ who }: Step, choose: (pane: Pane) => string): void {
    const person = this.people[who];
    if (!person?.viewer.focused) return;
    this.endLine(person);
    const { viewer } = person, { run } = viewer;
    viewer.run = (...args) => {
      const running = run.apply(viewer, args);
      return this.underWay.push(running), running;
    };
    person.input({
      kind: "command",
      invocation: parseInvocation(choose(viewer.focused!), COMMANDS),
    });
    viewer.run = run;
  }

  /** Runs the command that `choose` spells for one of the file's panes. */
  script({ pick }: Step, choose: (pane: PaneNode) => string, isCaller = false): void {
    const pane = among(allLeaves(this.stage.layout), pick);
    if (!pane?.uid) return;
    const caller = isCaller ? { name: pane.session, uid: pane.uid } : undefined;
    this.underWay.push(this.stage.script(choose(pane), caller).catch(unlessRefusal));
  }

  create(daemon: MemoryDaemon, name: string): void {
    const isAutomatic = /\d/.test(name), { uid } = daemon.create(name, { isAutomatic });
    if (!isAutomatic) this.expected.chosen.add(uid);
  }

  /** Gives `name` to a new session, and another to the one that has it. */
  reuseName(daemon: MemoryDaemon, name: string, pick: number): void {
    const holder = daemon.sessions.get(name), free = freeNameOn(daemon, pick);
    if (holder && !free) return;
    if (holder) this.expected.chosen.add(holder.uid);
    if (holder) daemon.rename(name, free!);
    this.create(daemon, name);
  }

  daemon({ who }: Step): MemoryDaemon {
    return who === 1 ? this.stage.two : this.stage.one;
  }

  session(step: Step): Session | undefined {
    return among([...this.daemon(step).sessions.values()], step.pick);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stage[Symbol.asyncDispose]();
  }
}

function unlessRefusal(error: unknown): void {
  if (!(error instanceof MuxError)) throw error;
}

function freeNameOn({ sessions }: MemoryDaemon, pick: number): string | undefined {
  return among(NAMES.filter((name) => !sessions.has(name)), pick >> 4);
}

export const STEPS = {
  line(world: World, { who }: Step) {
    const person = world.people[who], { lines } = world.expected;
    if (person && world.open.has(person)) return world.endLine(person);
    if (!person?.viewer.focused || person.viewer.popup) return;
    const letter = String.fromCodePoint(0x4e00 + lines.length);
    const { uid } = person.viewer.focused.leaf;
    lines.push({ letter, uid, typed: "", person, toldFrom: person.told.length });
    world.open.set(person, lines.at(-1)!);
    world.press(person, letter, "x");
  },
  /** A card takes the session's place in the middle of a line, which goes on with an `x` after a pause. */
  async hesitates(world: World, step: Step) {
    await world.mend();
    STEPS.line(world, step);
    const person = world.people[step.who], pane = person?.viewer.focused;
    if (!pane || !world.open.has(person)) return;
    await world.check();
    await STEPS.restart(world, { ...step, who: pane.host.line === "two" ? 1 : 0 });
    await world.stage.clock.pass(REDIAL_MS);
    if (person.viewer.focused === pane) world.press(person, "x");
    else world.open.delete(person);
  },
  split: (world: World, step: Step) =>
    world.command(
      step,
      () => among(["split_beside", "split_below", "new_tab", "float"], step.pick),
    ),
  look: (world: World, step: Step) =>
    world.command(step, () => among(["focus_next", "next_tab", "restore"], step.pick)),
  move: (world: World, step: Step) =>
    world.command(
      step,
      ({ key }) => (world.expected.moved.add(key), `move --tab ${among(TABS, step.pick)}`),
    ),
  remove: (world: World, step: Step) =>
    world.command(step, ({ key }) => (world.expected.removed.add(key), "remove")),
  // Undo of a step from before a tab changed its workspace may take all of that tab.
  undo: (world: World, step: Step) =>
    world.hasMovedTabs || world.command(step, () => (world.undos++, "undo")),
  async "moves a tab"(world: World, step: Step) {
    if (world.undos > 0) await world.check();
    world.hasMovedTabs = true;
    world.command(
      step,
      () => `move_tab_to ${among(["local:default", "local:api", "two:far"], step.pick)}`,
    );
  },
  switches: (world: World, step: Step) => world.command(step, () => "next_workspace"),
  "script splits": (world: World, step: Step) => world.script(step, () => "split", true),
  "script moves": (world: World, step: Step) =>
    world.script(
      step,
      ({ key }) => (world.expected.moved.add(key), `move @${key} --tab ${TABS[step.who]}`),
    ),
  "script removes": (world: World, step: Step) =>
    world.script(step, ({ key }) => (world.expected.removed.add(key), `remove @${key}`)),
  "script ends its own": (world: World, step: Step) =>
    world.script(step, ({ uid }) => (world.expected.over.add(uid!), "end --force"), true),
  /** Another session has the name by the time that the request to end it arrives. */
  async "script ends a moving target"(world: World, step: Step) {
    let target: PaneNode | undefined;
    world.script(step, (pane) => (target = pane, "end --force"), true);
    if (!target) return;
    world.expected.over.add(target.uid!);
    const daemon = world.stage.daemonOf(target.host), { lookUp } = daemon.registry;
    daemon.registry.lookUp = (wanted) => {
      daemon.registry.lookUp = lookUp;
      world.reuseName(daemon, target!.session, step.pick);
      return daemon.registry.lookUp(wanted);
    };
    await world.check();
    daemon.registry.lookUp = lookUp;
  },
  "script names nothing": (world: World, step: Step) =>
    world.script(step, () => among(["end --force", "remove", "remove_tab"], step.who)),
  rename(world: World, step: Step) {
    const session = world.session(step), name = freeNameOn(world.daemon(step), step.pick);
    if (!session || !name) return;
    world.expected.chosen.add(session.uid);
    world.daemon(step).rename(session.name, name);
  },
  create(world: World, step: Step) {
    const name = freeNameOn(world.daemon(step), step.pick);
    if (name) world.create(world.daemon(step), name);
  },
  reuse(world: World, step: Step) {
    const pane = among(allLeaves(world.stage.layout), step.pick);
    if (pane) world.reuseName(world.stage.daemonOf(pane.host), pane.session, step.pick);
  },
  exit(world: World, step: Step) {
    const session = world.session(step);
    if (!session) return;
    world.expected.over.add(session.uid);
    world.daemon(step).exit(session.name, 1);
  },
  cut: (world: World, step: Step) => world.daemon(step).cut(),
  async blip(world: World, step: Step) {
    world.daemon(step).cut();
    await world.stage.clock.pass(1);
    world.daemon(step).isDown = false;
  },
  mend: (world: World) => world.mend(),
  restart(world: World, step: Step) {
    for (const { uid } of world.daemon(step).sessions.values()) world.expected.stopped.add(uid);
    return world.daemon(step).restart();
  },
  "close or open"(world: World, { who }: Step) {
    const { stage, people, page, open } = world, person = people[who];
    if (person === page) return page.reconnect();
    people[who] = person ? undefined : atTerminal(stage, stage.openWall(), SIZE);
    if (!person) return;
    // Nobody is left to be told of what is still on its way.
    for (const line of world.expected.lines.filter((line) => line.person === person)) {
      line.isAbandoned = line === open.get(person) ||
        person.told.slice(line.toldFrom).some((text) => /held/.test(text));
    }
    open.delete(person);
    person.viewer.close();
    world.underWay.push(stage.closeWall(person.viewer.wall));
  },
};
