import { deepStrictEqual as same, doesNotMatch } from "node:assert";
import { mock } from "node:test";
import { libc } from "./libc.ts";
import { C } from "./platform.ts";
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

Deno.test("once the runtime has work of its own, the main thread is left to it", async () => {
  const idle = { fd: -1, interest: 0, serve: () => 0 }, waits: string[] = [];
  const { pollOnThread } = libc;
  // The second entry is the runtime's queue, and the high half of its second word says "ready".
  const onMain = mock.method(libc, "poll", (table: Int32Array) => {
    waits.push("main");
    table[3] |= C.POLLIN << 16;
    return 1;
  });
  const onPool = mock.method(libc, "pollOnThread", (table: Int32Array | null, count: number) => {
    if (table) waits.push("pool");
    return pollOnThread(table, count, 1);
  });
  try {
    reactor.add(idle);
    while (waits.filter((wait) => wait === "main").length < 3) await (reactor.typed(), turn());
    doesNotMatch(waits.join(), /main,main/);
  } finally {
    reactor.remove(idle);
    onMain.mock.restore();
    onPool.mock.restore();
  }
});
