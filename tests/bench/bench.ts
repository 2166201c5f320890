/** One run of the benchmark: its scratch folder, its sizes, and the race that suites are made of. */

import { messageOf } from "../../system/errors.ts";
import { everyCopyOf } from "../support/programs.ts";
import { adoptOrphans, Family } from "./processes.ts";
import { Rig, type RigOptions } from "./rig.ts";
import { Samples } from "./samples.ts";
import { BARE, MUX, OLDER, type Subject, TMUX, ZELLIJ } from "./subjects.ts";

/** Adds values to a measure, for the subject whose turn it is. */
export type Recorder = (measure: string, ...values: number[]) => void;

export interface RaceOptions extends RigOptions {
  /** By default, every multiplexer and the bare pty. */
  subjects?: readonly Subject[];
  rounds?: number;
}

export class Bench {
  /** Under /tmp, because the path of a socket must be short. */
  readonly folder: string = Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-bench-" });
  /** mux, and those of its peers that are installed. */
  readonly multiplexers: readonly Subject[];
  readonly failures: string[] = [];

  /** `older` is the executable of an earlier build. */
  constructor(readonly quick: boolean, readonly rounds: number, older?: string) {
    this.multiplexers = [
      MUX,
      ...older ? [{ ...MUX, name: OLDER, command: [older] }] : [],
      ...[TMUX, ZELLIJ].filter(({ name }) => everyCopyOf(name).length > 0),
    ];
    adoptOrphans();
    const everything = new Family();
    addEventListener("unload", () => {
      everything.end();
      Deno.removeSync(this.folder, { recursive: true });
    });
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      Deno.addSignalListener(signal, () => Deno.exit(1));
    }
  }

  /** The size to use in this run. */
  size(full: number, quick: number): number {
    return this.quick ? quick : full;
  }

  /** Writes a scratch file, and returns its path. */
  file(name: string, content: string | Uint8Array): string {
    const path = `${this.folder}/${name}`;
    if (typeof content === "string") Deno.writeTextFileSync(path, content);
    else Deno.writeFileSync(path, content);
    return path;
  }

  /** Lets mux unpack itself and zellij compile its plugins, which each does once in a lifetime. */
  async warmUp(): Promise<void> {
    await this.race({ subjects: this.multiplexers, rounds: 1 }, (rig) => rig.client.pause(1000));
  }

  /**
   * Gives each subject a turn in each round, alone and on a fresh server. Taking turns spreads the
   * machine's moods over all of them. A subject that fails is left without figures.
   */
  async race(
    { subjects = [...this.multiplexers, BARE], rounds = this.rounds, ...options }: RaceOptions,
    turn: (rig: Rig, record: Recorder) => Promise<void>,
  ): Promise<Samples> {
    const samples = new Samples();
    for (let round = 0; round < Math.min(rounds, this.rounds); round++) {
      for (const subject of round % 2 ? subjects.toReversed() : subjects) {
        try {
          using rig = new Rig(subject, this.folder, options);
          await rig.start();
          await turn(
            rig,
            (measure, ...values) => samples.add(measure, subject.name, round, values),
          );
        } catch (error) {
          this.failures.push(`${subject.name}: ${messageOf(error)}`);
        }
      }
    }
    return samples;
  }
}
