/** The wall on a terminal that was opened as `/dev/tty`. */

import { match } from "node:assert";
import { Laptop, MUX, Screen } from "../support/laptop.ts";
import { answers, untilLive } from "../support/remote.ts";

Deno.test("a wall whose stdin is /dev/tty reads the terminal's own device", async () => {
  await using box = new Laptop();
  const wall = new Screen(["sh", "-c", 'exec "$0" </dev/tty', MUX], box.env);
  await using _ = { [Symbol.asyncDispose]: () => wall.close() };
  await untilLive(wall, 1);
  await answers(wall);
  if (Deno.build.os === "linux") match(Deno.readLinkSync(`/proc/${wall.pid}/fd/0`), /pts/);
});
