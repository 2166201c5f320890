/**
 * `mux d search`: a process that answers queries about blocks. A runaway expression can be killed
 * here, and a shortage of threads or memory ends only this.
 */

import { toBytes, toText } from "../../../term/bytes.ts";
import { readBlock } from "../../../term/history/block.ts";
import { Transcript } from "../../../term/history/transcript.ts";
import { DescriptorSource, writeWhole } from "../../os/descriptor_io.ts";
import { libc } from "../../os/libc.ts";
import { answer, type Query } from "./index.ts";

/** A sane expression covers one part a hundred times in this. */
const RUNAWAY_SECONDS = 2;

/** What comes before the blocks of a query. */
export interface Heading {
  source: string;
  flags: string;
  cols: number;
  blocks: number;
  query: Query;
}

/** Answers each query on stdin with a line of JSON, until that ends. */
export function serveSearches(): never {
  const stdin = new DescriptorSource(0);
  for (;;) {
    let heading: Heading;
    try {
      heading = JSON.parse(toText(stdin.block()));
    } catch {
      Deno.exit(0);
    }
    const blocks = Array.from({ length: heading.blocks }, () => readBlock(stdin));
    const pattern = new RegExp(heading.source, heading.flags);
    // Its signal ends the process even when the daemon has gone.
    libc.alarm(RUNAWAY_SECONDS);
    const result = answer(new Transcript(blocks, heading.cols), pattern, heading.query);
    libc.alarm(0);
    writeWhole(1, toBytes(`${JSON.stringify(result)}\n`), "cannot answer");
  }
}
