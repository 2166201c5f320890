/** Telling, from a quiet screen, a question for a person from a prompt, a pager or plain output. */

import { MAX_TITLE_LENGTH } from "../../term/parsing/status_reports.ts";
import type { Terminal } from "../../term/terminal.ts";
import type { Pty } from "../os/pty.ts";

/** What can be seen of a job from outside. */
export interface JobSigns {
  /** The cursor's line, up to the cursor. Empty on the alternate screen, or if text follows the cursor. */
  line: string;
  /** The line above that one. */
  above: string;
  /** The terminal gathers whole lines; and does so with its echo off. */
  readsLines: boolean;
  readsSecret: boolean;
  /** A process is known to be waiting in a read of the terminal. */
  isRead: boolean;
}

const CHOICE = /[[(](?:y(?:es)?|no?)(?:\s*[,/|]\s*(?:[\w?/-]+|\[\w+\]))+[\])][\s?:]*$/i;
const SECRET = /\b(?:pass(?:word|phrase|code)|pin|verification code|otp)\b.*:\s*$/i;
const ANY_KEY = /\b(?:press|hit) (?:\[?(?:enter|return)\]?|any key)\b/i;
/** A default may follow the question, in brackets. */
const ASKING = /\p{L}.*[?:]\s*(?:[[(][^[\]()]*[\])]\s*)?$|\p{L} [[(][^[\]()]*[\])]\s*$|^\? \S/u;
/** Those of interpreters, debuggers and pagers. */
const PROMPT =
  /(?:[>$#%*❯»]|^\(\w+\)|^In \[\d+\]:|\.\.\.:|^\.\.\.|\(END\)|--More--.*|\(press h for help.*)\s*$/;

export function sightOf({ screen }: Terminal): Pick<JobSigns, "line" | "above"> {
  const { lines, y, x, page } = screen;
  if (page === 1 || lines[y].text(x).trim() !== "") return { line: "", above: "" };
  let start = y;
  while (start > 0 && lines[start - 1].wrapped) start--;
  const line = lines.slice(start, y).map((row) => row.text()).join("") + lines[y].text(0, x);
  return { line: line.slice(-MAX_TITLE_LENGTH), above: lines[start - 1]?.text() ?? "" };
}

/** Whether the cursor is still just after `question`, however the screen has been wrapped or redrawn. */
export function isStillAsked(
  { line, above }: Pick<JobSigns, "line" | "above">,
  question: string,
): boolean {
  const text = line.trim() || above.trim();
  return text !== "" && question.endsWith(text);
}

/** The prompt, if a password is being read. A progress bar may turn the echo off too, but reads nothing. */
export function secretAsked({ line, readsSecret, isRead }: JobSigns): string | undefined {
  return readsSecret && (isRead || SECRET.test(line)) ? line.trim() || "a password" : undefined;
}

/** The question that a quiet job has asked, if any. */
export function questionAsked({ line, above, readsLines, isRead }: JobSigns): string | undefined {
  const isSure = (text: string): boolean =>
    [CHOICE, SECRET, ANY_KEY].some((pattern) => pattern.test(text));
  // A script may have printed its question with a line end.
  if (line.trim() === "") {
    return isRead && (isSure(above) || /\p{L}\?$/u.test(above.trim())) ? above.trim() : undefined;
  }
  if (isSure(line)) return line.trim();
  if (PROMPT.test(line)) return undefined;
  // A line editor waits in `poll`, which cannot be seen.
  return (readsLines ? isRead && /\p{L}/u.test(line) : ASKING.test(line)) ? line.trim() : undefined;
}

/** Whether a session that is in nobody's hands but its shell's shows a question, and not a prompt. */
export function isAsking(pty: Pty, terminal: Terminal): boolean {
  const { readsLines, readsSecret } = pty,
    signs = { ...sightOf(terminal), readsLines, readsSecret, isRead: pty.isBeingRead };
  return (secretAsked(signs) ?? questionAsked(signs)) !== undefined;
}

/** Its question is no further above the first choice, nor its last choice above the screen's last text. */
const MENU_GAP = 8;

/** The question of a menu at the end of `lines`: a line that ends in `?`, then numbered choices, of which one is marked. */
export function menuAsked(lines: readonly string[]): string | undefined {
  const texts = lines.map((line) => line.replace(/^[\s│┃|]+|[\s│┃|]+$/g, "")).filter((text) =>
    /[\p{L}\p{N}]/u.test(text)
  );
  const choices = texts.map((text) => /^([❯›>●▶→*]\s*)?(\d+)[.)]\s+\S/.exec(text));
  const first = choices.findLastIndex((choice) => choice?.[2] === "1"),
    listed = choices.slice(first).filter((choice) => choice !== null);
  const isMenu = first >= 0 && listed.length > 1 &&
    listed.every((choice, i) => choice[2] === `${i + 1}`) &&
    listed.filter((choice) => choice[1]).length === 1 &&
    texts.length - choices.findLastIndex(Boolean) <= MENU_GAP;
  return isMenu
    ? texts.slice(Math.max(0, first - MENU_GAP), first).findLast((text) => text.endsWith("?"))
      ?.slice(-MAX_TITLE_LENGTH)
    : undefined;
}
