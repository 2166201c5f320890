import { deepStrictEqual as same, equal, ok } from "node:assert";
import { BAD_INPUT, type MuxError } from "../../system/errors.ts";
import { listOf, property, soupOf } from "../../tests/support/fuzz.ts";
import { sortWords } from "./words.ts";

const SPECS = {
  name: { kind: "text", help: "", required: true },
  local_port: { kind: "text", help: "", named: true, short: "p" },
  force: { kind: "flag", help: "", short: "f" },
  command: { kind: "command", help: "" },
} as const;

const READINGS: Record<string, object> = {
  "a": { name: "a" },
  "--name a -fp1": { name: "a", force: true, local_port: "1" },
  "--local-port=1 a": { name: "a", local_port: "1" },
  "a --local_port -f": { name: "a", local_port: "-f" },
  "a -- ls --force": { name: "a", command: ["ls", "--force"] },
  "-- -a ls": { name: "-a", command: ["ls"] },
};

Deno.test("words are sorted into arguments by flag and by place", () => {
  for (const [line, args] of Object.entries(READINGS)) {
    same(sortWords("x", SPECS, line.split(" ")), args, line);
  }
});

property(
  "any words are sorted into the command's own arguments, or refused as bad usage",
  listOf(soupOf(["--", "-", "f", "p", "--name", "--force", "=", "__proto__"], 3), 6),
  (words) => {
    try {
      ok(Object.keys(sortWords("x", SPECS, words)).every((key) => key in SPECS));
    } catch (error) {
      equal((error as MuxError).status, BAD_INPUT, error as Error);
    }
  },
);
