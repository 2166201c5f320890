/** Who a command is running for, when that is not this process's own command line. */

import type { Host } from "../state/host.ts";

/** One call of an MCP tool. */
export interface ToolCall {
  /** Takes what the command prints. */
  write(bytes: Uint8Array): void;
  /** Aborts when the call is over, and all that it opened is to be closed. */
  signal: AbortSignal;
  allows(host: Host, session: string): boolean;
}

let find = (): ToolCall | undefined => undefined;

/** Only code that a command awaits finds its call. What a connection calls back has to keep it. */
export function currentCall(): ToolCall | undefined {
  return find();
}

export function findCallsBy(finder: typeof find): void {
  find = finder;
}

export function isAllowed(host: Host, session: string): boolean {
  return find()?.allows(host, session) ?? true;
}
