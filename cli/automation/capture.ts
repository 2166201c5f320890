/** `mux a capture`. */

import { toBytes } from "../../term/bytes.ts";
import { ansiText, plainText } from "../../term/painting/dump.ts";
import type { Attachment } from "../../wire/attachment.ts";
import type { Result } from "../../wire/protocol.ts";
import { streamOut } from "../report.ts";
import { endOf, type VerbOptions, withScreen } from "./target.ts";

/** Rows asked for at a time. */
const BATCH_ROWS = 500;

/** The text of a frozen transcript, a piece at a time. Each row ends with a newline. */
async function* textOf(
  attachment: Attachment,
  length: number,
  ansi: boolean,
): AsyncGenerator<string> {
  const { connection, channel } = attachment;
  const isDaemonsText = !ansi;
  const read = async (from: number): Promise<Result<"text">> => {
    if (isDaemonsText) return await connection.request("text", { attachment: channel, from });
    const { rows } = await attachment.rows(from, BATCH_ROWS);
    const text = rows.map((row) => `${(ansi ? ansiText : plainText)(row)}\n`).join("");
    return { text, next: from + rows.length };
  };
  for (let reading: ReturnType<typeof read> | undefined = read(0); reading;) {
    const { text, next }: Result<"text"> = await reading;
    reading = next < length && text !== "" ? read(next) : undefined;
    reading?.catch(() => {});
    // It is printed as it is, so the daemon is not trusted to have left controls out.
    yield isDaemonsText ? text.replace(/[\0-\t\v-\x1f\x7f-\x9f]/g, "") : text;
  }
}

/** Prints the screen, after the history if that is wanted. */
export function capture(
  name: string,
  options: VerbOptions & { scrollback?: boolean; ansi?: boolean },
): Promise<void> {
  const put = (text: string): Promise<void> => streamOut(toBytes(text));
  return withScreen(name, options, { wants: "none", ...endOf().events }, async (attachment) => {
    const { length, cursor, size } = await attachment.rows(
      0,
      0,
      options.scrollback ? "all" : "screen",
    );
    let before = '{"lines":[';
    for await (const text of textOf(attachment, length, options.ansi ?? false)) {
      await put(
        options.json ? before + JSON.stringify(text.split("\n").slice(0, -1)).slice(1, -1) : text,
      );
      before = ",";
    }
    if (options.json) await put(`],${JSON.stringify({ cursor, ...size }).slice(1)}\n`);
  });
}
