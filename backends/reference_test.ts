import { match as matches, ok, strictEqual as equal } from "node:assert";
import type { Reference } from "../state/backend_store.ts";
import type { BackendSession } from "./contract.ts";
import { match, referTo, type Whereabouts } from "./reference.ts";

const SESSION = { name: "work", identity: "1", handle: "$1", owner: "token" };
const HERE = { hostId: "h", address: "box:22", user: "me" };
const REFERENCE = referTo("tmux", SESSION, HERE, "token");

Deno.test("a rename keeps the identity, and a namesake has another", () => {
  equal(match(REFERENCE, "tmux", HERE, [{ ...SESSION, name: "play" }]).kind, "found");
  equal(match(REFERENCE, "tmux", HERE, [{ ...SESSION, identity: "2" }]).kind, "absent");
});

Deno.test("a token on the host makes no reference managed", () => {
  equal(referTo("tmux", SESSION, HERE).token, undefined);
});

type Change = {
  saved?: Partial<Reference>;
  now?: Partial<Whereabouts>;
  listed?: Partial<BackendSession>;
};

const DOUBTS: [string, Change, RegExp][] = [
  ["a changed endpoint", { now: { address: "box:2" } }, /now leads to me@box:2$/],
  ["a changed user", { now: { user: "you" } }, /now leads to you@/],
  ["a forgotten host", { now: { hostId: undefined } }, /forgotten/],
  ["a newer reference", { saved: { version: 2 } }, /newer/],
  ["a newer identity", { saved: { identity: { version: 2, key: "1" } } }, /newer/],
  ["another backend's reference", { saved: { backend: "zmx" } }, /damaged/],
  ["a token that is not a word", { saved: { token: "a,b}" } }, /damaged/],
  ["a lost token", { listed: { owner: "" } }, /ownership/],
  ["a session that cannot be identified", { listed: { identity: "" } }, /cannot identify/],
];

for (const [name, { saved, now, listed }, reason] of DOUBTS) {
  Deno.test(`${name} is neither found nor absent`, () => {
    const sessions = [{ ...SESSION, ...listed }];
    const result = match({ ...REFERENCE, ...saved }, "tmux", { ...HERE, ...now }, sessions);
    ok(result.kind === "doubtful");
    matches(result.reason, reason);
  });
}
