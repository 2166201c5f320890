/** A line belongs to the place where it was begun. This decides which keys may go on, and does no I/O. */

import { formatKey, type Key, textOf } from "../../term/input/keys.ts";

/** The rest of a line that has lost its place goes nowhere until Enter, or a pause this long. */
export const PAUSE_MS = 2000;

/** What begins this soon after a card's `x` is the rest of a word that began with it. */
const AFTER_REMOVAL_MS = 1000;

/** A move this soon after the focused pane has asked for it, or after a key that ends its program, was wanted. */
const CAUSE_MS = 1000;

/** An editor's keys need no Enter. After this long, nobody is in the middle of anything. */
const FORGOTTEN_MS = 30_000;

/** So many letters in a run are a sentence, which no program was told to quit by. */
const SENTENCE_LENGTH = 4;

/** Where keys go: a pane or a popup, and what tells one session or row of it from the next. */
export interface Place {
  subject: object | undefined;
  part?: string | number;
}

/** `quit` is a letter that programs leave on, and `erase` a key that abandons a line. */
export type Stroke = "text" | "quit" | "enter" | "erase" | "backspace" | "other";

export function strokeOf(key: Key): Stroke {
  const text = textOf(key);
  if (text !== "") return /^[qQZ]$/.test(text) ? "quit" : "text";
  const name = formatKey(key);
  if (name === "Backspace") return "backspace";
  return /^(Enter|C-[jm])$/.test(name) ? "enter" : /^C-[cu]$/.test(name) ? "erase" : "other";
}

export class LineGuard {
  /** How often the place has changed without the person's asking. */
  surprises = 0;
  #subject: object | undefined;
  #part: Place["part"];
  /** The characters since the last Enter. */
  #length = 0;
  #lastStroke: Stroke = "other";
  #keyAt = -Infinity;
  /** The letters since the last pause or other key. */
  #run = 0;
  #heldUntil = -Infinity;
  #removedAt = -Infinity;
  #excusedUntil = -Infinity;
  #isOwnDoing = false;

  get hasText(): boolean {
    return this.#length > 0;
  }

  get isOwnDoing(): boolean {
    return this.#isOwnDoing;
  }

  /** Keys would now go to `place`. */
  moved({ subject, part }: Place, now: number): void {
    const isSameSubject = subject === this.#subject, pause = now - this.#keyAt;
    if (isSameSubject && part === this.#part) return;
    [this.#subject, this.#part] = [subject, part];
    const hasQuit = this.#lastStroke === "quit" && pause > CAUSE_MS && !this.isHeld(now);
    const isAskedFor = this.#isOwnDoing || now < this.#excusedUntil;
    if (!isAskedFor) this.surprises++;
    if (isAskedFor || hasQuit) this.#startLine();
    else if (this.hasText && pause < FORGOTTEN_MS) this.lose(now);
    else if (!this.isHeld(now) && !isSameSubject) this.#length = 0;
  }

  /** Runs `action`, which is what the person has asked for: a move in it starts a new line. */
  byOwnDoing<T>(action: () => T): T {
    const wasOwn = this.#isOwnDoing;
    this.#isOwnDoing = true;
    try {
      return action();
    } finally {
      this.#isOwnDoing = wasOwn;
    }
  }

  /** The person has given a command or clicked, and so is done with a line that has lost its place. */
  turnedAway(now: number): void {
    if (now < this.#heldUntil) this.#startLine();
    this.#removedAt = -Infinity;
  }

  /** Whether a key, or a paste of `count` characters, may go to the present place. */
  admits(stroke: Stroke, now: number, count = 1): boolean {
    const isText = stroke === "text" || stroke === "quit";
    if (this.followsRemoval(now) && stroke !== "other") this.#heldUntil = Infinity;
    const isHeld = this.isHeld(now);
    this.#run = stroke !== "text" ? 0 : now - this.#keyAt < CAUSE_MS ? this.#run + 1 : 1;
    this.#keyAt = now;
    if (isText) this.#excusedUntil = -Infinity;
    if (stroke === "enter" || stroke === "erase") this.#startLine();
    else if (isText) this.#length += count;
    else if (stroke === "backspace" && this.hasText && !isHeld) this.#length--;
    this.#lastStroke = stroke;
    if (isHeld && stroke !== "enter" && stroke !== "erase") this.lose(now);
    return !isHeld;
  }

  isHeld(now: number): boolean {
    return now < this.#heldUntil;
  }

  /** Some of the line has gone nowhere, and so must the rest. */
  lose(now: number): void {
    this.#heldUntil = Math.max(this.#heldUntil, now + PAUSE_MS);
  }

  /** A line was begun where this has not seen it. */
  inherit(now: number, isLost: boolean): void {
    [this.#length, this.#keyAt] = [Infinity, now];
    if (isLost) this.lose(now);
  }

  /** A card's `x` has removed its pane. */
  removed(now: number): void {
    this.#removedAt = now;
  }

  followsRemoval(now: number): boolean {
    return now - this.#removedAt < AFTER_REMOVAL_MS;
  }

  /** The person, or the focused pane itself, has asked for what may move the focus. */
  expectMove(now: number): void {
    this.#excusedUntil = now + CAUSE_MS;
  }

  /** As {@link expectMove}, for a host that must not be able to send the rest of a word elsewhere. */
  expectMoveBetweenWords(now: number): void {
    if (this.#lastStroke === "other" || !this.hasText) this.expectMove(now);
  }

  /** The focused program has exited with status 0, and the news has taken `tripMs` to come. */
  finished(now: number, tripMs: number): void {
    if (now - this.#keyAt < CAUSE_MS + tripMs && this.#run < SENTENCE_LENGTH) this.#startLine();
  }

  #startLine(): void {
    this.#length = 0;
    this.#heldUntil = this.#removedAt = -Infinity;
  }
}
