/** An attachment to a saved session. It can be read as a running one can, and nothing else. */

import { MAX_HISTORY_LINES } from "../../state/config_schema.ts";
import { MuxError } from "../../system/errors.ts";
import { inTurns } from "../../system/turns.ts";
import { ByteWriter } from "../../term/bytes.ts";
import { CURSOR_VISIBLE } from "../../term/screen/modes.ts";
import { ScreenSender } from "../../term/sync/screen_sync.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Peer } from "../../wire/peer.ts";
import { Binary, type CheckedParams, DAEMON_NOTES, type Result } from "../../wire/protocol.ts";
import { dim, terminalOf } from "../saved/output.ts";
import type { Contents, Depth } from "../saved/record.ts";
import { describeSaved, type SavedSessions } from "../saved/saved_sessions.ts";
import { freezeTerminal, type Frozen } from "./attachment.ts";
import type { Reader } from "./reading_requests.ts";

export class SavedSessionReader implements Reader {
  isOpen = false;
  /** What it has last frozen has the history too. */
  isWhole = true;
  readonly #closed = new AbortController();
  readonly #sender = new ScreenSender();
  #frozen: Promise<Frozen> | undefined;

  constructor(
    readonly savedSessions: SavedSessions,
    readonly peer: Peer,
    readonly channel: number,
    readonly params: CheckedParams<"attach">,
  ) {}

  get signal(): AbortSignal {
    return this.#closed.signal;
  }

  /** Sends the screen, dimmed, if that is wanted. */
  async open(): Promise<Result<"attach">> {
    const session = this.savedSessions.get(this.params, this.#hasEnded),
      { output } = this.params,
      { terminal, contents } = await this.#load("screen");
    if (output === "screen") {
      dim(terminal);
      terminal.screen.modes &= ~CURSOR_VISIBLE;
      do {
        const out = new ByteWriter();
        this.#sender.write(terminal, out);
        this.peer.send(Binary.screen, this.channel, out.view());
      } while (this.#sender.unfinished);
    }
    this.isOpen = true;
    return { ...session, id: 0, pid: 0, saved: describeSaved(session, contents) };
  }

  async frozen(freeze?: "screen" | "all"): Promise<Frozen> {
    const isWhole = this.isWhole = freeze ? freeze === "all" : this.isWhole;
    if (freeze || !this.#frozen) {
      this.#frozen = this.#load(isWhole ? "history" : "screen").then(({ terminal, contents }) => {
        for (const text of contents.troubles) {
          this.peer.note(DAEMON_NOTES.notice, this.channel, { text });
        }
        return freezeTerminal(terminal, isWhole);
      });
    }
    const frozen = await this.#frozen;
    await inTurns(frozen.transcript.count(), this.signal);
    return frozen;
  }

  detach(): void {
    this.#closed.abort(new MuxError("the session has gone", { code: "no session" }));
  }

  /** What has just ended can still be read for a minute. */
  get #hasEnded(): boolean {
    return !this.savedSessions.find(this.params);
  }

  async #load(depth: Depth): Promise<{ terminal: Terminal; contents: Contents }> {
    const contents = await this.savedSessions.read(this.params, depth, this.#hasEnded);
    const { output, facts } = contents, size = this.params.size ?? facts.size;
    return { terminal: terminalOf(output, size, MAX_HISTORY_LINES), contents };
  }
}
