/** Whether a person is at the terminal. */

import type { Prompting } from "../wire/question.ts";

/** A command may ask for a password when a person is there to type it. */
export function terminalPrompting(): Prompting {
  return Deno.stdin.isTerminal() ? "terminal" : "never";
}

/** Whether there is a terminal to draw a wall on. */
export function hasTerminal(): boolean {
  return Deno.stdin.isTerminal() && Deno.stdout.isTerminal();
}
