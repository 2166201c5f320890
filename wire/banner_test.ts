import { equal } from "node:assert";
import { approvalIn } from "./banner.ts";

Deno.test("only a link that asks for something is taken for one to approve", () => {
  const banners = {
    "To authenticate, visit:\nhttps://login.invalid/a": true,
    "https://login.invalid/a/4f2c81d0": true,
    "Use of this system is subject to https://example.invalid/policy": false,
    "** The server may need to be upgraded. See https://openssh.com/pq.html": false,
  };
  for (const [banner, asks] of Object.entries(banners)) {
    equal(approvalIn(banner) !== undefined, asks, banner);
  }
});
