/** The daemon's memory and descriptors. Linux only. */

import { ok } from "node:assert";
import { until } from "../support/laptop.ts";

/** Deno's own descriptors differ by a few between a first start and an upgrade. */
const SPARE_DESCRIPTORS = 2;
/** About what the sessions that `undo` can still find weigh. */
const SPARE_MEGABYTES = 15;

export class Gauge {
  /** The descriptors that were not a client's, at each look. */
  readonly descriptors: number[] = [];
  readonly #megabytes: number[] = [];

  constructor(readonly pid: number) {}

  /** Checks that the daemon holds a descriptor for each client, and no more others than at first. */
  async checkDescriptors(clients: number): Promise<void> {
    const others = (): number => [...Deno.readDirSync(`/proc/${this.pid}/fd`)].length - clients;
    const limit = (this.descriptors[0] ?? Infinity) + SPARE_DESCRIPTORS;
    let count = 0;
    await until(() => (count = others()) <= limit, "descriptors to be closed").catch(() => {});
    ok(count <= limit, `descriptors have grown from ${this.descriptors[0]} to ${count}`);
    this.descriptors.push(count);
  }

  weigh(): void {
    const status = Deno.readTextFileSync(`/proc/${this.pid}/status`);
    this.#megabytes.push(Number(/^RssAnon:\s+(\d+)/m.exec(status)![1]) * 1024 / 1e6);
  }

  /**
   * The least megabytes in each eighth of the weighings; the first two are a warm-up. A leak raises the
   * least, and the up to 64 MB of buffers that V8 leaves between collections do not.
   */
  checkMemory(): number[] {
    const all = this.#megabytes, part = all.length / 8;
    ok(part >= 1, "the run was too short to weigh the daemon");
    const lows = Array.from(
      { length: 8 },
      (_, i) => Math.round(Math.min(...all.slice(i * part, (i + 1) * part))),
    );
    const growth = Math.min(...lows.slice(5)) - Math.min(...lows.slice(2, 5));
    ok(growth <= SPARE_MEGABYTES, `memory has grown: ${lows.join(", ")} MB`);
    return lows;
  }
}
