/** The wall's end of askpass: a private socket for one ssh, on which its helper asks. */

import * as v from "valibot";
import { writeAll } from "../../system/byte_stream.ts";
import { removeQuietly } from "../../system/paths.ts";
import { executablePath } from "../../system/program.ts";
import { toBytes } from "../../term/bytes.ts";
import type { Asker } from "../question.ts";
import { readLine, serveEach } from "../line_socket.ts";

/** In place of a socket: the helper is to end the ssh that called it, without asking. */
export const NEVER_ASK = "never";

const QuestionLine = v.object({
  kind: v.picklist(["secret", "visible", "confirm", "notice"]),
  text: v.string(),
});

/** The one place that points ssh at our helper, so that it never opens the terminal. */
export function askpassVariables(socket: string): Record<string, string> {
  return { SSH_ASKPASS: executablePath(), SSH_ASKPASS_REQUIRE: "force", MUX_ASKPASS_SOCK: socket };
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
    serveEach(this.#listener, (stream) => this.#serve(stream));
  }

  close(): void {
    if (this.#closed.signal.aborted) return;
    this.#closed.abort();
    this.#listener.close();
    removeQuietly(this.#folder);
  }

  async #serve(stream: Deno.UnixConn): Promise<void> {
    const question = await readLine(stream, QuestionLine);
    // ssh withdraws a notice by ending the helper.
    const gone = new AbortController();
    stream.read(new Uint8Array(1)).catch(() => {}).then(() => gone.abort());
    const withdrawn = AbortSignal.any([gone.signal, this.#closed.signal]);
    const answer = await this.ask(question, withdrawn);
    if (answer !== undefined) await writeAll(stream, toBytes(`${answer}\n`));
    else if (!withdrawn.aborted) this.onDecline();
  }
}
