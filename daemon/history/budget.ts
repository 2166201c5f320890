/** Keeping all histories together within the memory that the daemon may have. */

import { log } from "../../system/log.ts";
import { C } from "../../system/platform.ts";
import type { Block } from "../../term/history/block.ts";
import type { History } from "../../term/history/history.ts";
import type { ImageStore } from "../../term/images/image_store.ts";
import { libc } from "../os/libc.ts";

const MB = 1024 * 1024;
/** The rest is for the sessions' programs, and for an upgrade. */
const SHARE = 1 / 4;

/** The limits of the daemon's control group and of those above it, where there are any. */
function groupLimits(): number[] {
  const read = (path: string): string => {
    try {
      return Deno.readTextFileSync(path);
    } catch {
      return "";
    }
  };
  const parts = (/^0::(.*)$/m.exec(read("/proc/self/cgroup"))?.[1] ?? "").split("/");
  return parts.map((_, i) => `${parts.slice(0, i + 1).join("/")}/memory.max`)
    .concat("/memory/memory.limit_in_bytes")
    .map((file) => Number(read(`/sys/fs/cgroup${file}`)) || Infinity);
}

function defaultBudget(): number {
  const data = new BigUint64Array(2);
  libc.getrlimit(C.RLIMIT_DATA, data);
  return SHARE * Math.min(Deno.systemMemoryInfo().total, Number(data[0]), ...groupLimits());
}

/** The weight that the heaviest have to come down to, for all of `weights` to fit `budget`. */
function levelFor(weights: readonly number[], budget: number): number {
  const sorted = weights.toSorted((a, b) => a - b);
  for (const [i, weight] of sorted.entries()) {
    const share = budget / (sorted.length - i);
    if (weight > share) return share;
    budget -= weight;
  }
  return Infinity;
}

/** What keeps blocks alive that its session may have dropped. */
export interface Pin {
  readonly pinned: readonly Block[];
  unpin(): void;
}

export class HistoryBudget {
  /** From the config of whoever last created a session. */
  megabytes: number | undefined;
  #default: number | undefined;
  #isShedding = false;

  get bytes(): number {
    return this.megabytes ? this.megabytes * MB : this.#default ??= defaultBudget();
  }

  /** Frozen attachments give up what only they hold, and then the largest histories and image stores their oldest parts. */
  enforce(
    histories: readonly History[],
    pins: readonly Pin[],
    imageStores: readonly ImageStore[] = [],
  ): void {
    const stores = [...histories, ...imageStores], weights = stores.map(({ weight }) => weight);
    const total = weights.reduce((sum, weight) => sum + weight, 0);
    if (pins.length > 0) this.#unpin(histories, pins, this.bytes - total);
    const isOver = total > MB && total > this.bytes;
    if (isOver && !this.#isShedding) {
      log(`histories have filled their ${Math.round(this.bytes / MB)} MB; the largest are cut`);
    }
    this.#isShedding = isOver;
    const level = isOver ? levelFor(weights, this.bytes) : Infinity;
    for (const store of stores) if (store.weight > level) store.shed(level);
  }

  #unpin(histories: readonly History[], pins: readonly Pin[], room: number): void {
    const weigh = (blocks: Iterable<Block>): number =>
      Iterator.from(blocks).reduce((sum, block) => sum + block.weight, 0);
    // Even full histories leave room to look back in one.
    room = Math.max(room, this.bytes / 4);
    if (weigh(pins.values().flatMap((pin) => pin.pinned)) <= room) return;
    let held = new Set(histories.flatMap((history) => history.wholeBlocks()));
    for (const pin of pins) {
      const own = new Set(pin.pinned).difference(held), weight = weigh(own);
      if (weight > room) {
        log("a view of old history was closed, for want of memory");
        pin.unpin();
      } else [room, held] = [room - weight, held.union(own)];
    }
  }
}
