import { equal } from "node:assert";
import { type Ancestor, isOwnHook, resumeLine } from "./agents.ts";
import { Attention } from "./attention.ts";
import { menuAsked } from "./questions.ts";

/** The hook first, and each as `GROUP WORDS`. */
function chain(...lines: string[]): Ancestor[] {
  return ["9 mux a mark", ...lines, "1 -bash"].map((line) => line.split(" ")).map((
    [group, ...words],
  ) => ({ group: +group, words }));
}

Deno.test("a hook counts only if it is from the agent in front", () => {
  const cases: [string, string[], boolean][] = [
    ["claude", ["9 sh -c mux", "5 claude"], true],
    ["codex", ["5 /lib/codex", "5 node /bin/codex"], true],
    ["gemini", ["5 node --max-old-space-size=9 /bin/gemini", "5 node /bin/gemini"], true],
    ["claude", ["7 claude -p x", "5 claude"], false],
    ["claude", ["5 claude -p x", "5 bash -c x", "5 claude"], false],
    ["codex", ["5 codex exec", "5 claude"], false],
    ["codex", ["5 codex app-server", "5 codex"], false],
    ["claude", ["6 claude"], false],
  ];
  for (const [name, lines, isOwn] of cases) {
    equal(isOwnHook(chain(...lines), name, 5), isOwn, `${lines}`);
  }
});

Deno.test("a resume line keeps the flags and the folder, and neither the prompt nor an older conversation", () => {
  equal(
    resumeLine(
      chain("5 claude --model opus --resume old --verbose prompt"),
      "claude",
      "id",
      "/a b",
    ),
    "cd '/a b' && claude --resume id --model opus --verbose",
  );
  equal(
    resumeLine(chain("5 node /bin/codex resume old -s read-only"), "codex", "id", undefined),
    "codex resume id -s read-only",
  );
});

Deno.test("a menu asks, and a numbered list does not", () => {
  equal(
    menuAsked([
      "│ Do you want to proceed? │",
      "│ ❯ 1. Yes │",
      "│   2. No │",
      "╰──╯",
      "Esc to cancel",
    ]),
    "Do you want to proceed?",
  );
  equal(menuAsked(["What next?", "1. Build", "2. Ship"]), undefined);
  equal(menuAsked(["Steps:", "> 1. Build", "2. Ship"]), undefined);
});

Deno.test("the exact message stays, and a turn that was interrupted is not done", () => {
  const attention = new Attention(0),
    status = () => (attention.settle(0), `${attention.status.state} ${attention.status.message}`);
  attention.front("job", "claude", 0);
  attention.titled("working", "", 0);
  for (const message of ["wants to use Bash", "needs your permission"]) {
    attention.marked({ state: "blocked", message, isSoft: true }, false, 0);
  }
  attention.titled("blocked", "Action Required", 0);
  equal(status(), "blocked wants to use Bash");
  attention.typed(true);
  attention.titled("working", "", 0);
  attention.titled("idle", "", 9000);
  equal(status(), "idle ");
});

Deno.test("a resume line keeps all of a list, and the value of a flag that it does not know", () => {
  const flags = "--disallowedTools Bash Edit --debug-file x --model opus";
  equal(
    resumeLine(chain(`5 claude ${flags}`), "claude", "id", undefined),
    `claude --resume id ${flags}`,
  );
});
