/** ssh's end of askpass: handing a prompt to the wall that started it. */

import { writeAll } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";
import { libc } from "../../system/libc.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Asker, Question } from "../question.ts";
import { NEVER_ASK } from "./server.ts";

/** What the helper prints before it ends an ssh that may not ask. */
export const WOULD_ASK = "mux: this login needs an answer";

/** What kind of question `prompt` is; `hint` is ssh's `SSH_ASKPASS_PROMPT`. */
export function classifyPrompt(prompt: string, hint: string | undefined): Question["kind"] {
  if (hint === "confirm") return "confirm";
  if (hint === "none") return "notice";
  // Host-key questions carry no hint.
  return /\(yes\/no[^)]*\)[?:]?\s*$|^Please type 'yes'/.test(prompt) ? "visible" : "secret";
}

/** Asks the wall that `MUX_ASKPASS_SOCK` names. */
export const askWall: Asker = async (question) => {
  const path = Deno.env.get("MUX_ASKPASS_SOCK");
  if (!path) throw new MuxError("askpass is run by ssh, for a wall that has set MUX_ASKPASS_SOCK");
  if (path === NEVER_ASK) {
    // BatchMode does not reach a jump host's ssh, which would try empty passwords if just refused.
    console.error(WOULD_ASK);
    const parent = Deno.ppid;
    // If ssh has gone, the parent is what adopts orphans, and may be the user's whole desktop.
    if (libc.getsid(parent) === libc.getsid(0)) Deno.kill(parent, "SIGTERM");
    return undefined;
  }
  const stream = await Deno.connect({ transport: "unix", path });
  await writeAll(stream, toBytes(`${JSON.stringify(question)}\n`));
  const line = await new Response(stream.readable).text();
  return line.endsWith("\n") ? line.slice(0, -1) : undefined;
};
