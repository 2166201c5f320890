import { ok, rejects, strictEqual as equal } from "node:assert";
import { parseHost } from "../state/host.ts";
import type { Connection } from "./connection.ts";
import { Link } from "./link.ts";

Deno.test("a link that has been closed never dials again", async () => {
  let dials = 0;
  const link = new Link(parseHost("box"), {
    dial: () => (dials++, Promise.reject(new Error("dialled"))),
    hasPanes: () => true,
    heard() {},
  });
  await link.close();
  await rejects(link.open({}), /closed/);
  equal(dials, 0);
});

Deno.test("a host that breaks the connection right after each answer is redialled ever more slowly", async () => {
  const dialledAt: number[] = [], fourth = Promise.withResolvers<void>();
  let broken = Promise.withResolvers<Error>();
  const link = new Link(parseHost("box"), {
    dial() {
      if (dialledAt.push(performance.now()) === 4) fourth.resolve();
      broken = Promise.withResolvers();
      return Promise.resolve({
        hello: { instance: "one", version: "1" },
        peer: { closed: false, flushed() {} },
        closed: broken.promise,
        request: () => Promise.resolve({ listing: { revision: 1, sessions: [], ended: [] } }),
        close() {},
      } as unknown as Connection);
    },
    hasPanes: () => true,
    heard: () => broken.resolve(new Error("bad data")),
  });
  link.start(0);
  await fourth.promise;
  await link.close();
  ok(dialledAt[3] - dialledAt[2] > 350);
});
