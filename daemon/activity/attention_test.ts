import { deepStrictEqual as same, strictEqual as equal } from "node:assert";
import type { SessionState, TerminalEvent } from "../../term/screen/terminal_state.ts";
import { Attention, type Front, MAX_REPORTS } from "./attention.ts";
import { stateOfTitle } from "./titles.ts";

const START = { kind: "commandStart", isOwn: true, line: "make" } as const;
const end = (status: number) => ({ kind: "commandEnd", isOwn: true, status }) as const;
const report = (state: SessionState | "clear", id = "") =>
  ({ kind: "report", id, state, message: "" }) as const;

type Step = TerminalEvent | number | ((attention: Attention, now: number) => void);
const seen: Step = (attention) => attention.seen();
const titled = (title: string): Step => (attention, now) =>
  attention.titled(stateOfTitle(title, { "^zz": "blocked" }), "", now);
const front = (front: Front): Step => (attention, now) => attention.front(front, "make", now);
const marked =
  (state: SessionState, { isSoft = false, isJob = false } = {}): Step => (attention, now) =>
    attention.marked({ state, isSoft }, isJob, now);
const asked: Step = (attention) => attention.asked("Sure?");

/** A number is that many milliseconds. */
function after(steps: Step[]): Attention {
  const attention = new Attention(0);
  let now = 0;
  for (const step of steps) {
    if (typeof step === "number") now += step;
    else if (typeof step === "function") step(attention, now);
    else attention.note(step, now);
    attention.settle(now);
  }
  return attention;
}

// deno-fmt-ignore
const CASES: [string, Step[], SessionState][] = [
  ["a running job is working", [START], "working"],
  ["a short job leaves nothing", [START, 2999, end(1)], "idle"],
  ["a long job is done", [START, 3000, end(0)], "done"],
  ["a long job that fails is an error", [START, 3000, end(2)], "error"],
  ["a look ends an outcome", [START, 3000, end(2), seen], "idle"],
  ["a look does not end a question", [START, asked, seen], "blocked"],
  ["a job is seen without marks", [front("job"), 3000, front("own shell")], "done"],
  ["a shell inside a shell is no job", [START, 5000, front("other shell")], "idle"],
  ["a report comes before the screen", [START, asked, report("working")], "working"],
  ["a report comes before a title", [START, report("idle"), titled("⠋ x")], "idle"],
  ["the most pressing report counts", [START, report("blocked", "a/b"), report("working")], "blocked"],
  ["clearing takes those below too", [START, report("blocked", "a/b"), report("idle", "ab"), report("clear", "a")], "idle"],
  ["a report lapses with its program", [START, report("blocked"), end(0)], "idle"],
  ["a reported outcome outlasts its program", [START, report("error"), end(0)], "error"],
  ["an agent that stops spinning is done", [START, titled("⠋ x"), 3000, titled("✳ x")], "done"],
  ["an agent at its prompt is idle", [START, titled("✳ x")], "idle"],
  ["the config adds titles", [START, titled("zz top")], "blocked"],
  ["progress can fail", [START, { kind: "progress", state: "error" }], "error"],
  ["a mark that was the whole job stays", [START, marked("blocked", { isJob: true }), 50, end(0)], "blocked"],
  ["Enter answers a mark", [START, marked("blocked"), (attention) => attention.typed(true)], "working"],
  ["a title overrules a hook that missed an interrupt", [START, titled("⠋"), marked("working", { isSoft: true }), titled("✳")], "idle"],
];

for (const [name, steps, state] of CASES) {
  Deno.test(name, () => equal(after(steps).status.state, state));
}

Deno.test("a bell hides no other mark, and a long command leaves one", () => {
  same(after([{ kind: "notify", text: "hi" }, { kind: "bell" }]).mark, {
    kind: "notify",
    text: "hi",
  });
  same(after([START, 3000, end(0)]).mark, { kind: "done", text: "" });
  equal(after([START, 2999, end(0)]).mark, undefined);
});

Deno.test("endless reports keep only so many", () => {
  const { facts } = after(Array.from({ length: 500 }, (_, i) => report("working", `${i}`)));
  equal(Object.keys(facts.reports).length, MAX_REPORTS);
});

Deno.test("a tool's name outlasts a vaguer report, and an answer raises no second question", () => {
  const wants: Step = (attention, now) =>
    attention.marked({ state: "blocked", message: "wants to use Bash", isSoft: true }, false, now);
  const answered: Step = (attention) => attention.typed(true);
  for (
    const steps of [[wants, { ...report("blocked"), message: "permission" }], [
      titled("✋  Action Required"),
      wants,
      answered,
    ]]
  ) {
    const { state, message } = after([START, ...steps]).status;
    same([state, message], ["blocked", "wants to use Bash"]);
  }
});
