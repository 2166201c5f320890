import { strictEqual as equal } from "node:assert";
import { Search } from "./search.ts";

Deno.test("in a narrow pane, the search line keeps the end of what is being typed", () => {
  const search = new Search(true, { x: 0, y: 0 }, false);
  search.pattern = "한글.*needle1234";
  equal(search.status(), "search up: 한글.*needle1234▏  ");
  equal(search.status(18), "글.*needle1234▏  ");
});
