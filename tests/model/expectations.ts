/** What the model test expects of panes and lines. It knows nothing of how mux gets there. */

import { deepStrictEqual as same, equal, match, ok } from "node:assert";
import { leavesAndFloats, type TabLayout } from "../../state/layout/layout.ts";
import type { PaneNode } from "../../state/layout/tree.ts";
import type { MemoryPty } from "../support/memory_daemon.ts";
import type { Stage } from "../support/stage.ts";
import type { Person } from "./people.ts";

/** Each line is typed with a letter of its own, and has an `x` after the first. */
export interface Line {
  letter: string;
  /** The session where it was begun. */
  uid: string | undefined;
  typed: string;
  person: Person;
  /** How many notices that person had had by its start. */
  toldFrom: number;
  /** Its wall was closed under it. */
  isAbandoned?: boolean;
}

export class Expectations {
  readonly lines: Line[] = [];
  /** Panes that someone has taken away, and sessions that have exited or been ended. */
  readonly removed = new Set<string>();
  readonly moved = new Set<string>();
  readonly over = new Set<string>();
  /** Sessions that a restart has stopped, and the names that people have given to new ones. */
  readonly stopped = new Set<string>();
  readonly chosen = new Set<string>();
  #panes = new Map<string, PaneNode>();
  #wereOver = new Set<string>();

  constructor(readonly stage: Stage) {}

  get ptys(): MemoryPty[] {
    return [...this.stage.one.ptys, ...this.stage.two.ptys];
  }

  /** No pane is lost, doubled or bound to another session. `mayLose` more can go, as by an undo. */
  checkPanes(mayLose: number): void {
    const { tabs } = this.stage.layout, all = tabs.flatMap(leavesAndFloats);
    const now = new Map(all.map((pane) => [pane.key, pane]));
    equal(now.size, all.length, "a pane is there twice");
    const born = new Set(this.ptys.map(({ uid }) => uid));
    for (const [key, { uid, session }] of this.#panes) {
      const pane = now.get(key);
      if (!uid || pane?.uid === uid) continue;
      if (pane) {
        const isFree = this.stopped.has(uid) || this.over.has(uid) || !born.has(uid);
        ok(
          isFree && this.chosen.has(pane.uid!),
          `the pane of ${session} shows ${pane.session}`,
        );
        continue;
      }
      // A pane that is moved onto its twin becomes that, and may then be removed as that.
      const hasTwin = all.some((other) => other.uid === uid) ||
        this.#panes.values().some((other) =>
          other.uid === uid &&
          (this.removed.has(other.key) || this.moved.has(key) && now.has(other.key))
        );
      // A new session may have taken a stopped one's pane, and ended, since the last look.
      const hasSuccessorEnded = this.stopped.has(uid) &&
        this.over.intersection(this.chosen).difference(this.#wereOver).size > 0;
      const isExplained = this.removed.has(key) || this.over.has(uid) || !born.has(uid) ||
        hasTwin || hasSuccessorEnded;
      ok(isExplained || mayLose-- > 0, `the pane of ${session} is lost`);
    }
    this.#panes = now;
    this.#wereOver = new Set(this.over);
  }

  /** A session runs until someone means to end it. */
  checkSessions(): void {
    const { one, two } = this.stage;
    const running = new Set(
      [...one.sessions.values(), ...two.sessions.values()].map(({ uid }) => uid),
    );
    for (const { uid } of this.ptys) {
      ok(running.has(uid) || this.over.has(uid) || this.stopped.has(uid), "a session was ended");
    }
  }

  /** Every wall has the file's panes, and each live one shows the session that the file says. */
  checkWalls(): void {
    const shapeOf = (tabs: readonly TabLayout[]) =>
      tabs.map((tab) => [tab.id, ...leavesAndFloats(tab).map(({ key, uid }) => `${key} ${uid}`)]);
    for (const wall of this.stage.walls) {
      same(shapeOf(wall.tabs), shapeOf(this.stage.layout.tabs));
      for (const { source, leaf } of wall.panesAndFloats) {
        if (source) equal(source.session.uid, leaf.uid);
      }
    }
  }

  /** Nothing was typed anywhere but where its line was begun, and whoever's line fell short was told. */
  checkLines(): void {
    const arrived = new Map<Line, string>();
    for (const { uid, typed } of this.ptys) {
      match(typed, /^([^x\r]x?\r?)*$/, "a key has arrived without its line");
      for (const [part, letter] of typed.matchAll(/([^x\r])x?\r?/g)) {
        const line = this.lines.find((line) => line.letter === letter)!;
        equal(uid, line.uid, `line ${letter} has reached another session`);
        arrived.set(line, (arrived.get(line) ?? "") + part);
      }
    }
    for (const line of this.lines) {
      const text = arrived.get(line) ?? "";
      ok(line.typed.startsWith(text), `line ${line.letter} has a hole: ${JSON.stringify(text)}`);
      if (text === line.typed || line.isAbandoned) continue;
      const isTold = line.person.told.slice(line.toldFrom).some((notice) =>
        /nowhere|dropped/.test(notice)
      );
      ok(isTold, `line ${line.letter} fell short, and nobody was told`);
    }
  }
}
