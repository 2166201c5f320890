/** A session's state and its mark, from all that speaks of them. It does no I/O, and is told the time. */

import * as v from "valibot";
import { label } from "../../term/parsing/status_reports.ts";
import {
  SESSION_STATES,
  type SessionState,
  type TerminalEvent,
} from "../../term/screen/terminal_state.ts";
import { type CheckedParams, type Mark, type Status, WANTS_TOOL } from "../../wire/protocol.ts";

/** A job that takes this long is one that people look away from. */
export const LONG_JOB_MS = 3000;
/** A job that ends this soon after `mux a mark` was that command, so its end clears no report. */
const OWN_END_MS = 1000;
export const MAX_REPORTS = 64;
/** The id of what `mux a mark` has said. No OSC 7501 can name it. */
const HOOK_REPORT = ":mark";

const Word = v.object({
  state: v.picklist(SESSION_STATES),
  message: v.string(),
  progress: v.optional(v.number()),
});
/** What one source says. */
type Word = v.InferOutput<typeof Word>;

/** All that it remembers, which is plain data so that it passes through an upgrade. */
export const AttentionFacts = v.object({
  /** `isSoft`: from an agent's hook, which misses interrupts, so a later title overrules it. */
  reports: v.record(v.string(), v.object({ ...Word.entries, isSoft: v.optional(v.boolean()) })),
  title: v.optional(v.object({ ...Word.entries, since: v.number() })),
  progress: v.optional(Word),
  /** Whose shell integration reports the starts and ends of jobs: the session's own shell's, or another's. */
  marks: v.optional(v.picklist(["own", "other"])),
  job: v.optional(
    v.object({
      start: v.number(),
      line: v.string(),
      marks: v.optional(v.picklist(["own", "other"])),
    }),
  ),
  question: v.optional(v.string()),
  isSecret: v.optional(v.boolean()),
  /** The job's hooks say when it is done, so its title need not. */
  isHooked: v.optional(v.boolean()),
  /** How the last job went, until someone looks. */
  outcome: v.optional(Word),
  resume: v.optional(v.string()),
  sparedUntil: v.optional(v.number()),
  status: v.object({ ...Word.entries, since: v.number(), isTold: v.optional(v.boolean()) }),
});
export type AttentionFacts = v.InferOutput<typeof AttentionFacts>;

/** What has the terminal. */
export type Front = "own shell" | "other shell" | "job";

function isOutcome({ state }: Word): boolean {
  return state === "done" || state === "error";
}

function mostPressing(words: readonly Word[]): Word | undefined {
  return words.toSorted((a, b) =>
    SESSION_STATES.indexOf(a.state) - SESSION_STATES.indexOf(b.state)
  )[0];
}

/** An agent follows the name of its tool with a notice that says less. */
function isVaguer(
  state: string | undefined,
  message: string | undefined,
  old: Word | undefined,
): boolean {
  return state === "blocked" && old?.state === state && old.message.startsWith(WANTS_TOOL) &&
    !/^(wants to use|approve) /.test(message ?? "");
}

export class Attention {
  /** It stays until someone has seen it. */
  mark: Mark | undefined;
  markedAt: number | undefined;
  facts: AttentionFacts;
  #isStale = false;
  /** Enter has been typed since the last mark. */
  #awaitsMark = false;
  /** The last key was Esc or Ctrl-C. */
  #wasInterrupted = false;

  constructor(now: number) {
    this.facts = { reports: {}, status: { state: "idle", message: "", since: now } };
  }

  /** As of the last {@link settle}. It is replaced, never changed. */
  get status(): Status {
    return this.facts.status;
  }

  /** Whether a question on the screen would decide the state. */
  get watchesScreen(): boolean {
    return this.facts.job !== undefined && this.#told?.state !== "blocked";
  }

  /** The program says how it is, so of questions only a menu is believed. */
  get isTold(): boolean {
    return this.#told !== undefined;
  }

