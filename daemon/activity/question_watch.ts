/** Looking at a session's terminal for a question, only while a job is running and only after output. */

import { Timer } from "../../system/clock.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Pty } from "../os/pty.ts";
import { isStillAsked, menuAsked, questionAsked, secretAsked, sightOf } from "./questions.ts";

const QUIET_MS = 2000;
/** A program turns the echo off just before or after it prints its prompt. */
const SECRET_MS = 100;
/** For this long after one question, the next is believed with no long quiet. */
const SERIES_MS = 10_000;

export class QuestionWatch {
  readonly #timer = new Timer(() => this.#look());
  #outputAt = 0;
  #isWaitingOut = false;
  #answeredAt = -Infinity;
  #isAsking = false;

  /** `found` hears of each look, and of output that takes a question back. */
  constructor(
    readonly pty: Pty,
    readonly terminal: Terminal,
    readonly found: (question: string | undefined, isMenu?: boolean) => void,
  ) {}

  /** Something has been printed or entered. `question` is the one that stood. */
  markDirty(question: string | undefined): void {
    const now = performance.now();
    const isOver = question !== undefined && !this.pty.readsSecret &&
      !isStillAsked(sightOf(this.terminal), question) && this.#menu !== question;
    if (isOver) this.found(undefined);
    if (this.#isAsking) [this.#isAsking, this.#answeredAt] = [false, now];
    if (!this.#timer.isSet || (this.#isWaitingOut && now - this.#outputAt > SECRET_MS)) {
      this.#isWaitingOut = false;
      this.#timer.set(SECRET_MS);
    }
    this.#outputAt = now;
  }

  stop(): void {
    this.#timer.clear();
  }

  get #menu(): string | undefined {
    return menuAsked(this.terminal.screen.lines.map((row) => row.text()));
  }

  #look(): void {
    const { readsLines, readsSecret } = this.pty, quiet = performance.now() - this.#outputAt;
    const isInSeries = this.#outputAt - this.#answeredAt < SERIES_MS;
    const isQuiet = quiet >= QUIET_MS;
    this.#isWaitingOut = quiet >= SECRET_MS / 2;
    if (!isQuiet) this.#timer.set(this.#isWaitingOut ? QUIET_MS - quiet : SECRET_MS);
    const isEnough = isQuiet || (isInSeries && this.#isWaitingOut);
    if (!isEnough && !readsSecret) return;
    const sight = {
      ...sightOf(this.terminal),
      readsLines,
      readsSecret,
      isRead: this.pty.isBeingRead,
    };
    const menu = isEnough ? this.#menu : undefined;
    const question = menu ?? secretAsked(sight) ?? (isEnough ? questionAsked(sight) : undefined);
    this.#isAsking = question !== undefined;
    this.found(question, menu !== undefined);
  }
}
