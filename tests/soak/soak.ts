/** Seeded steps against one daemon and three walls, with a check of everything every few steps. */

import { deepStrictEqual as same, doesNotMatch, ok } from "node:assert";
import { setPriority } from "node:os";
import { plainText } from "../../term/painting/dump.ts";
import type { Size } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { TcpRelay } from "../support/relay.ts";
import { stateFile } from "../support/remote.ts";
import { Dice } from "./dice.ts";
import { FEATURES } from "./features.ts";
import { Gauge } from "./gauge.ts";
import { atProcessLimit, hostileOutput, printInPassing, withSuspendedReader } from "./hardship.ts";
import { Member } from "./member.ts";
import { Printer, REMEMBERED_LINES } from "./printer.ts";

const STEPS_PER_CHECK = 8;
/** By the clock, so it includes any wait for a core. */
const LONGEST_STEP_MS = 250;
/** An upgrade starts the heap afresh and would hide a leak, so this part of the run has none. */
const WEIGHED = { from: 0.15, to: 0.95 };

/** A client with no terminal, which sets no size. */
interface Watcher {
  connection: Connection;
  attachment: Attachment;
  printer: Printer;
}

class Soak {
  readonly counts: Record<string, number> = {};
  screens = 0;
  longestStepMs = 0;
  mayUpgrade = true;
  readonly #watchers: Watcher[] = [];
  /** The latest steps, each with its member. */
  #trail: string[] = [];

  constructor(readonly desk: Desk, readonly members: Member[], readonly dice: Dice) {}

  get printers(): Printer[] {
    return this.members.flatMap((member) => member.printers);
  }

  get clients(): number {
    return this.members.filter((member) => member.wall).length + this.#watchers.length;
  }

