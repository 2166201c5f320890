/** The words by which rails, tabs and lists tell of a session's state. */

import { SESSION_STATES } from "../../term/screen/terminal_state.ts";
import type { Mark, Status, Work } from "../../wire/protocol.ts";

/** All that a session says about wanting a person. */
export type AttentionState = Partial<Status> & { mark?: Mark };

/** Why it wants attention; empty if it does not. */
export function flagOf({ state, mark }: AttentionState): string {
  return state === "blocked" || state === "error" || state === "done" ? state : mark?.kind ?? "";
}

/** For a program that says that it is working. Of any other, its command says enough. */
export function progressOf({ state, isTold, progress }: AttentionState): string {
  return state === "working" && isTold
    ? `working${progress === undefined ? "" : ` ${progress}%`}`
    : "";
}

export function messageIn({ state, message, mark }: AttentionState): string {
  return (state !== "idle" && message) || mark?.text || "";
}

export function mostPressingFlag(states: readonly AttentionState[]): string {
  const flags = states.map(flagOf).filter(Boolean);
  return SESSION_STATES.find((state) => flags.includes(state)) ?? flags[0] ?? "";
}

/** Such as `fix-login +12 -3`. */
export function describeWork({ branch, changes }: Work): string {
  return [branch, changes && `+${changes[0]} -${changes[1]}`].filter(Boolean).join(" ");
}
