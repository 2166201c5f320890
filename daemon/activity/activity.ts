/** Keeping one session's {@link Attention} informed, and telling others what comes of it. */

import { realPathOf } from "../../system/paths.ts";
import type { TerminalEvent } from "../../term/screen/terminal_state.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { CheckedParams, EventBody, Mark } from "../../wire/protocol.ts";
import type { Pty } from "../os/pty.ts";
import { ancestorsOf, isOwnHook, resumeLine } from "./agents.ts";
import { Attention, LONG_JOB_MS } from "./attention.ts";
import type { Foreground } from "./foreground.ts";
import { QuestionWatch } from "./question_watch.ts";
import { messageOfTitle, stateOfTitle, type TitleRules } from "./titles.ts";

/** A session's bells and notifications that are passed on as events, each second. */
const MAX_ALERTS = 20;

/** What it needs of its session. */
export interface Observed {
  readonly pty: Pty;
  readonly terminal: Terminal;
  readonly foreground: Foreground;
  /** It carries a backend pane, whose jobs cannot be seen. */
  readonly attachProcess: unknown;
  /** The status or the mark has changed. */
  attentionChanged(): void;
  announce(event: EventBody): void;
}

export class Activity {
  readonly attention: Attention = new Attention(Date.now());
  titleRules: TitleRules = {};
  readonly #questions: QuestionWatch;
  #mark: Mark | undefined;
  #title: string;
  #alerts = { second: 0, count: 0 };
  /** That of the last job, which a shutdown may have cut short. */
  #lastResume: string | undefined;

  constructor(readonly session: Observed) {
    this.#title = session.terminal.title;
    this.#questions = new QuestionWatch(session.pty, session.terminal, (question, isMenu) => {
      const { attention } = this;
      if (attention.watchesScreen) {
        attention.asked(
          isMenu || !attention.isTold ? question : undefined,
          session.pty.readsSecret,
        );
      }
      this.publish();
    });
  }

  /** The command that takes up the job in front again, or the job that `wasCutShort`. */
  resumeCommand(wasCutShort: boolean): string | undefined {
    const { resume, job } = this.attention.facts;
    return resume ?? (wasCutShort && !job ? this.#lastResume : undefined);
  }

  /** Whether the program has been on a long job, which nobody has just ended by typing. */
  get isLeftToRun(): boolean {
    const { job } = this.attention.facts,
      quietMs = performance.now() - this.session.foreground.typedAt;
    return job !== undefined && Math.min(Date.now() - job.start, quietMs) >= LONG_JOB_MS;
  }

  note(event: TerminalEvent): void {
    const { attention, session } = this;
    if (event.kind === "commandEnd") this.#lastResume = attention.facts.resume;
    // A title that came before this belongs to the job as it was.
    if ("isOwn" in event) this.#readTitle();
    attention.note(event, Date.now());
    if (event.kind !== "bell" && event.kind !== "notify") return;
    const second = Math.floor(performance.now() / 1000);
    if (second !== this.#alerts.second) this.#alerts = { second, count: 0 };
    if (this.#alerts.count++ >= MAX_ALERTS) return;
    session.announce(
      event.kind === "bell" ? { event: "bell" } : { event: "notify", message: event.text },
    );
  }

  /** Output has been parsed. */
  settled(): void {
    const { attention } = this;
    this.#readTitle();
    this.publish();
    if (attention.watchesScreen) this.#questions.markDirty(attention.facts.question);
  }

  /** What is in front has changed. */
  looked(): void {
    const { foreground: { front, command }, attachProcess } = this.session;
    if (!attachProcess) this.attention.front(front, command ?? "", Date.now());
    this.settled();
  }

  /** Its shell is at a prompt that it has not marked. */
  sawPrompt(): void {
    this.attention.sawPrompt(Date.now());
    this.publish();
  }

  typed(isEnter: boolean, isInterrupt: boolean): void {
    this.attention.typed(isEnter, isInterrupt);
    if (isEnter) this.settled();
    else this.publish();
  }

  marked({ pid, agent, ...mark }: CheckedParams<"mark">): void {
    const { foreground, pty } = this.session;
    foreground.look();
    if (agent) {
      const ancestors = ancestorsOf(pid ?? 0, pty.pid), { name, id, folder } = agent;
      if (!ancestors || !isOwnHook(ancestors, name, pty.foreground)) return;
      const isElsewhere = folder !== undefined &&
        realPathOf(folder) !== realPathOf(foreground.ownFolder ?? "");
      // Until it has had a prompt, there is no conversation to take up. Later, it may have wandered from its folder.
      const isNew = id && mark.state !== "idle" && !this.attention.facts.resume?.includes(id);
      if (isNew) mark.resume ??= resumeLine(ancestors, name, id, isElsewhere ? folder : undefined);
    }
    this.attention.marked(mark, pid === foreground.leader, Date.now());
    this.publish();
  }

  publish(): void {
    const { attention, session } = this, before = attention.status;
    const hasChanged = attention.settle(Date.now()), { state, message } = attention.status;
    if (hasChanged && (state !== before.state || message !== before.message)) {
      session.announce({ event: "state", state, message });
    }
    if (hasChanged || this.#mark !== attention.mark) session.attentionChanged();
    this.#mark = attention.mark;
  }

  stop(): void {
    this.#questions.stop();
  }

  #readTitle(): void {
    const { attention, session: { terminal: { title }, attachProcess, foreground } } = this;
    if (title === this.#title) return;
    const state = stateOfTitle(this.#title = title, this.titleRules);
    if (state && !attention.facts.job && !attachProcess) foreground.look();
    if (attention.facts.job || attachProcess) {
      attention.titled(state, messageOfTitle(title), Date.now());
    }
  }
}
