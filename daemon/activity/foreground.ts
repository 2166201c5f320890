/** What runs in front in a session, and where. It is looked up after output, and never by polling. */

import { Timer } from "../../system/clock.ts";
import { nameOf, realPathOf } from "../../system/paths.ts";
import { commandLine } from "../../system/shell_words.ts";
import type { TerminalEvent } from "../../term/screen/terminal_state.ts";
import { folderOfProcess, isScript, wordsOfJob, wordsOfProcess } from "../os/processes.ts";
import type { Pty } from "../os/pty.ts";
import { isFatalStatus } from "../shell/exit_cause.ts";
import { takesRuns } from "../shell/run_script.ts";
import { spellCommand } from "../shell/typed_line.ts";
import type { Front } from "./attention.ts";

/** A new job starts a moment after the echo of its Enter, and may print nothing. */
const LOOK_AFTER_MS = [60, 400];
/** While output goes on, as in a flood or under typing. */
const LEAST_GAP_MS = 500;

/** At a shutdown, a job can die this much sooner than its shell or the daemon. */
const SHUTDOWN_MS = 3000;

/** These draw what is typed themselves, and change their minds about that only at a key that is no text. */
const EDITORS = /^(n?vim?(\.\w+)?|nano|emacs(-nox)?|hx|kak|micro|claude|codex|gemini)$/;

/** The job in front of one session, and its folder. */
export class Foreground {
  /** Undefined while the session's own shell is in front. */
  command: string | undefined;
  folder: string | undefined;
  /** That of the session's own process, as it was last seen. */
  ownFolder: string | undefined;
  typedAt = -Infinity;
  /** What its shell has been told to run, as it was typed; empty if that is unknown. Undefined at a prompt. */
  line: string | undefined;
  /** The folder as its shell spells it. */
  spelled: string | undefined;
  front: Front = "own shell";
  /** The process that leads the job. */
  leader = 0;
  /** The same, if it is a known editor. */
  editor: number | undefined;
  /** What the session's own process last ran. */
  program = "";
  /** The session's command line, used until its `exec` is complete and the system can report it. */
  startedWith: readonly string[] | undefined;
  readonly #timer = new Timer(() => this.#lookAgain());
  #looks = 0;
  #isDirty = false;
  /** The last line that failed with nobody at the keys. */
  #cutShort: { line: string; at: number } | undefined;

  constructor(readonly pty: Pty, readonly onChange: () => void) {}

  /** Something has been printed. */
  markDirty(): void {
    this.#isDirty = true;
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
    else {
      const { line } = this,
        at = performance.now(),
        status = event.kind === "commandEnd" ? event.status : 0;
      const wasKilled = isFatalStatus(status) || (status !== 0 && at - this.typedAt > SHUTDOWN_MS);
      if (line && wasKilled) this.#cutShort = { line, at };
      this.line = event.kind === "commandStart" ? event.line ?? "" : undefined;
    }
    this.expectChange();
  }

  /** Its shell is at a prompt that it has not marked. */
  sawPrompt(): void {
    this.line = undefined;
  }

  /** The command that a shutdown now would interrupt. `keys` are the last that its shell read. */
  interrupted(keys: string): string | undefined {
    const { line: last, at = -Infinity } = this.#cutShort ?? {};
    const isJustNow = performance.now() - at < SHUTDOWN_MS && this.typedAt < at;
    return spellCommand(this.line || (isJustNow ? last : undefined), keys, this.command);
  }

  /** Brings it up to date now. */
  look(): void {
    const { pid, foreground } = this.pty;
    const own = wordsOfProcess(pid) ?? (this.program ? undefined : this.startedWith);
    // It has died, and what was last seen of it stands.
    if (!own && this.program) return;
    const words = (foreground === pid ? own : wordsOfJob(foreground, pid, own?.[0])) ?? own;
    if (own) this.program = isScript(own) ? "a script" : nameOf(own[0]).replace(/^-/, "");
    // After an `exec`, nothing says that the command has ended.
    if (own && !own[0].startsWith("-")) this.line = undefined;
    const { spelled } = this,
      spell = (real: string | undefined): string | undefined =>
        spelled && spelled !== real && realPathOf(spelled) === real ? spelled : real;
    this.ownFolder = spell(folderOfProcess(pid)) ?? this.ownFolder;
    const folder = foreground === pid
      ? this.ownFolder
      : spell(folderOfProcess(foreground)) ?? this.ownFolder;
    // A subshell that has started nothing has the words of its shell.
    const isOwnShell = !words || (words[0].startsWith("-") && words[0] === own?.[0]);
    const command = isOwnShell ? undefined : commandLine(words);
    this.leader = foreground;
    const program = words?.slice(0, 2).map(nameOf).find((name) => name !== "node");
    this.editor = EDITORS.test(program ?? "") ? foreground : undefined;
    this.front = isOwnShell
      ? "own shell"
      : takesRuns(nameOf(words[0]).replace(/^-/, "")) && !isScript(words)
      ? "other shell"
      : "job";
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
    const next = LOOK_AFTER_MS[++this.#looks] ?? (this.#isDirty ? LEAST_GAP_MS : undefined);
    this.#isDirty = false;
    if (next) this.#timer.set(next);
  }
}
