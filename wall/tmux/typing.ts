/** Typing in a pane for tmux's commands. */

import { MuxError } from "../../system/errors.ts";
import { toBytes } from "../../term/bytes.ts";
import { PASTE_END, PASTE_START } from "../../term/input/input_parser.ts";
import { encodeKey, formatKey, type Key, parseKey } from "../../term/input/keys.ts";
import { BRACKETED_PASTE } from "../../term/screen/modes.ts";
import type { Mirror } from "../../term/sync/screen_sync.ts";
import { cellsIn, paneOf, type TmuxContext } from "./context.ts";
import { COPY_ACTIONS } from "./copy_actions.ts";
import type { PaneFacts, Position } from "./facts.ts";
import type { Flags } from "./syntax.ts";

async function type(
  context: TmuxContext,
  { pane }: Position,
  encode: (modes: Mirror) => string,
): Promise<void> {
  if (pane.isDead) throw new MuxError("target pane has exited");
  await context.withScreen(pane, async (attachment) => {
    attachment.type(toBytes(encode(attachment.mirror)));
    // What it has typed may have been `exit`.
    await attachment.connection.request("room", { attachment: attachment.channel }).catch(
      (error) => {
        if (attachment.connection.peer.closed) throw error;
      },
    );
  });
}

export function paste(
  context: TmuxContext,
  at: Position,
  text: string,
  mayBracket: boolean,
): Promise<void> {
  return type(
    context,
    at,
    ({ modes }) =>
      mayBracket && modes & BRACKETED_PASTE
        ? PASTE_START + text.replaceAll(PASTE_END, PASTE_END.slice(1)) + PASTE_END
        : text,
  );
}

/** A word of `send-keys` is a key if it has the name of one, or else text. */
function keyOrText(word: string, flags: Flags): Key | string {
  if (flags.has("H")) {
    return /^[0-9a-f]{1,2}$/i.test(word) ? String.fromCharCode(parseInt(word, 16)) : "";
  }
  const isText = flags.has("l") || [...word].length < 2;
  return isText ? word : parseKey(word.replace(/^\^(?=.$)/, "C-")) ?? word;
}

async function sendToScrollback(
  context: TmuxContext,
  at: Position,
  words: string[],
  count: number,
): Promise<void> {
  if (at.pane.scrolledBy === undefined) throw new MuxError("not in a mode");
  if (words.length === 0) return;
  if (`${words}` === "leave") return void await context.mux("leave_scrollback", paneOf(at));
  await context.mux("scroll_keys", { ...paneOf(at), words: Array(count).fill(words).flat() });
}

function keysOf(text: string): string[] {
  return [...text].map((char) => char === " " ? "Space" : char).filter((name) => parseKey(name));
}

export async function sendKeys(context: TmuxContext, flags: Flags): Promise<void> {
  const at = context.target("pane", flags),
    count = Math.min(cellsIn(flags.get("N") ?? "1", 0, "repeat count"), 10_000);
  if (flags.has("X")) {
    const [name, pattern] = flags.words, action = COPY_ACTIONS[name];
    if (!action) throw new MuxError(`mux does not have send-keys -X ${name}`);
    const search = pattern && /^search_/.test(action) ? [...keysOf(pattern), "Enter"] : [];
    return await sendToScrollback(context, at, [action, ...search], count);
  }
  if (flags.has("R")) await context.feed(at.pane, "\x1b[!p\x1b[H\x1b[2J");
  const parts = flags.words.map((word) =>
    keyOrText(flags.has("F") ? context.expand(word, at) : word, flags)
  );
  // A scrollback that the person has opened must not swallow a script's line.
  const mode = `mode ${at.pane.key}`, isInMode = at.pane.scrolledBy !== undefined;
  if (!isInMode && context.view.notes.has(mode)) await context.note({ [mode]: null });
  if (isInMode && (context.world.ask || context.view.notes.has(mode))) {
    const words = parts.flatMap((part) =>
      typeof part === "string" ? keysOf(part) : formatKey(part)
    );
    return await sendToScrollback(context, at, words, count);
  }
  const isSynchronized = (pane: PaneFacts): boolean =>
    context.view.option("synchronize-panes", { ...at, pane }) === "on";
  const others = isSynchronized(at.pane)
    ? at.tab.panes.filter((pane) => pane !== at.pane && !pane.isDead && isSynchronized(pane))
    : [];
  for (const pane of [at.pane, ...others]) {
    await type(
      context,
      { ...at, pane },
      (modes) =>
        parts.map((part) => typeof part === "string" ? part : encodeKey(part, modes)).join("")
          .repeat(count),
    );
  }
}
