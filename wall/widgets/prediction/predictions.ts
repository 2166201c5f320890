/** One viewer's guesses, for the pane that it is typing in. */

import { toText } from "../../../term/bytes.ts";
import type { ScreenSource } from "../../../term/sync/screen_sync.ts";
import type { Attachment } from "../../../wire/attachment.ts";
import type { Pane } from "../../panes/pane.ts";
import { type Line, lineOf } from "./edits.ts";
import { Predictor, trusted } from "./predictor.ts";

/** From this round trip on, an echo is slow enough to notice. */
export const SLOW_TRIP_MS = 40;

export class Predictions {
  #current: { pane: Pane; attachment: Attachment; predictor: Predictor } | undefined;

  /** `repaint` draws the rows of a pane's mirror that are marked as changed. */
  constructor(readonly repaint: (pane: Pane) => void) {}

  guessFor(pane: Pane | undefined): Line | undefined {
    const current = this.#current;
    return current?.pane === pane && current?.attachment.open ? current.predictor.guess : undefined;
  }

  /** `bytes` have just been sent to `pane`, which has the focus. */
  typed(pane: Pane, bytes: Uint8Array): void {
    const { outbox, attachment, mirror, owner: { config: { predict } } } = pane;
    if (!outbox || !attachment?.open || mirror.cols === 0) return;
    const isWanted = predict === "always" ||
      (predict === "auto" && attachment.connection.roundTripMs >= SLOW_TRIP_MS);
    this.#markGuess();
    if (!isWanted) this.#current = undefined;
    else {
      if (this.#current?.attachment !== attachment) {
        this.#current = { pane, attachment, predictor: new Predictor() };
        this.#current.predictor.painted(lineOf(mirror), trusted(outbox.receipt, predict));
      }
      this.#current.predictor.typed(toText(bytes), outbox.sent);
    }
    this.#markGuess();
  }

  painted(pane: Pane): void {
    if (this.#current?.pane !== pane) return;
    this.#markGuess();
    this.#current.predictor.painted(
      lineOf(pane.mirror),
      trusted(pane.outbox?.receipt, pane.owner.config.predict),
    );
    this.#markGuess();
  }

  /** The screen of `pane` as this viewer is to see it. */
  screenOf(pane: Pane): ScreenSource {
    const { mirror } = pane, guess = this.guessFor(pane);
    return guess && guess.y < mirror.lines.length
      ? { ...mirror, lines: mirror.lines.with(guess.y, guess.row), x: guess.x, y: guess.y }
      : mirror;
  }

  #markGuess(): void {
    const { pane, predictor: { guess } = {} } = this.#current ?? {};
    if (!pane || !guess) return;
    pane.mirror.markChanged(guess.y, guess.y + 1);
    this.repaint(pane);
  }
}
