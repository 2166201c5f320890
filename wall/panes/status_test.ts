import { deepStrictEqual as same } from "node:assert";
import { CONNECTING, type ListResult, nextStatus } from "./status.ts";

/** What a new pane learns in turn, and its last state and effect. */
const CASES: [name: string, listResults: ListResult[], outcome: string][] = [
  ["a listed session is attached", ["listed"], "live, attach"],
  ["a session that was never there is gone", ["absent"], "gone, none"],
  ["a gone session that returns is attached", ["absent", "listed"], "live, attach"],
  ["a restart leaves the pane in place", ["listed", "absent", "absent"], "gone, none"],
  ["a silent host is unreachable", ["listed", "silent", "silent"], "unreachable, none"],
  ["an unreachable pane recovers", ["silent", "listed"], "live, attach"],
  ["an ended shell gets one list of grace", ["listed", "ended"], "live, ask again"],
  ["and then its pane leaves", ["listed", "ended", "ended"], "live, leave"],
  ["a listing starts the grace anew", ["ended", "listed", "ended"], "live, ask again"],
  ["so does silence", ["ended", "silent", "ended"], "live, ask again"],
];

for (const [name, listResults, outcome] of CASES) {
  Deno.test(`status: ${name}`, () => {
    let current = CONNECTING, effect = "";
    for (const listResult of listResults) [current, effect] = nextStatus(current, listResult);
    same(`${current.state}, ${effect}`, outcome);
  });
}
