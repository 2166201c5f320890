/** Reaching a daemon through the stdin and stdout of the user's own command. */

import type { ByteStream } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";
import type { Prompting } from "../question.ts";
import { lastLine, spawnChild } from "../child.ts";

/** Runs the shell command `command`. */
export function connectVia(command: string, prompting: Prompting): ByteStream {
  return spawnChild(["/bin/sh", "-c", command], prompting, (stderr, status) => {
    const message = lastLine(stderr) ?? `the --via command exited with status ${status}`;
    return new MuxError(message, { code: "lost", hint: "the command must run `mux d proxy`" });
  }, { runsSsh: /\bssh\b/.test(command) });
}
