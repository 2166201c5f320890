import { deepStrictEqual as same } from "node:assert";
import type { Asker } from "./question.ts";
import { Deadline } from "./deadline.ts";

Deno.test("a login whose banner is on show outlasts the usual deadline", async () => {
  const late = () => new Error("late");
  using approving = new Deadline(1, late);
  using usual = new Deadline(5, late);
  const ask = approving.excuse(() => Promise.resolve(undefined)) as Asker;
  await ask({ kind: "banner", text: "Approve this login" }, approving.signal);
  await new Promise((resolve) => usual.signal.addEventListener("abort", resolve));
  same([approving.signal.aborted, usual.signal.aborted], [false, true]);
});
