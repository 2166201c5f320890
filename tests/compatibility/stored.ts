/** Finding what a daemon has stored. */

import { namesIn } from "../../system/paths.ts";
import { Block, type BlockShape, weightOf } from "../../term/history/block.ts";
import type { Desk } from "../support/desk.ts";

/** Reads blocks from the spool at `path`. */
export function blocksIn(path: string) {
  return (shape: BlockShape, place: number) =>
    new Block(shape, () => Deno.readFileSync(path).slice(place, place + weightOf(shape)));
}

/** The folders of the records of the daemon of `desk`. */
export function savedIn(desk: Desk): string[] {
  const sets = `${desk.env.XDG_STATE_HOME}/mux/sessions`;
  return namesIn(sets).flatMap((set) =>
    namesIn(`${sets}/${set}`).filter((name) => name.includes("@")).map((name) =>
      `${sets}/${set}/${name}`
    )
  );
}
