/** Writes to the real terminal without ever waiting for it. */

import { fcntl, libc, wouldBlock } from "../system/libc.ts";
import { C } from "../system/platform.ts";
import { reactor, type Watched } from "../system/reactor.ts";
import { ByteWriter } from "../term/bytes.ts";

export const STDOUT = 1;
const encoder = new TextEncoder();

/** Standard output, for the reactor. What the terminal has no room for is kept, in order. */
export class TtyWriter implements Watched {
  readonly fd = STDOUT;
  readonly interest: number = C.POLLOUT;
  #unsent = new ByteWriter();
  #sent = 0;
  /** The flags that the terminal had, which the shell shares. */
  readonly #flags = fcntl(STDOUT, C.F_GETFL);

  constructor(readonly onDrained: () => void) {
    fcntl(STDOUT, C.F_SETFL, this.#flags | C.O_NONBLOCK);
  }

  /** The bytes that are waiting for the terminal. */
  get backlog(): number {
    return this.#unsent.length - this.#sent;
  }

  write(text: string): void {
    const wasBehind = this.backlog > 0, out = this.#unsent;
    // UTF-8 takes at most three bytes for each unit of a string.
    const bytes = out.reserve(3 * text.length);
    out.length +=
      encoder.encodeInto(text, out.length === 0 ? bytes : bytes.subarray(out.length)).written;
    if (!wasBehind && !this.#flush()) reactor.add(this);
  }

  serve(): number {
    if (!this.#flush()) return 0;
    reactor.remove(this);
    this.onDrained();
    return 0;
  }

  /** Gives the terminal up to `ms` to take the rest, and then leaves it blocking as it was. */
  close(ms: number): void {
    reactor.remove(this);
    const writable = Int32Array.of(STDOUT, C.POLLOUT), deadline = performance.now() + ms;
    while (!this.#flush() && performance.now() < deadline) libc.poll(writable, 1, 50);
    fcntl(STDOUT, C.F_SETFL, this.#flags);
  }

  /** True if nothing is left. After a hang-up, nothing is. */
  #flush(): boolean {
    const out = this.#unsent;
    while (this.backlog > 0) {
      const count = libc.write(
        STDOUT,
        this.#sent === 0 ? out.bytes : out.bytes.subarray(this.#sent),
        this.backlog,
      );
      if (count < 0 && wouldBlock()) return false;
      this.#sent = count < 0 ? out.length : this.#sent + count;
    }
    out.length = this.#sent = 0;
    // A large copy must not keep its room for good.
    if (out.bytes.length > 1024 * 1024) this.#unsent = new ByteWriter();
    return true;
  }
}
