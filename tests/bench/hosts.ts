/** A real sshd on loopback, whose shells show the benchmark's prompt. */

import { Sshd } from "../support/sshd.ts";
import type { Bench } from "./bench.ts";
import { PROMPT } from "./markers.ts";
import { EXECUTABLE } from "./subjects.ts";

export function startHost(bench: Bench, more: Record<string, string> = {}): Promise<Sshd> {
  const ENV = bench.file("remote_shrc", `PS1='${PROMPT} '\n`);
  const PATH = `${EXECUTABLE.replace(/\/mux$/, "")}:${Deno.env.get("PATH")}`;
  const env = { ENV, PATH, LANG: "C.UTF-8", XDG_CACHE_HOME: `${bench.folder}/cache`, ...more };
  return Sshd.start({ env });
}
