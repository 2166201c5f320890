/** The search thread: a runaway expression here stalls no session. */

import { createContext, Script } from "node:vm";
import type { RowBlock } from "../../term/history/transcript.ts";
import { type Place, TextIndex } from "./index.ts";

/** A sane expression covers a million lines well within this. */
const RUNAWAY_MS = 2000;

export type Query =
  | { kind: "search"; pattern: RegExp; from: Place; backward: boolean }
  | { kind: "grep"; pattern: RegExp; from: number };

/** A transcript arrives a block at a time, then `index` makes it the one that queries are about. */
export type Message = Query | { kind: "block"; block: RowBlock } | { kind: "index" };

const CALL_WORK = new Script("work()");

/** Terminating a worker does not interrupt a match that is under way; a script's timeout does. */
function unlessRunaway(context: object, work: () => unknown): unknown {
  try {
    return CALL_WORK.runInContext(Object.assign(context, { work }), { timeout: RUNAWAY_MS });
  } catch (error) {
    if ((error as { code?: string }).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}

/**
 * Answers `index` and each query with one message, after one to say that it listens. The answer to a
 * query that ran away is `undefined`.
 */
export function serveSearches(): void {
  const scope = self as unknown as Pick<Worker, "onmessage" | "postMessage">;
  const context = createContext();
  const answer = (work: () => unknown): void => scope.postMessage(unlessRunaway(context, work));
  let blocks: RowBlock[] = [], index = new TextIndex([]);
  scope.onmessage = ({ data }: MessageEvent<Message>): void => {
    if (data.kind === "block") blocks.push(data.block);
    else if (data.kind === "search") {
      answer(() => index.seek(data.pattern, data.from, data.backward));
    } else if (data.kind === "grep") answer(() => index.grep(data.pattern, data.from));
    else {
      index = new TextIndex(blocks);
      blocks = [];
      scope.postMessage(null);
    }
  };
  scope.postMessage(null);
}