  get #told(): Word | undefined {
    const { reports, title, progress } = this.facts;
    return mostPressing(Object.values(reports)) ?? title ?? progress;
  }

  /** Works out the status. True if it has changed. */
  settle(now: number): boolean {
    if (!this.#isStale) return false;
    this.#isStale = false;
    const { job, question, outcome, status: old } = this.facts;
    const told = question !== undefined && this.#told?.state !== "blocked" ? undefined : this.#told;
    const seen: Word = question !== undefined
      ? { state: "blocked", message: question }
      : { state: job ? "working" : "idle", message: "" };
    const word = outcome && (told ?? seen).state === "idle" ? outcome : told ?? seen;
    const { state, message } = word, isTold = told !== undefined || undefined;
    if (
      state === old.state && message === old.message && word.progress === old.progress &&
      isTold === old.isTold
    ) return false;
    this.facts.status = {
      state,
      message,
      progress: word.progress,
      isTold,
      ...word === seen && question !== undefined && this.facts.isSecret && { isSecret: true },
      since: state === old.state ? old.since : now,
    };
    return true;
  }

  note(event: TerminalEvent, now: number): void {
    if (!this.mark) this.markedAt = now;
    // A bell says least, so it never hides another mark.
    if (event.kind === "bell") this.mark ??= { kind: "bell", text: "" };
    else if (event.kind === "notify") this.mark = { kind: "notify", text: event.text };
    else if (event.kind === "report") this.#report(event);
    else if (event.kind === "progress") {
      this.#edit.progress = event.state &&
        { state: event.state, message: "", progress: event.progress };
    } else if ("isOwn" in event) {
      this.#awaitsMark = false;
      const facts = this.#edit, marks = facts.marks = event.isOwn ? "own" : facts.marks ?? "other";
      if (event.kind === "commandStart") {
        facts.job = {
          start: now,
          line: event.line?.startsWith(" ") ? "" : label(event.line ?? ""),
          marks,
        };
        facts.outcome = undefined;
      } else if (event.kind === "commandEnd") {
        if (now - (facts.job?.start ?? now) >= LONG_JOB_MS) this.mark = { kind: "done", text: "" };
        this.#endJob(now, event.status);
      } else this.#endJob(now, undefined);
    }
  }

  /** Takes in what is in front, which tells of jobs where no marks do. */
  front(front: Front, command: string, now: number): void {
    const facts = this.#edit, { job } = facts;
    if (front === "job") {
      // Between its marks, a shell runs the helpers of its prompt.
      if (job || (facts.marks && !(facts.marks === "own" && this.#awaitsMark))) return;
      facts.job = { start: now, line: label(command) };
      facts.outcome = undefined;
    } else if (front === "other shell" || facts.marks !== "own") {
      facts.marks = undefined;
      this.#endJob(now, job?.marks === "own" ? undefined : 0);
    }
  }

  /** The shell is at a prompt, and no mark has said so. Its status is not known. */
  sawPrompt(now: number): void {
    this.#edit.marks = undefined;
    this.#endJob(now, 0);
  }

  /** `state` is what the rules make of the new title. Once a title has matched a rule, one that matches none means `idle`. */
  titled(state: SessionState | undefined, message: string, now: number): void {
    const { title: old, reports } = this.facts;
    if (!state && !old) return;
    const facts = this.#edit;
    state ??= "idle";
    if (state !== old?.state) {
      const hooked = reports[HOOK_REPORT];
      const agrees = hooked?.state === state || (state === "idle" && hooked?.state !== "working");
      if (hooked?.isSoft && !agrees) delete reports[HOOK_REPORT];
      const hasFinished = !facts.isHooked && !this.#wasInterrupted && state === "idle" &&
        old?.state === "working" &&
        now - old.since >= LONG_JOB_MS;
      facts.outcome = hasFinished && Object.keys(reports).length === 0
        ? { state: "done", message }
        : undefined;
    }
    facts.title = { state, message, since: state === old?.state ? old.since : now };
  }

  /** The screen shows this question, or none. */
  asked(question: string | undefined, isSecret = false): void {
    if (question !== this.facts.question) Object.assign(this.#edit, { question, isSecret });
  }

  /** From `mux a mark`. With `isJob`, that was the whole job, and its end is no reason to forget it. */
  marked(
    { state, message, resume, isSoft }: Omit<CheckedParams<"mark">, "name" | "pid" | "agent">,
    isJob: boolean,
    now: number,
  ): void {
    const facts = this.#edit, old = facts.reports[HOOK_REPORT];
    if (isSoft && state !== "idle") facts.isHooked = true;
    if (state === "clear") delete facts.reports[HOOK_REPORT];
    else if ((state ?? message) && !(isSoft && isVaguer(state, message, old))) {
      facts.reports[HOOK_REPORT] = {
        state: state ?? old?.state ?? facts.status.state,
        message: label(message ?? ""),
        isSoft,
      };
    }
    if (state) facts.outcome = undefined;
    if (resume !== undefined) facts.resume = resume || undefined;
    facts.sparedUntil = isJob ? now + OWN_END_MS : undefined;
  }

  /** Someone has typed. That answers what a hook has said, which nothing else would take back. */
  typed(isEnter: boolean, isInterrupt = false): void {
    this.#wasInterrupted = isInterrupt;
    const marked = this.facts.reports[HOOK_REPORT];
    if (marked?.state === "blocked" && (isEnter || marked.isSoft)) {
      const { reports, title } = this.#edit;
      delete reports[HOOK_REPORT];
      // What the title and the screen still say is the same question, and no new one.
      if (title?.state === "blocked") title.message = marked.message;
      this.asked(undefined);
    }
    if (isEnter) this.asked(undefined);
    this.#awaitsMark ||= isEnter;
  }

  seen(): void {
    const facts = this.#edit;
    this.mark = facts.outcome = undefined;
    for (const word of [...Object.values(facts.reports), facts.title, facts.progress]) {
      if (word && isOutcome(word)) {
        Object.assign(word, { state: "idle", message: "", progress: undefined });
      }
    }
  }

  get #edit(): AttentionFacts {
    this.#isStale = true;
    return this.facts;
  }

  #report({ id, state, message, progress }: TerminalEvent & { kind: "report" }): void {
    const facts = this.#edit, { reports } = facts, key = `/${id}`;
    facts.question = undefined;
    if (state !== "clear") {
      if (key in reports || Object.keys(reports).length < MAX_REPORTS) {
        const named = [reports[HOOK_REPORT], reports[key]].find((old) =>
          isVaguer(state, message, old)
        );
        reports[key] = { state, message: named?.message ?? message, progress };
      }
      if (reports[HOOK_REPORT]?.isSoft) delete reports[HOOK_REPORT];
      facts.outcome = undefined;
      return;
    }
    for (const other of Object.keys(reports)) {
      if (id === "" || `${other}/`.startsWith(`${key}/`)) delete reports[other];
    }
  }

  /** With no `status`, it is not known to have finished. */
  #endJob(now: number, status: number | undefined): void {
    const { facts } = this, { job, reports } = facts;
    if (!job && !(status === undefined && Object.keys(reports).some((id) => id !== HOOK_REPORT))) {
      return;
    }
    const isSpared = now < (facts.sparedUntil ?? 0),
      kept = isSpared ? reports[HOOK_REPORT] : undefined;
    const told = mostPressing(
      [...Object.values(reports), ...facts.progress ? [facts.progress] : []].filter(isOutcome),
    );
    if (told) facts.outcome = told;
    else if (job && status !== undefined && now - job.start >= LONG_JOB_MS) {
      facts.outcome = status === 0
        ? { state: "done", message: job.line }
        : { state: "error", message: `${job.line || "it"} exited with status ${status}` };
    }
    facts.reports = kept ? { [HOOK_REPORT]: kept } : {};
    facts.job =
      facts.title =
      facts.progress =
      facts.question =
      facts.isHooked =
        undefined;
    if (!isSpared) facts.resume = undefined;
  }
}
