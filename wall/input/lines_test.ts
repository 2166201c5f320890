/** A line belongs to the session where it was begun. */

import { deepStrictEqual as same, equal, match } from "node:assert";
import { Stage } from "../../tests/support/stage.ts";
import { replyTo } from "../app/control/server.ts";
import { PAUSE_MS } from "../viewer/line_guard.ts";

async function typingIn(tabs: string[]) {
  const stage = new Stage(tabs), seat = await stage.seat();
  return Object.assign(stage, { at: seat });
}

Deno.test("a sentence that is typed at a failed command does nothing, and says so", async () => {
  await using stage = await typingIn(["main one#a"]);
  await stage.at.run("split -- sh -c agent");
  stage.one.exit("0", 3);
  await stage.until(() => stage.at.scene.panes[1].state === "gone");
  await stage.at.type("please fix touch f");
  await stage.clock.pass(5000);
  await stage.at.press("x Enter");
  same([stage.at.shown, stage.one.typed, stage.at.scene.notice], [
    "a *0",
    [""],
    "that line went nowhere",
  ]);
});

Deno.test("a word that begins with a card's x does not run next door", async () => {
  await using stage = await typingIn(["main one#a one#b"]);
  await stage.one.restart();
  stage.one.create("b");
  await stage.until(() => stage.at.scene.panes.map(({ state }) => state).join() === "gone,live");
  await stage.at.press("x a r g s Enter l s");
  same([stage.at.shown, stage.one.typedIn("b")], ["*b", "ls"]);
});

const TAKINGS: Record<string, (stage: Stage) => unknown> = {
  "a script removes its pane": (stage) => stage.finish(stage.script("remove one#a")),
  "its session is ended": (stage) => stage.one.exit("a", 1),
  "its program exits with 0 in mid-sentence": (stage) => stage.one.exit("a"),
  "a script moves the focus": (stage) =>
    stage.finish(replyTo(stage.wall, { kind: "command", name: "focus", args: { pane: "one#b" } })),
};

for (const [what, take] of Object.entries(TAKINGS)) {
  Deno.test(`the rest of a line goes nowhere when ${what}`, async () => {
    await using stage = await typingIn(["main one#a one#b"]);
    await stage.at.type("echo never");
    await take(stage);
    await stage.settle();
    await stage.at.type(" rm -rf x");
    match(stage.at.scene.notice, /goes nowhere/);
    await stage.at.press("Enter l s");
    equal(stage.one.typedIn("b"), "ls");
  });
}

Deno.test("a pause of 2 s ends the hold", async () => {
  await using stage = await typingIn(["main one#a one#b"]);
  await stage.at.type("half");
  await stage.finish(stage.script("remove one#a"));
  await stage.clock.pass(PAUSE_MS);
  await stage.at.type("ls");
  equal(stage.one.typedIn("b"), "ls");
});

Deno.test("a person's own move, the pane's own request and a program's q hold nothing back", async () => {
  await using stage = await typingIn(["main one#a one#b one#c"]);
  await stage.at.press("h a l f P l b");
  const { name, uid } = stage.one.sessions.get("b")!;
  await stage.finish(
    replyTo(stage.wall, { kind: "command", name: "focus_right", args: {}, caller: { name, uid } }),
  );
  await stage.at.press("c q");
  stage.one.exit("c");
  await stage.settle();
  await stage.at.press("z");
  same(stage.one.typed, ["half", "bz"]);
});

Deno.test("the rest of what was typed into a popup goes nowhere when that is closed from elsewhere", async () => {
  await using stage = await typingIn(["main one#a"]);
  const withdrawal = new AbortController();
  stage.wall.hosts.questions.askerFor("box", () => false)(
    { kind: "secret", text: "Password:" },
    withdrawal.signal,
  );
  await stage.at.type("hun");
  withdrawal.abort();
  await stage.at.press("t e r 2 Enter");
  equal(stage.one.typedIn("a"), "");
});

Deno.test("a line that was erased, or a pager that was left, is no line", async () => {
  for (const keys of ["a b Backspace Backspace", "Space j q"]) {
    await using stage = await typingIn(["main one#a one#b"]);
    await stage.at.press(keys);
    await stage.clock.pass(1500);
    await TAKINGS["a script moves the focus"](stage);
    await stage.at.type("ls");
    equal(stage.one.typedIn("b"), "ls");
  }
});

Deno.test("a zoom in mid-line does not excuse a script's move", async () => {
  await using stage = await typingIn(["main one#a one#b"]);
  await stage.at.press("r m P z");
  await TAKINGS["a script moves the focus"](stage);
  await stage.at.type("x");
  equal(stage.one.typedIn("b"), "");
});

Deno.test("a broadcast gives no pane the end of a line without its start", async () => {
  await using stage = await typingIn(["main one#a two#b"]);
  await stage.at.press("P b # Space");
  await stage.two.restart();
  stage.two.create("b");
  await stage.until(() => stage.wall.panes[1].isTakenOver && stage.wall.panes[1].state === "live");
  await stage.at.press("r m Enter l s");
  same([stage.one.typed, stage.two.typed], [["# rm\rls"], ["ls"]]);
});
