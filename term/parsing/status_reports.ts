/** What a program says of its own state: OSC 7501, OSC 9;4 and the notifications of OSC 99. */

import { toText } from "../bytes.ts";
import { SESSION_STATES, type TerminalState } from "../screen/terminal_state.ts";
import { printable } from "../screen/unicode.ts";

/** Characters kept of a title, a message or a notification: more than any rail can show. */
export const MAX_TITLE_LENGTH = 512;

export function label(text: string): string {
  return printable(text.slice(0, MAX_TITLE_LENGTH).replace(/[\t\r\n]+/g, " ").toWellFormed());
}

function fieldsOf(text: string): Map<string, string> {
  return new Map(
    text.split(":", 32).map((pair) => [pair.split("=", 1)[0], pair.slice(pair.indexOf("=") + 1)]),
  );
}

function decoded(base64 = ""): string {
  try {
    return label(
      toText(Uint8Array.fromBase64(base64.slice(0, 8 * MAX_TITLE_LENGTH))).replace(/\s+/g, " "),
    );
  } catch {
    return "";
  }
}

function percentOf(text = ""): number | undefined {
  return /^\d{1,3}$/.test(text) ? Math.min(100, Number(text)) : undefined;
}

export function runStatusReport(terminal: TerminalState, body: string, end: string): void {
  if (body.startsWith("?")) {
    return terminal.reply(
      `\x1b]7501;?:states=idle,working,done,blocked,error:kinds=permission,question,auth${end}`,
    );
  }
  const fields = fieldsOf(body), word = fields.get("state"), id = fields.get("id") ?? "";
  const state = word === "clear" ? word : SESSION_STATES.find((state) => state === word);
  if (!state || id.length > 128) return;
  const message = decoded(fields.get("msg")) || decoded(fields.get("title")) ||
    label(fields.get("kind") ?? "");
  terminal.host.event({
    kind: "report",
    id,
    state,
    message,
    progress: percentOf(fields.get("progress")),
  });
}

/** ConEmu's progress: 0 removes it, 2 is an error, 3 has no figure and 4 is a pause. */
export function runProgress(terminal: TerminalState, body: string): void {
  const [, mode = "0", figure] = body.split(";", 3);
  const state = mode === "0" || mode === "" ? undefined : mode === "2" ? "error" : "working";
  terminal.host.event({
    kind: "progress",
    state,
    progress: mode === "3" ? undefined : percentOf(figure),
  });
}

/** kitty's, which may come as a title and a body, each in pieces. */
export function runNotification(terminal: TerminalState, body: string, end: string): void {
  const [head] = body.split(";", 1), fields = fieldsOf(head), payload = body.slice(head.length + 1);
  const part = fields.get("p") ?? "title",
    id = /^[\w+.-]{1,64}$/.exec(fields.get("i") ?? "")?.[0] ?? "0";
  if (part === "?") return terminal.reply(`\x1b]99;i=${id}:p=?;p=title,body:o=always${end}`);
  if (part === "alive") return terminal.reply(`\x1b]99;i=${id}:p=alive;${end}`);
  const { notice } = terminal;
  if (part === "title" || part === "body") {
    notice[part] = label(notice[part] + (fields.get("e") === "1" ? decoded(payload) : payload));
  }
  if (fields.get("d") === "0") return;
  const text = label([notice.title, notice.body].filter(Boolean).join(": "));
  notice.title = notice.body = "";
  if (text) terminal.host.event({ kind: "notify", text });
}
