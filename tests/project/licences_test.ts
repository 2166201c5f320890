import { doesNotMatch, match, strictEqual as equal } from "node:assert";
import { Laptop } from "../support/laptop.ts";

Deno.test("mux licences has the notices of Deno and of bundled libraries only", async () => {
  await using box = new Laptop();
  const { code, stdout } = await box.run(["licences"]);
  equal(code, 0);
  // scheduler comes in only through React's reconciler, and yoga-layout has no licence file.
  for (const name of ["Deno", "valibot", "ink", "scheduler", "yoga-layout"]) {
    match(stdout, new RegExp(`^==== ${name} \\S+ ====\n[^=]*Copyright`, "m"));
  }
  doesNotMatch(stdout, /^==== fast-check /m);
});
