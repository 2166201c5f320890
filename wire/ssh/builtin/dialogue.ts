/** The questions of one login, wherever they are put. */

import { toBytes } from "../../../term/bytes.ts";
import { printable } from "../../../term/screen/unicode.ts";
import { declined, type Prompting, type Question } from "../../question.ts";
import { LOGIN_FAILURES } from "../client.ts";

/** The size of OpenSSH's own buffer for an answer. */
const MAX_ANSWER_LENGTH = 1024;

/** Reads a line from a raw terminal, a byte at a time so that what is typed after it stays unread. */
async function readAnswer(tty: Deno.FsFile, echo: boolean): Promise<string | undefined> {
  const decoder = new TextDecoder(), byte = new Uint8Array(1), typed: string[] = [];
  while (await tty.read(byte)) {
    const key = decoder.decode(byte, { stream: true });
    let shown = "";
    if (key === "\r" || key === "\n") return typed.join("");
    if (key === "\x03" || key === "\x04") break;
    if (key === "\x7f" || key === "\b") shown = "\b \b".repeat(typed.splice(-1).length);
    else if (key === "\x15") shown = "\b \b".repeat(typed.splice(0).length);
    else if (key !== "" && typed.length < MAX_ANSWER_LENGTH) {
      typed.push(key);
      shown = printable(key);
    }
    if (echo) tty.writeSync(toBytes(shown));
  }
}

async function askOnTerminal({ kind, text }: Question): Promise<string | undefined> {
  using tty = await Deno.open("/dev/tty", { read: true, write: true }).catch(() => {
    throw LOGIN_FAILURES.needsAnswer();
  });
  const restore = (): void => tty.setRaw(false);
  tty.setRaw(true);
  addEventListener("unload", restore);
  try {
    tty.writeSync(toBytes(text.split(/\r?\n/).map(printable).join("\r\n")));
    return await readAnswer(tty, kind !== "secret");
  } finally {
    removeEventListener("unload", restore);
    restore();
    tty.writeSync(toBytes("\r\n"));
  }
}

/** Asks where `prompting` says. */
export class Dialogue {
  readonly #ended = new AbortController();
  #onTerminal: Promise<string | undefined> | undefined;

  constructor(readonly prompting: Prompting) {}

  get mayAsk(): boolean {
    return this.prompting !== "never" && !this.#ended.signal.aborted;
  }

  /** The answer. Rejects, with the login's failure, when there is none. */
  async ask(kind: "secret" | "visible", text: string): Promise<string> {
    if (!this.mayAsk) throw LOGIN_FAILURES.needsAnswer();
    const asked = typeof this.prompting === "function"
      ? this.prompting({ kind, text }, this.#ended.signal)
      : this.#onTerminal = askOnTerminal({ kind, text });
    const answer = await asked;
    if (answer === undefined) throw declined();
    return answer;
  }

  /** Withdraws an open question. The terminal's is waited for, or a shell would get the password. */
  async end(): Promise<void> {
    this.#ended.abort();
    await this.#onTerminal?.catch(() => {});
  }
}
