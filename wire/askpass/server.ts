/** The wall's end of askpass: a private socket for one ssh, on which its helper asks. */

import * as v from "valibot";
import { writeAll } from "../../system/byte_stream.ts";
import { executablePath } from "../../system/program.ts";
import { concatBytes, toBytes } from "../../term/bytes.ts";
import type { Asker } from "../asking.ts";
import { decodeBody } from "../protocol.ts";

/** In place of a socket: the helper is to end the ssh that called it, without asking. */
export const NEVER_ASK = "never";
/** OpenSSH's prompts are at most 1 KB. */
const MAX_QUESTION_BYTES = 16 * 1024;

const QuestionLine = v.object({
  kind: v.picklist(["secret", "visible", "confirm", "notice"]),
  text: v.string(),
});

/** The one place that points ssh at our helper, so that it never opens the terminal. */
export function askpassVariables(socket: string): Record<string, string> {
  return { SSH_ASKPASS: executablePath(), SSH_ASKPASS_REQUIRE: "force", MUX_ASKPASS_SOCK: socket };
}

async function readLine(stream: Deno.UnixConn): Promise<Uint8Array> {
  const buffer = new Uint8Array(MAX_QUESTION_BYTES);
  let line: Uint8Array = new Uint8Array(0);
  while (line.at(-1) !== 0x0a) {
    const count = await stream.read(buffer);
    if (count === null || line.length > MAX_QUESTION_BYTES) throw new Error("no question came");
    line = concatBytes([line, buffer.subarray(0, count)]);
  }
  return line;
}

/** Passes each helper's question to an asker. A helper gets a line with the answer, or nothing. */
export class AskpassServer {
  readonly #folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-askpass-" });
  readonly path: string = `${this.#folder}/socket`;
  readonly #listener = Deno.listen({ transport: "unix", path: this.path });
  readonly #closed = new AbortController();

  /** `onDecline` must end the ssh: it takes a refusal for an empty password, and asks again. */
  constructor(readonly ask: Asker, readonly onDecline: () => void) {
    addEventListener("unload", () => this.close(), { signal: this.#closed.signal });
    this.#accept().catch(() => {});
  }

  close(): void {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort();
    this.#listener.close();
    try {
      Deno.removeSync(this.#folder, { recursive: true });
    } catch { /* A cleaner was quicker. */ }
  }

  async #accept(): Promise<void> {
    for await (const stream of this.#listener) {
      this.#serve(stream).catch(() => {}).finally(() => stream.close());
    }
  }

  async #serve(stream: Deno.UnixConn): Promise<void> {
    const question = decodeBody(QuestionLine, await readLine(stream));
    // ssh withdraws a notice by ending the helper.
    const gone = new AbortController();
    stream.read(new Uint8Array(1)).catch(() => {}).then(() => gone.abort());
    const withdrawn = AbortSignal.any([gone.signal, this.#closed.signal]);
    const answer = await this.ask(question, withdrawn);
    if (answer !== undefined) await writeAll(stream, toBytes(`${answer}\n`));
    else if (!withdrawn.aborted) this.onDecline();
  }
}
