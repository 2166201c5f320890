/** The `mux a run` commands of one session, which take turns. */

import { delay } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { log } from "../../system/log.ts";
import { toBytes } from "../../term/bytes.ts";
import { nameOfProcess, runsScript } from "../os/processes.ts";
import type { Pty } from "../os/pty.ts";
import { planRun, takesRuns } from "./run_script.ts";
import { ShellPrompt } from "./prompt.ts";

const LOOK_MS = 100;
/** A shell whose start-up files take longer is running something of theirs. */
const START_MS = 30_000;
/** A shell that has just finished something is given this many looks to come back to its prompt. */
const PROMPT_LOOKS = 100, PROMPT_LOOK_MS = 5;

/** What they need of their session. */
export interface RunTarget {
  readonly pty: Pty;
  readonly prompt: ShellPrompt;
  /** Its shell has said that it is running something. */
  readonly isRunningCommand: boolean;
  write(bytes: Uint8Array): boolean;
}

/** One command, and where its script goes. */
export interface Run {
  words: readonly string[];
  token: string;
  path: string;
}

export interface RunningScript {
  token: string;
  hasStarted: boolean;
}

export class Runs {
  current: RunningScript | undefined;
  /** Aborts when the caller of the current one has gone. */
  #caller: AbortSignal | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #over = new AbortController();
  /** What a person had typed when the first of a series began. */
  #halfLine = "";
  #waiting = 0;

  constructor(readonly session: RunTarget) {}

  /** Types `run` once those before it have finished. */
  start(run: Run, caller: AbortSignal): Promise<void> {
    this.#waiting++;
    const started = this.#queue.then(async () => {
      while (!caller.aborted && this.#isTaken) await delay(LOOK_MS, this.#over.signal);
      const { prompt } = this.session;
      const deadline = performance.now() + START_MS;
      while (prompt.isStarting && !prompt.isAsking() && performance.now() < deadline) {
        caller.throwIfAborted();
        await delay(PROMPT_LOOK_MS);
      }
      for (let left = PROMPT_LOOKS; left > 0 && this.#isShellBusy; left--) {
        await delay(PROMPT_LOOK_MS);
      }
      caller.throwIfAborted();
      await this.#abandonLine();
      this.#type(run);
      this.#caller = caller;
    }).finally(() => (this.#waiting--, this.#giveBack()));
    this.#queue = started.catch(() => {});
    return started;
  }

  /** A script has printed one of its marks. */
  marked(token: string, isStart: boolean): void {
    if (token !== this.current?.token) return;
    if (isStart) return void (this.current.hasStarted = true);
    this.current = undefined;
    this.#over.abort();
    this.#over = new AbortController();
    this.#giveBack();
  }

  /** One whose mark never comes, as after `exec`, is over when nobody waits for it and a prompt is back. */
  get #isTaken(): boolean {
    const { current, session: { pty } } = this;
    if (!current || this.#caller?.aborted === false) return current !== undefined;
    return current.hasStarted && (pty.readsLines || !takesRuns(nameOfProcess(pty.foreground)));
  }

  get #isShellBusy(): boolean {
    const { pty, prompt } = this.session;
    if (pty.foreground !== pty.pid) return false;
    const { readiness } = prompt;
    return readiness === "unknown" ? this.session.isRunningCommand : readiness === "not ready";
  }

  /** In vi's insert mode no key erases what is right of the cursor, and that would be run. */
  async #abandonLine(): Promise<void> {
    const { pty, prompt: { typed } } = this.session, { foreground } = pty;
    if (
      !typed.mayHaveMoved(foreground) || pty.readsLines || !takesRuns(nameOfProcess(foreground))
    ) return;
    this.#halfLine += typed.take(foreground);
    this.session.write(toBytes("\x03"));
    await delay(LOOK_MS);
  }

  #type({ words, token, path }: Run): void {
    const { pty, prompt: { typed } } = this.session,
      { foreground } = pty,
      program = nameOfProcess(foreground);
    const plan = planRun(program, words, token, path);
    if (runsScript(foreground)) {
      throw new MuxError(`the session is running a ${program} script`, { code: "busy" });
    }
    if (pty.readsSecret || this.#isShellBusy || this.session.prompt.readiness === "not ready") {
      throw new MuxError(`the session's ${program} is not at its prompt`, { code: "busy" });
    }
    try {
      Deno.writeTextFileSync(path, plan.script, { createNew: true, mode: 0o600 });
    } catch (error) {
      log(`a run was refused: ${messageOf(error)}`);
      throw new MuxError(`cannot store the command: ${messageOf(error)}`);
    }
    this.#halfLine += typed.take(foreground);
    typed.entered(words.join(" "));
    this.current = { token, hasStarted: false };
    this.session.write(toBytes(plan.typed));
  }

  #giveBack(): void {
    if (this.current || this.#waiting > 0 || this.#halfLine === "") return;
    this.session.prompt.typeFirst(this.#halfLine, false);
    this.#halfLine = "";
  }
}
