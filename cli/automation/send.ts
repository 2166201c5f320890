/** `mux a send`. */

import { BAD_INPUT, codeOf, MuxError } from "../../system/errors.ts";
import { toBytes } from "../../term/bytes.ts";
import { encodeKey, type Key, parseKey } from "../../term/input/keys.ts";
import { printResult } from "../report.ts";
import { currentCall } from "../tool_call.ts";
import { typeStream } from "../typing.ts";
import { type VerbOptions, withScreen } from "./target.ts";

function keyNamed(name: string): Key {
  const key = parseKey(name);
  if (key) return key;
  throw new MuxError(`unknown key ${name}`, {
    status: BAD_INPUT,
    hint: "keys are spelled like Enter, Tab, Escape, Space, Up, PageDown, F5, C-c or M-x",
  });
}

/** Types `text` (`-` is stdin), then the keys, encoded as the program has asked. */
export function send(
  name: string,
  text: string | undefined,
  options: VerbOptions & { key?: string[] },
): Promise<void> {
  const keys = (options.key ?? []).map(keyNamed);
  return withScreen(name, options, { wants: "screen" }, async (attachment) => {
    await typeStream(
      attachment,
      text === "-" && !currentCall() ? Deno.stdin.readable : [toBytes(text ?? "")],
    )
      .catch(unlessExited);
    const encoded = keys.map((key) => encodeKey(key, attachment.mirror)).join("");
    await typeStream(attachment, [toBytes(encoded)]).catch(unlessExited);
    printResult(options.json, { name });
  });
}

/** What was typed may well have been `exit`. */
function unlessExited(error: unknown): void {
  if (codeOf(error) !== "no session") throw error;
}
