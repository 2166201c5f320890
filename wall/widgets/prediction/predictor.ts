/**
 * Guessing the echo of keys that are still on their way. A guess shows only once the program has
 * been seen to echo since the last key that could have changed its mind, or a shell is at its prompt.
 */

import type { Config } from "../../../state/config.ts";
import type { Receipt } from "../../../wire/protocol.ts";
import { agrees, applied, editsIn, type KeyEffect, type Line } from "./edits.ts";

/** More keys than this on their way are a paste, or a dead link. */
const MAX_PENDING = 128;

interface Pending {
  edit: KeyEffect;
  /** Its last byte's number in the pane's input. */
  end: number;
}

const UNKNOWN: KeyEffect = { kind: "other", keepsMode: false, startsLine: false };

/** A mask of stars can be the echo of a star, and a space shows nothing. */
function isTelling(before: Line, edit: KeyEffect): boolean {
  return edit.kind === "insert" && !/[\s*•●·]/.test(edit.text) &&
    before.row.textAt(before.x) !== edit.text;
}

/** `receipt`, as far as the setting `predict` lets it be trusted. A program that is not known may pass keys on, as ssh does, to where the echo can go off unseen. */
export function trusted(
  receipt: Receipt | undefined,
  predict: Config["predict"],
): Receipt | undefined {
  return receipt?.echo === "program" && predict !== "always"
    ? { ...receipt, echo: "terminal" }
    : receipt;
}

/** For one viewer of one pane. It does no I/O, and needs no clock. */
export class Predictor {
  /** What to show in place of the cursor's row. */
  guess: Line | undefined;
  #pending: Pending[] = [];
  /** The screen before any of those. */
  #base: Line | undefined;
  #receipt: Receipt | undefined;
  #sent: number | undefined;
  #isConfirmed = false;
  /** No key of this line can have put a shell in a mode, such as a search. */
  #isPlainLine = true;
  #floor = Infinity;

  /** `text` has been sent, and ends at byte `end`. */
  typed(text: string, end: number): void {
    const keys = text.length > MAX_PENDING ? [] : editsIn(text), receipt = this.#receipt;
    let at = end - keys.reduce((sum, [, length]) => sum + length, 0);
    // Someone else has typed here, or the mouse has.
    if (at !== (this.#sent ?? at)) this.#push(UNKNOWN, at, receipt?.received === at);
    if (keys.length === 0) this.#push(UNKNOWN, end, false);
    const isAtRest = this.#pending.length === 0 && receipt?.received === at;
    if (isAtRest && receipt.echo === "shell" && this.#isPlainLine) this.#isConfirmed = true;
    for (const [edit, length] of keys) this.#push(edit, at += length, false);
    this.#sent = end;
    this.#makeGuess();
  }

  /** The screen has changed, and `receipt` came with it. */
  painted(real: Line, receipt: Receipt | undefined): void {
    const base = this.#base, pending = this.#pending;
    this.#receipt = receipt;
    const upTo = (offset: number): number => pending.findLastIndex(({ end }) => end <= offset) + 1;
    const arrived = upTo(receipt?.received ?? 0), settled = upTo(receipt?.settled ?? 0);
    const broken = Math.max(
      upTo(receipt?.doubted ?? 0),
      pending.slice(0, arrived).findLastIndex(({ edit }) => edit.kind === "other") + 1,
    );
    const isReshaped = real.row.cols !== base?.row.cols;
    if (!receipt || receipt.echo === "terminal" || isReshaped) {
      this.#restart(real, receipt ? arrived : pending.length);
    } else if (broken > 0) this.#restart(real, broken);
    else if (!this.#match(base!, real, arrived)) {
      const hasMoved = real.x !== base!.x || real.y !== base!.y;
      // A program may be halfway through drawing its answer.
      const mayFollow = this.#isConfirmed && settled === 0 &&
        (arrived > 0 || receipt.echo === "shell");
      if (settled > 0 || (hasMoved && !mayFollow)) this.#restart(real, settled);
      else if (!hasMoved || pending.length === 0) this.#base = real;
    }
    this.#makeGuess();
  }

  /** With `isOver`, it has been answered already. */
  #push(edit: KeyEffect, end: number, isOver: boolean): void {
    if (edit.kind === "other") {
      this.#isPlainLine = edit.startsLine || (this.#isPlainLine && edit.keepsMode);
    }
    if (isOver || this.#pending.length >= MAX_PENDING) {
      this.#restart(this.#base, this.#pending.length);
    }
    if (!isOver) this.#pending.push({ edit, end });
  }

  /** Forgets the first `count` keys, and all trust. */
  #restart(real: Line | undefined, count: number): void {
    this.#pending.splice(0, count);
    this.#base = real;
    this.#isConfirmed = false;
    this.#floor = Infinity;
  }

  get #lowest(): number {
    return this.#receipt?.start ?? this.#floor;
  }

  /** Finds the longest run of keys that turns `base` into `real`, and drops all up to its end. */
  #match(base: Line, real: Line, arrived: number): boolean {
    // Without trust, the first few may have been answered in a screen that was not understood.
    for (let first = 0; first < (this.#isConfirmed ? Math.min(1, arrived) : arrived); first++) {
      let line: Line | undefined = base,
        from = base.x,
        isTold = false,
        found: { count: number; isTold: boolean } | undefined;
      for (let i = first; i < arrived; i++) {
        const { edit } = this.#pending[i];
        isTold ||= isTelling(line, edit);
        if (!(line = applied(line, edit, Math.min(this.#lowest, base.x)))) break;
        if (agrees(line, real, from = Math.min(from, line.x))) found = { count: i + 1, isTold };
      }
      if (!found) continue;
      this.#pending.splice(0, found.count);
      this.#isConfirmed ||= found.isTold;
      this.#floor = Math.min(this.#floor, base.x);
      this.#base = real;
      return true;
    }
    return false;
  }

  #makeGuess(): void {
    const base = this.#base;
    this.guess = undefined;
    if (!this.#isConfirmed || !base) return;
    for (const { edit } of this.#pending) {
      const next = applied(this.guess ?? base, edit, Math.min(this.#lowest, base.x));
      if (!next) return;
      this.guess = next;
    }
  }
}
