import { rejects, strictEqual as equal } from "node:assert";
import { parseHost } from "../state/host.ts";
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
