/** The requests that only read. A proxy answers them too, for saved sessions, where no daemon runs. */

import { inTurns } from "../../system/turns.ts";
import type { CheckedParams, Result } from "../../wire/protocol.ts";
import { gatherNotes, readPlainText, readRows } from "../history/reading.ts";
import type { SavedSessions } from "../saved/saved_sessions.ts";
import { grep, seek } from "../history/search/queries.ts";
import { compilePattern, type Searcher } from "../history/search/searcher.ts";
import type { Frozen } from "./attachment.ts";

/** An attachment that has a transcript to read. */
export interface Reader {
  readonly signal: AbortSignal;

  frozen(freeze?: "screen" | "all"): Promise<Frozen>;
}

export interface ReadingCaller {
  readonly searcher: Searcher;
  /** Holds nothing that the config no longer wants. */
  savedSessions(): Promise<SavedSessions>;
  /** Its attachment on `channel`; throws if there is none. */
  reader(channel: number): Reader;
}

export type ReadingRequest = "rows" | "text" | "notes" | "search" | "grep" | "saved" | "forget";

export const READING_HANDLERS: {
  [N in ReadingRequest]: (params: CheckedParams<N>, client: ReadingCaller) => Promise<Result<N>>;
} = {
  async rows({ attachment, freeze, from, count }, client) {
    const reader = client.reader(attachment),
      { transcript, ...shape } = await reader.frozen(freeze);
    const packed = readRows(transcript, from, count).toBase64();
    return { length: transcript.length, ...shape, packed };
  },

  async text({ attachment, from }, client) {
    return readPlainText((await client.reader(attachment).frozen()).transcript, from);
  },

  async notes({ attachment, near }, client) {
    const reader = client.reader(attachment), found = { notes: [], from: 0, to: 0 };
    await inTurns(
      gatherNotes((await reader.frozen()).transcript, near, found),
      reader.signal,
    );
    return found;
  },

  async search({ attachment, pattern, ignoreCase, from, backward }, client) {
    const reader = client.reader(attachment), compiled = compilePattern(pattern, ignoreCase);
    const { transcript } = await reader.frozen();
    return client.searcher.run(
      reader.signal,
      (ask) => seek(ask, transcript, compiled, from, backward),
    );
  },

  async grep({ attachment, pattern, from }, client) {
    const reader = client.reader(attachment), compiled = compilePattern(pattern, false);
    const { transcript } = await reader.frozen();
    return client.searcher.run(reader.signal, (ask) => grep(ask, transcript, compiled, from));
  },

  async saved(_, client) {
    return { sessions: await (await client.savedSessions()).list() };
  },

  async forget(session, client) {
    await (await client.savedSessions()).forget(session);
    return {};
  },
};
