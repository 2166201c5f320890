/** tmux's buffers. They are in the memory of the caller's own daemon, and none is ever read from the clipboard. */

import { MuxError } from "../../system/errors.ts";
import { withoutTilde } from "../../system/paths.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { BUFFER_NOTE } from "../../wire/protocol.ts";
import type { TmuxCommands, TmuxContext } from "./context.ts";
import { isTrue } from "./formats.ts";
import type { Flags } from "./syntax.ts";
import { paste } from "./typing.ts";

/** With no `name` it gets one, and the oldest such makes way for it. */
export async function setBuffer(
  context: TmuxContext,
  name: string | undefined,
  text: string,
): Promise<void> {
  if (text !== "") await context.note({ [`${BUFFER_NOTE}${name ?? ""}`]: text });
}

/** The newest first. */
async function buffers(context: TmuxContext): Promise<[name: string, text: string][]> {
  await context.note({}, true);
  return context.view.notesUnder(BUFFER_NOTE).reverse();
}

async function bufferIn(context: TmuxContext, flags: Flags): Promise<[name: string, text: string]> {
  const name = flags.get("b"), all = await buffers(context);
  const found = all.find(([one]) => name === undefined ? /^buffer\d+$/.test(one) : one === name);
  if (found) return found;
  throw new MuxError(name === undefined ? "no buffers" : `no buffer ${name}`);
}

/** `-w` sets the clipboard as the caller's own pane would, and so only while that has the focus. */
async function store(context: TmuxContext, flags: Flags, text: string): Promise<void> {
  const { current } = context.view;
  await setBuffer(context, flags.get("b"), text);
  if (
    flags.has("w") && current && (context.world.ask || current.pane.uid === context.world.asker.uid)
  ) {
    await context.feed(current.pane, `\x1b]52;c;${toBytes(text).toBase64()}\x07`);
  }
}

function pathIn(context: TmuxContext, flags: Flags): string {
  if (flags.words.length !== 1) throw new MuxError("too few arguments (need at least 1)");
  return withoutTilde(context.expand(flags.words[0], context.view.current));
}

export const TMUX_BUFFER_COMMANDS: TmuxCommands = {
  "set-buffer": {
    alias: "setb",
    flags: "ab:n:t:w",
    async run(context, flags) {
      if (flags.has("n")) {
        const [name, text] = await bufferIn(context, flags);
        return await context.note({
          [BUFFER_NOTE + name]: null,
          [BUFFER_NOTE + flags.get("n")]: text,
        });
      }
      if (flags.words.length !== 1) throw new MuxError("no data specified");
      const [, before = ""] =
        flags.has("a") && (await buffers(context)).find(([name]) => name === flags.get("b")) || [];
      await store(context, flags, before + flags.words[0]);
    },
  },
  "load-buffer": {
    alias: "loadb",
    flags: "b:t:w",
    async run(context, flags) {
      const path = pathIn(context, flags);
      await store(
        context,
        flags,
        toText(await (path === "-" ? context.world.readInput() : Deno.readFile(path))),
      );
    },
  },
  "save-buffer": {
    alias: "saveb",
    flags: "ab:",
    async run(context, flags) {
      const path = pathIn(context, flags), [, text] = await bufferIn(context, flags);
      if (path === "-") context.world.print(text);
      else await Deno.writeTextFile(path, text, { append: flags.has("a") });
    },
  },
  "show-buffer": {
    alias: "showb",
    flags: "b:",
    run: async (context, flags) => context.world.print((await bufferIn(context, flags))[1]),
  },
  "delete-buffer": {
    alias: "deleteb",
    flags: "b:",
    run: async (context, flags) =>
      context.note({ [BUFFER_NOTE + (await bufferIn(context, flags))[0]]: null }),
  },
  "list-buffers": {
    alias: "lsb",
    flags: "F:f:",
    async run(context, flags) {
      for (const [name, text] of await buffers(context)) {
        const more = {
          buffer_name: name,
          buffer_size: toBytes(text).length,
          buffer_sample: JSON.stringify(text.slice(0, 200)).slice(1, -1),
        };
        if (flags.has("f") && !isTrue(context.expand(flags.get("f")!, undefined, {}, more))) {
          continue;
        }
        context.world.print(
          `${
            context.expand(
              flags.get("F") ?? '#{buffer_name}: #{buffer_size} bytes: "#{buffer_sample}"',
              undefined,
              {},
              more,
            )
          }\n`,
        );
      }
    },
  },
  "paste-buffer": {
    alias: "pasteb",
    flags: "b:dprs:t:",
    async run(context, flags) {
      const at = context.target("pane", flags), [name, text] = await bufferIn(context, flags);
      await paste(
        context,
        at,
        text.replaceAll("\n", () => flags.get("s") ?? (flags.has("r") ? "\n" : "\r")),
        flags.has("p"),
      );
      if (flags.has("d")) await context.note({ [BUFFER_NOTE + name]: null });
    },
  },
};
