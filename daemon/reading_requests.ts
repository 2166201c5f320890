/** The requests that only read. A proxy answers them too, for saved sessions, where no daemon runs. */

import { inTurns } from "../system/turns.ts";
import type { CheckedParams, Result } from "../wire/protocol.ts";
import { gatherNotes, readPlainText, readRows } from "./reading.ts";
import type { Shelf } from "./records/shelf.ts";
import { grep, seek } from "./search/queries.ts";
import { compilePattern, type Searcher } from "./search/searcher.ts";
import type { Frozen } from "./view.ts";

/** An attachment that has a transcript to read. */
export interface Reader {
  readonly signal: AbortSignal;
  readonly isPlain: boolean;
  frozen(freeze?: "screen" | "all"): Promise<Frozen>;
}

export interface ReadingCaller {
  readonly searcher: Searcher;
  /** Holds nothing that the config no longer wants. */
  shelf(): Promise<Shelf>;
  /** Its attachment on `channel`; throws if there is none. */
  reader(channel: number): Reader;
}

export type ReadingRequest = "rows" | "text" | "notes" | "search" | "grep" | "saved" | "forget";

export const READING_HANDLERS: {
  [N in ReadingRequest]: (params: CheckedParams<N>, client: ReadingCaller) => Promise<Result<N>>;
} = {
  async rows({ attachment, freeze, from, count }, client) {
    const view = client.reader(attachment), { transcript, ...shape } = await view.frozen(freeze);
    const packed = readRows(transcript, from, count, view.isPlain).toBase64();
    return { length: transcript.length, ...shape, packed };
  },

  async text({ attachment, from }, client) {
    return readPlainText((await client.reader(attachment).frozen()).transcript, from);
  },

  async notes({ attachment, near }, client) {
    const view = client.reader(attachment), found = { notes: [], from: 0, to: 0 };
    await inTurns(gatherNotes((await view.frozen()).transcript, near, found), view.signal);
    return found;
  },

  async search({ attachment, pattern, ignoreCase, from, backward }, client) {
    const view = client.reader(attachment), compiled = compilePattern(pattern, ignoreCase);
    const { transcript } = await view.frozen();
    return client.searcher.run(
      view.signal,
      (ask) => seek(ask, transcript, compiled, from, backward),
    );
  },

  async grep({ attachment, pattern, from }, client) {
    const view = client.reader(attachment), compiled = compilePattern(pattern, false);
    const { transcript } = await view.frozen();
    return client.searcher.run(view.signal, (ask) => grep(ask, transcript, compiled, from));
  },

  async saved(_, client) {
    return { sessions: await (await client.shelf()).list() };
  },

  async forget({ name }, client) {
    await (await client.shelf()).forget(name);
    return {};
  },
};
