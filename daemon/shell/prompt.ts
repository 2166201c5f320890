/** Whether a session's shell is at its prompt, what has been typed there, and what waits to be. */

import * as v from "valibot";
import { Timer } from "../../system/clock.ts";
import { nameOf } from "../../system/paths.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import type { TerminalEvent } from "../../term/screen/terminal_state.ts";
import type { Terminal } from "../../term/terminal.ts";
import { isScript, wordsOfProcess } from "../os/processes.ts";
import type { Pty } from "../os/pty.ts";
import { FirstLine, type LineTarget, type Readiness } from "./first_line.ts";
import { CLEAR_LINE, takesRuns } from "./run_script.ts";
import { TypedLine } from "./typed_line.ts";

/** A prompt that has lost its mark is looked for after this much quiet. */
const SIGHT_MS = 400;
/** How shells' prompts end, and their `read` seldom does. */
const PROMPT_END = /[$#%❯➜»λ]\s*$/;

/** What it needs of its session. */
export interface PromptOwner {
  readonly pty: Pty;
  readonly terminal: Terminal;
  /** Something on the screen waits for a person's answer. */
  isAsking(): boolean;
  /** Types for a person. */
  typeFor(bytes: Uint8Array): void;
  /** The shell is seen to be at a prompt that it has not marked. */
  sawPrompt(): void;
}

/** What passes through an upgrade. */
export const PromptFields = v.object({
  hooksOf: v.optional(v.string()),
  phase: v.picklist(["starting", "prompt", "busy"]),
  waiting: v.optional(v.object({ text: v.string(), isOffer: v.boolean() })),
});
type PromptFields = v.InferOutput<typeof PromptFields>;

export class ShellPrompt implements LineTarget {
  readonly typed: TypedLine = new TypedLine();
  readonly pty: Pty;
  /** What has been typed there for its user to run, until they type anything. */
  draft: string | undefined;
  /** The last line that the session's own shell read. */
  lastLine = "";
  /** The name under which the shell that has the hooks was started. */
  hooksOf: string | undefined;
  /** While it is `starting`, only a mark is believed: a start-up file may ask with a line editor. */
  #phase: PromptFields["phase"] = "starting";
  #firstLine: FirstLine | undefined;
  #outputAt = 0;
  /** The hooks have marked the start of the present command, and so are likely to mark its end. */
  #isMarked = false;
  /** The end of the last prompt that was typed at. */
  #promptEnd = "";
  #isUntouched = false;
  readonly #sight = new Timer(() => this.#look());

  constructor(readonly owner: PromptOwner) {
    this.pty = owner.pty;
  }

  get readiness(): Readiness {
    const { hooksOf, pty: { pid, foreground } } = this;
    if (hooksOf === undefined) return "unknown";
    const words = wordsOfProcess(foreground) ?? [hooksOf];
    // It has become another program, or has started another shell for the person.
    const isOther = words[0] !== hooksOf &&
      (foreground === pid || (takesRuns(nameOf(words[0]).replace(/^-/, "")) && !isScript(words)));
    return isOther
      ? "unknown"
      : this.#phase === "prompt" && foreground === pid
      ? "ready"
      : "not ready";
  }

  /** Its start-up files are still being read, or its first line has still to be typed. */
  get isStarting(): boolean {
    return (this.#phase === "starting" || this.#firstLine?.isWaiting === true) &&
      this.readiness !== "unknown";
  }

  isAsking(): boolean {
    return this.owner.isAsking();
  }

  /** Types `text` once the shell is ready for it. */
  typeFirst(text: string, isOffer: boolean = !text.endsWith("\r")): void {
    if (isOffer) this.draft = text;
    this.#firstLine = new FirstLine(text, isOffer, this);
    if (this.#phase === "prompt") this.#firstLine.onOutput();
  }

  /** What a person has typed ahead makes way for a line that runs, and comes back after it. */
  typeLine({ text, isOffer }: FirstLine): void {
    const { foreground } = this.pty, { lines, x, y } = this.owner.terminal;
    const keys = this.hooksOf === undefined ? "" : this.typed.take(foreground);
    // Keys that have answered a question are not on the line.
    const ahead = keys !== "" && lines[y].text(0, x).endsWith(keys.slice(-8)) ? keys : "";
    if (ahead && isOffer) return this.typed.note(toBytes(ahead), foreground);
    const bytes = toBytes(ahead ? CLEAR_LINE + text : text);
    this.typed.note(toBytes(text), foreground);
    this.owner.typeFor(bytes);
    if (text.endsWith("\r") && this.#phase === "prompt") this.#phase = "busy";
    if (ahead) this.typeFirst(ahead, false);
  }

  /** Something else is about to be typed, which has to come after any line that waits. */
  giveWay(): void {
    this.#firstLine?.giveWay();
  }

  /** Whether `bytes` are a second Enter on a pane's card, which must not run a draft that nobody has seen. */
  isTooEarly(bytes: Uint8Array): boolean {
    return !!this.draft && !!this.#firstLine?.isWaiting && /^[\r\n]+$/.test(toText(bytes)) &&
      !this.isAsking();
  }

  /** Someone has typed `bytes`, while the process `reader` was in front. */
  note(bytes: Uint8Array, reader: number): void {
    if (this.#isUntouched) this.#promptEnd = this.#lead.slice(-2);
    this.#isUntouched = false;
    this.draft = undefined;
    this.typed.note(bytes, reader);
    if (reader === this.pty.pid) this.lastLine = this.typed.last;
    // The mark of the command may not come.
    if (this.#phase === "prompt" && bytes.includes(0x0d)) this.#phase = "busy";
  }

  /** Takes in what the session's own shell says. */
  marked(event: TerminalEvent): void {
    if (event.kind === "unmarked") this.#phase = "busy";
    else if (!("isOwn" in event && event.isOwn) || event.kind === "commandEnd") return;
    else this.#phase = event.kind === "prompt" ? "prompt" : "busy";
    this.#isMarked = event.kind === "commandStart";
    this.#isUntouched = event.kind === "prompt";
    this.onOutput();
  }

  /** The shell has printed something. */
  onOutput(): void {
    this.#firstLine?.onOutput();
    if (this.#phase !== "busy") return;
    this.#outputAt = performance.now();
    this.#sight.ensure(SIGHT_MS);
  }

  save(): PromptFields {
    const { text, isOffer, isWaiting } = this.#firstLine ?? {};
    return {
      hooksOf: this.hooksOf,
      phase: this.#phase,
      waiting: isWaiting ? { text: text!, isOffer: isOffer! } : undefined,
    };
  }

  resume({ hooksOf, phase, waiting }: PromptFields): void {
    [this.hooksOf, this.#phase] = [hooksOf, phase];
    if (waiting) this.typeFirst(waiting.text, waiting.isOffer);
  }

  stop(): void {
    this.#firstLine?.cancel();
    this.#sight.clear();
  }

  /** The text before the cursor. */
  get #lead(): string {
    const { lines, x, y } = this.owner.terminal;
    return lines[y].text(0, x);
  }

  /** A shell that is in front, has the echo off and asks nothing is in its line editor. */
  #look(): void {
    const { pty } = this, left = this.#outputAt + SIGHT_MS - performance.now();
    if (this.#phase !== "busy") return;
    if (left > 1) return this.#sight.set(left);
    if (
      pty.foreground !== pty.pid || pty.handlesKeys || this.readiness === "unknown" ||
      this.isAsking()
    ) return;
    const line = this.#lead;
    const isLikeOne = PROMPT_END.test(line) ||
      line.endsWith(this.#promptEnd);
    if (this.#isMarked && !isLikeOne) return;
    this.#phase = "prompt";
    this.#isUntouched = true;
    this.owner.sawPrompt();
    this.#firstLine?.onOutput();
  }
}
