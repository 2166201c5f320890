/** Carries out closes after their panes have gone. */

import { messageOf, MuxError } from "../../system/errors.ts";
import type { Lease } from "../lease.ts";
import { identityOf } from "../reference.ts";
import { type Close, type Means, terminate } from "./terminator.ts";

const CLOSE_PATIENCE_MS = 30_000;

export interface CloseRequest extends Close {
  intent: "end" | "detach";
  /** From here on it is the coordinator's, whether or not the request is accepted. */
  connection?: Lease;
}

interface Operation {
  close: Close;
  abort: AbortController;
  /** The termination command has left, so nobody may try again. */
  sent: boolean;
  done: Promise<void>;
}

/** One operation for each identity. No result goes back to whoever asked; failures are reported. */
export class CloseCoordinator implements Disposable {
  readonly #operations = new Map<string, Operation>();

  constructor(
    readonly means: Means,
    readonly report: (failure: string) => void,
    readonly patienceMs: number = CLOSE_PATIENCE_MS,
  ) {}

  get pending(): number {
    return this.#operations.size;
  }

  /** Returns at once whether the request is accepted. */
  submit({ intent, connection, ...close }: CloseRequest): boolean {
    const accepted = intent === "end" && close.reference.token !== undefined;
    const key = identityOf(close.reference);
    if (!accepted || this.#operations.has(key)) {
      connection?.release().catch(() => {});
      return accepted;
    }
    const operation: Operation = {
      close,
      abort: new AbortController(),
      sent: false,
      done: Promise.resolve().then(() => this.#carryOut(operation, connection))
        .finally(() => this.#operations.delete(key)),
    };
    this.#operations.set(key, operation);
    return true;
  }

  /** Resolves when the operations under way are over. */
  async drained(): Promise<void> {
    await Promise.all(this.#operations.values().map(({ done }) => done));
  }

  /** Cancels every operation, and returns those that someone else could still safely finish. */
  cancelAll(): Close[] {
    const operations = [...this.#operations.values()];
    for (const { abort } of operations) abort.abort(new MuxError("cancelled"));
    return operations.filter(({ sent }) => !sent).map(({ close }) => close);
  }

  [Symbol.dispose](): void {
    this.cancelAll();
  }

  async #carryOut(operation: Operation, connection: Lease | undefined): Promise<void> {
    const { close, abort } = operation;
    const timer = setTimeout(() => abort.abort(new MuxError("timed out")), this.patienceMs);
    const fail = (error: unknown): void =>
      this.report(
        `cannot end a ${close.reference.backend} session on ${close.host}: ${messageOf(error)}`,
      );
    const onSend = (): void => void (operation.sent = true);
    await terminate(close, connection, { means: this.means, signal: abort.signal, onSend })
      .catch(fail);
    clearTimeout(timer);
    await connection?.release().catch(fail);
  }
}
