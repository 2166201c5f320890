/** `mux askpass PROMPT`: what ssh runs to ask something. */

import { FAILED } from "../system/errors.ts";
import { askWall, classifyPrompt } from "../wire/askpass/helper.ts";
import { print } from "./report.ts";

/** Prints the answer; with none, the status tells ssh so. */
export async function askpass(text = ""): Promise<number> {
  const kind = classifyPrompt(text, Deno.env.get("SSH_ASKPASS_PROMPT"));
  const answer = await askWall({ kind, text }, new AbortController().signal);
  if (answer === undefined || (kind === "confirm" && answer !== "yes")) return FAILED;
  print([answer]);
  return 0;
}
