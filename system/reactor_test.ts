import { ok } from "node:assert";
import { mock } from "node:test";
import { libc } from "./libc.ts";
import { reactor } from "./reactor.ts";

const turn = () => new Promise((resolve) => setImmediate(resolve));

Deno.test("typing holds the main thread, except while other work needs it", async () => {
  const idle = { fd: -1, interest: 0, serve: () => 0 };
  const poll = mock.method(libc, "poll"), now = mock.method(performance, "now", () => 0);
  try {
    reactor.typed(true);
    await reactor.makeWayFor(async () => {
      reactor.add(idle);
      for (let left = 5; left > 0; left--) await turn();
      ok(poll.mock.callCount() === 0);
    });
    reactor.refresh();
    while (poll.mock.callCount() === 0) await turn();
  } finally {
    reactor.typed(false);
    reactor.remove(idle);
    for (const method of [poll, now]) method.mock.restore();
  }
});
