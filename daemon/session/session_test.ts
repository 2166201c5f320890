import { ok, strictEqual as equal } from "node:assert";
import { mock } from "node:test";
import { newId } from "../../system/ids.ts";
import { C } from "../../system/platform.ts";
import { Terminal } from "../../term/terminal.ts";
import { libc } from "../os/libc.ts";
import { Pty } from "../os/pty.ts";
import { awaitTurn } from "./output_reader.ts";
import { REAL_SYSTEM, Session } from "./session.ts";

const SIZE = { cols: 80, rows: 24 };

/** A session whose first output is waiting to be read. */
function printing(text: string) {
  const argv = ["sh", "-c", 'printf %s "$0"; read -r _', text];
  const pty = Pty.spawn({ path: "/bin/sh", argv, env: {}, cwd: "/" }, SIZE);
  while (libc.poll(new Int32Array([pty.fd, C.POLLIN]), 1, -1) <= 0);
  return new Session(1, newId(), "a", pty, new Terminal(SIZE), {
    system: REAL_SYSTEM,
    touch() {},
    markDirty() {},
    announce() {},
  });
}

Deno.test("a session is read again once the output that another's turn left over is parsed", async () => {
  const first = printing("first"), second = printing("second");
  try {
    first.serve();
    // The second session takes over the batch, and time runs out before any of it is parsed.
    mock.method(first.terminal, "write", () => 0, { times: 1 });
    second.serve();
    // As a key or a receipt does, when it comes before the slice is over.
    first.updateInterest();
    equal(first.interest, 0);
    first.settle();
    await new Promise<void>((resolve) => awaitTurn(resolve));
    ok(first.interest & C.POLLIN);
  } finally {
    for (const session of [first, second]) session.finish({ code: 0, signal: 0 }, () => {});
  }
});
