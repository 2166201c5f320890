import { deepStrictEqual as same, equal } from "node:assert";
import { Stage } from "../../tests/support/stage.ts";

const copy = (text: string, selection = "c") => `\x1b]52;${selection};${btoa(text)}\x07`;

Deno.test("only the pane with the focus sets the clipboard, and another's text is only listed", async () => {
  await using stage = new Stage(["main one#a one#b", "other two#c"]);
  const seat = await stage.seat();
  stage.one.print("a", copy("mine"));
  await stage.settle();
  equal(seat.scene.notice, "copied 4 character(s)");
  stage.one.print("b", copy("next door") + copy("primary", "p"));
  stage.two.print("c", copy("hidden"));
  await stage.settle();
  same(seat.alerts.map((alert) => alert.kind === "clipboard" && atob(alert.base64)), ["mine"]);
  same(seat.viewer.clipboard.copies.all.toSorted(), ["hidden", "mine", "next door"]);
  await seat.press("P ]");
  equal(stage.one.typedIn("a"), "mine");
});
