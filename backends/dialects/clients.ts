/** What the host's system can tell of the clients of a backend that does not list them itself. */

import { quoteWord } from "../../system/shell_words.ts";
import { MAX_SIZE, type Size } from "../../term/screen/cell.ts";
import type { Runner } from "../contract.ts";

/**
 * The connections to `socket`, which only Linux shows. Someone's listing is a connection too, for
 * a moment, so it takes the lower of two counts.
 */
export async function countConnections(host: Runner, socket: string): Promise<number | undefined> {
  const count = `SOCKET=${quoteWord(` ${socket}`)} awk '
    $6 == "03" && substr($0, length($0) - length(ENVIRON["SOCKET"]) + 1) == ENVIRON["SOCKET"] { n++ }
    END { print n + 0 }' /proc/net/unix`;
  const { stdout } = await host.run(`${count} && sleep .1 && ${count}`);
  const counts = /^(\d+)\n(\d+)\n$/.exec(stdout);
  return counts ? Math.min(Number(counts[1]), Number(counts[2])) : undefined;
}

/** A command that prints the rows and columns of each terminal that `names` prints. */
export function sizesOfTerminals(names: string): string {
  return `for name in $(${names} | grep '^[pt]'); do stty size <"/dev/$name"; done`;
}

/** As {@link sizesOfTerminals}, for those in which this user runs `program`. */
export function sizesOfClients(program: string): string {
  return sizesOfTerminals(
    `ps -U "$(id -u)" -o tty= -o comm= | awk '$NF ~ /(^|\\/)${program}$/ { print $1 }'`,
  );
}

/** A size that holds each `ROWS COLUMNS` line of `text`, if it has any. */
export function largestSize(text: string): Size | undefined {
  const sizes = [...text.matchAll(/^([1-9]\d*) ([1-9]\d*)$/gm)];
  const largest = (field: number, limit: number): number =>
    Math.min(limit, Math.max(...sizes.map((size) => Number(size[field]))));
  if (sizes.length === 0) return undefined;
  return { rows: largest(1, MAX_SIZE.rows), cols: largest(2, MAX_SIZE.cols) };
}
