import { deepStrictEqual as same } from "node:assert";
import { Attention } from "./attention.ts";

Deno.test("a command marks its session when it ends, if it took three seconds", () => {
  const marks = [2999, 3000].map((ms) => {
    const attention = new Attention();
    attention.note({ kind: "commandStart" }, 0);
    attention.note({ kind: "commandEnd" }, ms);
    return attention.mark?.kind;
  });
  same(marks, [undefined, "done"]);
});
