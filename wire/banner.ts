/** What a login says before its command starts, such as a link at which to approve it. */

import { Timer } from "../system/clock.ts";
import { toBytes } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import type { Prompting } from "./question.ts";

/** Several screens of legal text. Nothing after it is shown. */
const MAX_BANNER_LENGTH = 16 * 1024;
/** What a card has room for in half of a small terminal. */
const CARD_LINES = 8;
/** A login that gets on or fails within this time was not waiting for anyone. */
const WAITING_MS = 400;

/** Whether `text` sends its reader somewhere. */
function hasLink(text: string): boolean {
  return /https?:\/\//.test(text);
}

/**
 * The line of `banner` with a link at which to approve the login. Such a link has a code in it, or
 * comes with a request; that of a policy has neither.
 */
export function approvalIn(banner: string): string | undefined {
  const lines = banner.split("\n");
  const asks = /authenticate|approve|confirm|verify|\b(log|sign)[ -]?in\b|\bcode\b/i.test(
    lines.join(" "),
  );
  return lines.findLast((line) =>
    hasLink(line) && (asks || /:\/\/\S+[/=](?=[\w-]*\d)[\w-]{6,}/.test(line))
  );
}

/** `text` without anything that a terminal would act on, but for its line ends. */
function harmless(text: string): string {
  return text.replaceAll("\t", " ").replaceAll("\r", "").split("\n").map(printable).join("\n");
}

/** The last lines of `text` that fit a card. Lines with a link are the last to be left out. */
function gistOf(text: string): string {
  // OpenSSH 10 warns of the key exchange in lines that start so.
  const lines = harmless(text).split("\n").map((line) => line.trim())
    .filter((line) =>
      line !== "" && !/^\*\* (WARNING: connection|This session may|The server may)/.test(line)
    );
  const kept = [...lines.keys()]
    .toSorted((a, b) => +hasLink(lines[a]) - +hasLink(lines[b]))
    .slice(-CARD_LINES);
  return lines.filter((_, index) => kept.includes(index)).join("\n");
}

/** Who hears of a banner. */
export interface Audience {
  prompting: Prompting;
  /** Told of the gist even where nothing may be shown. */
  onBanner?(gist: string): void;
  /** The user will not wait. */
  onDecline(): void;
}

/** One login's words, shown where it would ask its questions. */
export class Banner {
  #text = "";
  #printedLength = 0;
  #isOver = false;
  #shown = new AbortController();
  readonly #timer = new Timer(() => this.#show());

  constructor(readonly audience: Audience) {}

  /** Text that `isSure` to be the server's goes to a terminal at once, ahead of any prompt. */
  add(text: string, isSure: boolean): void {
    if (this.#isOver || this.#text.length >= MAX_BANNER_LENGTH) return;
    this.#text = (this.#text + text).slice(0, MAX_BANNER_LENGTH);
    if (isSure && this.audience.prompting === "terminal") this.#show();
    else this.#timer.ensure(WAITING_MS);
  }

  /** The login has got through, or failed. */
  end(): void {
    this.#isOver = true;
    this.#timer.clear();
    this.#shown.abort();
  }

  #show(): void {
    const { prompting, onBanner, onDecline } = this.audience, text = gistOf(this.#text);
    if (text === "") return;
    onBanner?.(text);
    if (prompting === "terminal") return this.#print();
    if (prompting === "never") return;
    this.#shown.abort();
    const { signal } = this.#shown = new AbortController();
    prompting({ kind: "banner", text }, signal).then(() => signal.aborted || onDecline());
  }

  #print(): void {
    const fresh = harmless(this.#text.slice(this.#printedLength));
    this.#printedLength = this.#text.length;
    if (fresh === "") return;
    try {
      const bytes = toBytes(fresh.endsWith("\n") ? fresh : `${fresh}\n`);
      for (let at = 0; at < bytes.length;) at += Deno.stderr.writeSync(bytes.subarray(at));
    } catch { /* The terminal has hung up. */ }
  }
}
