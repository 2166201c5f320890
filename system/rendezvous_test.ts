import { deepStrictEqual as same } from "node:assert";
import { mock } from "node:test";
import { findRendezvous, Rendezvous } from "./rendezvous.ts";

Deno.test("a socket is still found after the machine's name has changed", () => {
  const folder = Deno.makeTempDirSync(), rendezvous = new Rendezvous(folder, "wall");
  const hostname = mock.method(Deno, "hostname", () => "another-network.local");
  try {
    using _ = Deno.listen({ transport: "unix", path: rendezvous.path });
    same(findRendezvous(folder, "wall"), [rendezvous.path]);
  } finally {
    hostname.mock.restore();
    rendezvous.close();
    Deno.removeSync(folder, { recursive: true });
  }
});
