/** What runs in front in a session, and where. It is looked up after output, and never by polling. */

import { Timer } from "../system/clock.ts";
import { nameOf, realPathOf } from "../system/paths.ts";
import { commandLine } from "../system/shell_words.ts";
import type { TerminalEvent } from "../term/screen/terminal_state.ts";
import { folderOfProcess, isScript, wordsOfProcess } from "./processes.ts";
import type { Pty } from "./pty.ts";

/** A new job starts a moment after the echo of its Enter, and may print nothing. */
const LOOK_AFTER_MS = [60, 400];
/** While output goes on, as in a flood or under typing. */
const LEAST_GAP_MS = 500;

/** One session's. */
export class Foreground {
  /** Undefined while the session's own shell is in front. */
  command: string | undefined;
  folder: string | undefined;
  /** What its shell has been told to run, as it was typed; empty if that is unknown. Undefined at a prompt. */
  line: string | undefined;
  /** The folder as its shell spells it. */
  spelled: string | undefined;
  /** The process that leads the job. */
  leader = 0;
  /** What the session's own process last ran. */
  program = "";
  /** A process has no words of its own until its `exec` is complete. */
  startedWith: readonly string[] | undefined;
  readonly #timer = new Timer(() => this.#lookAgain());
  #looks = 0;
  #isStirred = false;

  constructor(readonly pty: Pty, readonly onChange: () => void) {}

  /** Something has been printed. */
  stirred(): void {
    this.#isStirred = true;
    if (!this.#timer.isSet) this.expectChange();
  }

  /** Enter has been typed. */
  expectChange(): void {
    this.#looks = 0;
    this.#timer.set(LOOK_AFTER_MS[0]);
  }

  /** Takes in what the session's own shell says. */
  note(event: TerminalEvent): void {
    if (event.kind === "folder") this.spelled = event.path;
    else if (!("isOwn" in event && event.isOwn)) return;
    else this.line = event.kind === "commandStart" ? event.line ?? "" : undefined;
    this.expectChange();
  }

  /** Brings it up to date now. */
  look(): void {
    const { pid, foreground } = this.pty;
    const own = wordsOfProcess(pid) ?? (this.program ? undefined : this.startedWith);
    const words = (foreground === pid ? own : wordsOfProcess(foreground)) ?? own;
    if (own) this.program = isScript(own) ? "a script" : nameOf(own[0]).replace(/^-/, "");
    // After an `exec`, nothing says that the command has ended.
    if (own && !own[0].startsWith("-")) this.line = undefined;
    const real = folderOfProcess(foreground) ?? folderOfProcess(pid), { spelled } = this;
    const folder = spelled && spelled !== real && realPathOf(spelled) === real ? spelled : real;
    const isOwnShell = !words || (foreground === pid && words[0].startsWith("-"));
    const command = isOwnShell ? undefined : commandLine(words);
    this.leader = foreground;
    if (command === this.command && folder === this.folder) return;
    this.command = command;
    this.folder = folder;
    this.onChange();
  }

  stop(): void {
    this.#timer.clear();
  }

  #lookAgain(): void {
    this.look();
    const next = LOOK_AFTER_MS[++this.#looks] ?? (this.#isStirred ? LEAST_GAP_MS : undefined);
    this.#isStirred = false;
    if (next) this.#timer.set(next);
  }
}
