/** The search thread: a runaway expression here can be ended, and stalls no session meanwhile. */

import type { RowBlock } from "../../term/transcript.ts";
import { type Place, TextIndex } from "./index.ts";

export type Query =
  | { kind: "search"; pattern: RegExp; from: Place; backward: boolean }
  | { kind: "grep"; pattern: RegExp; from: number };

/** A transcript arrives a block at a time, then `index` makes it the one that queries are about. */
export type Message = Query | { kind: "block"; block: RowBlock } | { kind: "index" };

/** Answers `index` and each query with one message, after one to say that it listens. */
export function serveSearches(): void {
  const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
  let blocks: RowBlock[] = [], index = new TextIndex([]);
  scope.onmessage = ({ data }: MessageEvent<Message>): void => {
    if (data.kind === "block") blocks.push(data.block);
    else if (data.kind === "search") {
      scope.postMessage(index.seek(data.pattern, data.from, data.backward));
    } else if (data.kind === "grep") scope.postMessage(index.grep(data.pattern, data.from));
    else {
      index = new TextIndex(blocks);
      blocks = [];
      scope.postMessage(null);
    }
  };
  scope.postMessage(null);
}
