/** What agents that do not report say in their titles. */

import type { SessionState } from "../../term/screen/terminal_state.ts";

/** By the text that a title has; with `^` in front, that it starts with. */
export type TitleRules = Readonly<Record<string, SessionState>>;

const KNOWN: readonly [RegExp, SessionState][] = [
  [/^✋|Action Required/, "blocked"],
  [/^[\u2801-\u28ff◐-◓✦⏲]/, "working"],
  [/^[✳◇]/, "idle"],
];

export function stateOfTitle(title: string, rules: TitleRules): SessionState | undefined {
  const fits = (text: string): boolean =>
    text.startsWith("^") ? title.startsWith(text.slice(1)) : title.includes(text);
  return Object.entries(rules).find(([text]) => fits(text))?.[1] ??
    KNOWN.find(([pattern]) => pattern.test(title))?.[1];
}

/** Without its spinner, which would make every frame news. */
export function messageOfTitle(title: string): string {
  return title.replace(/^[^\p{L}\p{N}]+/u, "").trimEnd();
}
