import { deepStrictEqual as same } from "node:assert";
import { mock } from "node:test";
import { libc } from "./libc.ts";
import { reactor } from "./reactor.ts";

const turn = () => new Promise((resolve) => setImmediate(resolve));

Deno.test("while typing holds the main thread, each wait also watches the runtime's own events", async () => {
  const idle = { fd: -1, interest: 0, serve: () => 0 }, real = libc.poll;
  const poll = mock.method(libc, "poll", (table: Int32Array, count: number) => {
    const isWatching = Array.from({ length: count }, (_, i) => table[2 * i]).some((fd) =>
      fd >= 0 && Deno.readLinkSync(`/proc/self/fd/${fd}`).includes("eventpoll")
    );
    seen.add(isWatching);
    return real(table, count, 1);
  });
  const seen = new Set<boolean>();
  try {
    reactor.typed();
    reactor.add(idle);
    while (seen.size === 0) await turn();
    same([...seen], [true]);
  } finally {
    reactor.remove(idle);
    poll.mock.restore();
  }
});
