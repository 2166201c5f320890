/** What a whole line, composed apart from the screen as on a phone, would go to. */

import type { Mirror } from "../../term/sync/screen_sync.ts";
import type { AttentionState } from "../panes/flags.ts";

/** A program that reports its own question, or asks through ssh, does not say that it is for a secret. */
const SECRET = /\b(pass(word|phrase|code)|pin|otp|token|secret|verification code)\b.*:\s*$/i;

export interface LineTarget {
  /** Tells it from every other receiver, in any viewer. */
  id: string;
  /** Tells the question that it is asking from its next one. */
  question?: string;
  /** For people. */
  label: string;
  isSecret?: boolean;
  /** Why it would not take a line now. */
  obstacle?: string;
}

/** The target that the session `id` is, in `attention`. */
export function sessionTarget(id: string, label: string, attention: AttentionState): LineTarget {
  const { state, since, message = "" } = attention;
  if (state !== "blocked") return { id, label };
  // Only its words count, since a title may blink.
  const question = `${since} ${message.replace(/[^\p{L}\p{N}]/gu, "")}`;
  return { id, label, question, isSecret: attention.isSecret || SECRET.test(message) };
}

/** Whether a line that was begun for `begun` may go to `present`. An answer is for its own question only. */
export function isStillFor(
  begun: Pick<LineTarget, "id" | "question">,
  present: LineTarget | undefined,
): boolean {
  return begun.id === present?.id && (begun.question ?? present.question) === present.question;
}

/** The prompt at the cursor, if it is for a secret. A shell's own `read` is no job, and has no state to tell by. */
export function secretPromptOn({ lines, x, y }: Mirror): string | undefined {
  const lead = lines[y]?.text(0, x) ?? "";
  return SECRET.test(lead) ? lead : undefined;
}
