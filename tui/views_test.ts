import { deepStrictEqual as same, ok } from "node:assert";
import { Views } from "./views.ts";

Deno.test("loading Ink never changes the environment that a new session would get", async () => {
  const before = Deno.env.get("NODE_ENV"), seen = new Set([before]);
  const loaded = Promise.withResolvers<void>(), views = new Views(loaded.resolve);
  const watcher = setInterval(() => seen.add(Deno.env.get("NODE_ENV")), 0);
  views.render("EmptyWall", { hint: "" }, 40);
  await loaded.promise;
  clearInterval(watcher);
  same([...seen.add(Deno.env.get("NODE_ENV"))], [before]);
  ok(views.render("EmptyWall", { hint: "" }, 40)[0].text().includes("empty"));
});