  /** Floods are not waited for, so the steps after one happen in the middle of it. */
  async step(): Promise<void> {
    const { dice, desk } = this,
      member = dice.pick(this.members),
      printer = dice.pick(this.printers);
    const size: Size = { cols: dice.between(130, 240), rows: dice.between(8, 60) };
    const attached = member.wall ? 1 : 0;
    const steps: [name: string, weight: number, run: () => unknown][] = [
      ["attach", 10 * (1 - attached), () => member.attach(size)],
      ["detach", attached, () => member.leave("detach")],
      ["killed client", attached, () => member.leave("kill")],
      ["cut link", 2 * attached, () => member.cutLink()],
      ["resize", 4 * attached, () => member.wall!.resize(size)],
      ["typing", 4 * attached, () => member.type(dice.below(2), `w${dice.below(1e9)}`)],
      ["print", 4, () => printer.print(dice.between(1, 40), dice)],
      ["flood", 4, () => printer.print(dice.between(5000, 40_000), dice)],
      ["watcher", 3, () => this.#watch(printer)],
      ["short session", 2, () => desk.create(`brief${dice.below(1e9)}`, ["seq", "2000"])],
      [
        "hostile output",
        2,
        () => printInPassing(desk, hostileOutput(dice), `hostile${dice.below(1e9)}`),
      ],
      [
        "suspended reader",
        1,
        () =>
          withSuspendedReader(
            desk,
            printer.name,
            () => (printer.print(40_000, dice), printer.printed),
          ),
      ],
      ["process limit", 1, () => atProcessLimit(desk, () => this.#askForProcesses())],
      ["tab and popups", 2 * attached, () => member.wander()],
      ["moved tab", attached, () => member.travel()],
      ["shared page", 1, () => member.share()],
      ...Object.entries(FEATURES).map((
        [name, use],
      ): typeof steps[0] => [name, 1, () => use(desk, dice)]),
      ["upgrade", this.mayUpgrade ? 2 : 0, () => this.#upgrade()],
    ];
    const [name, , run] = dice.pick(steps.flatMap((step) => Array(step[1]).fill(step)));
    this.counts[name] = (this.counts[name] ?? 0) + 1;
    this.#trail = [
      ...this.#trail.slice(-2 * STEPS_PER_CHECK),
      `${name} ${this.members.indexOf(member)}`,
    ];
    try {
      await run();
    } catch (cause) {
      throw new Error(`after ${this.#trail.join(", ")}:\n${member.wall?.text()}`, { cause });
    }
  }

  async checkScreens(): Promise<void> {
    for (const printer of this.printers) await printer.printed;
    for (const member of this.members) this.screens += await member.check();
    for (const { attachment: { mirror }, printer } of this.#watchers) {
      const wanted = printer.screen(await this.desk.session(printer.name));
      await becomes(() => mirror.lines.map(plainText).join("\n"), wanted);
      this.screens++;
    }
  }

  async checkSteps(): Promise<void> {
    this.longestStepMs = Math.max(this.longestStepMs, (await this.desk.gauges()).longestStepMs);
    ok(this.longestStepMs <= LONGEST_STEP_MS, `the daemon took a step of ${this.longestStepMs} ms`);
  }

  async #upgrade(): Promise<void> {
    await this.checkSteps();
    await until(async () => {
      const { code, stderr } = await this.desk.run(["d", "upgrade"]);
      return ok(code === 0 || /is ending/.test(stderr), stderr), code === 0;
    }, "an upgrade");
  }

  async #askForProcesses(): Promise<void> {
    const { code } = await this.desk.run(["a", "new", `late${this.dice.below(1e9)}`, "--", "true"]);
    if (code !== 0) this.counts["refusal"] = (this.counts["refusal"] ?? 0) + 1;
  }

  async #watch(printer: Printer): Promise<void> {
    if (this.#watchers.length === 4) this.#watchers.shift()!.connection.close();
    const connection = await this.desk.connect();
    const attachment = new Attachment(connection, { name: printer.name, output: "screen" });
    this.#watchers.push({ connection, attachment, printer });
  }
}

async function makeMember(desk: Desk, name: string, dice: Dice): Promise<Member> {
  const printers: Printer[] = [], socket = `${desk.home}/${name}`;
  for (const session of [`${name}1`, `${name}2`]) {
    printers.push(new Printer(session, await desk.probe(session)));
    printers.at(-1)!.print(REMEMBERED_LINES, dice);
  }
  return new Member(desk, socket, await TcpRelay.between(socket, desk.socket), printers);
}

/** Throws at the first thing that is wrong. Resolves to the lines of a report. */
export async function soak(minutes: number, seed: number): Promise<string[]> {
  await using desk = new Desk();
  const dice = new Dice(seed), members: Member[] = [];
  for (const name of "abc") members.push(await makeMember(desk, name, dice));
  const run = new Soak(desk, members, dice), gauge = new Gauge(await desk.daemonPid());
  // The daemon's steps are timed, so the walls and their emulators, which follow this thread, give way to it.
  setPriority(10);
  const programs = async (): Promise<number[]> => (await desk.list()).map(({ pid }) => pid);
  const pids = await programs(), start = performance.now();
  await gauge.checkDescriptors(0);
  for (let done; (done = (performance.now() - start) / (minutes * 60_000)) < 1;) {
    run.mayUpgrade = done < WEIGHED.from || done > WEIGHED.to;
    for (let left = STEPS_PER_CHECK; left > 0; left--) await run.step();
    await run.checkScreens();
    await becomes(programs, pids);
    await run.checkSteps();
    await gauge.checkDescriptors(run.clients);
    if (!run.mayUpgrade) gauge.weigh();
    doesNotMatch(stateFile(desk, "daemon.log"), /^ +at /m);
  }
  same(await desk.daemonPid(), gauge.pid);
  const { descriptors } = gauge, lines = run.printers.reduce((sum, { total }) => sum + total, 0);
  return [
    `steps: ${Object.entries(run.counts).map(([name, count]) => `${count} ${name}`).join(", ")}`,
    `screens that matched the model: ${run.screens}, after ${lines} lines`,
    `the daemon's longest step: ${run.longestStepMs} ms`,
    `descriptors besides clients': ${descriptors[0]} at first, ${descriptors.at(-1)} at last`,
    `least memory in each eighth of the spell with no upgrade: ${
      gauge.checkMemory().join(", ")
    } MB`,
  ];
}
