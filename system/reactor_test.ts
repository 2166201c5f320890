import { deepStrictEqual as same, doesNotMatch } from "node:assert";
import { mock } from "node:test";
import { testWith } from "../tests/support/programs.ts";
import { libc } from "./libc.ts";
import { C } from "./platform.ts";
import { reactor } from "./reactor.ts";

const turn = () => new Promise((resolve) => setImmediate(resolve));

testWith(
  ["/proc"],
  "while typing holds the main thread, each wait also watches the runtime's own events",
  async () => {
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
  },
);

testWith(
  ["/proc"],
  "once the runtime has work of its own, the main thread is left to it",
  async () => {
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
  },
);

Deno.test("where the runtime's queue cannot be found, as on macOS, typing keeps to the pool thread", async () => {
  const program = `
    Deno.readDirSync = () => [];
    const { reactor } = await import(${JSON.stringify(import.meta.resolve("./reactor.ts"))});
    const { libc } = await import(${JSON.stringify(import.meta.resolve("./libc.ts"))});
    libc.poll = () => Deno.exit(1);
    reactor.typed();
    reactor.after(1, () => reactor.after(1, () => Deno.exit(7)));`;
  const { code } = await new Deno.Command(Deno.execPath(), { args: ["eval", program] }).output();
  same(code, 7);
});
