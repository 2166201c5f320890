/** Typing a line that was composed apart from the screen, as its author would have typed it there. */

import { delay } from "../../system/clock.ts";
import type { Key } from "../../term/input/keys.ts";
import type { Attachment } from "../../wire/attachment.ts";
import { isStillFor, type LineTarget } from "../widgets/line_target.ts";
import type { Viewer } from "../viewer/viewer.ts";
import type { Keyboard } from "./keyboard.ts";

const ENTER: Key = { name: "Enter", mods: 0 };
/** Programs take an Enter that comes sooner after text for a part of a paste. */
const QUIET_MS = 150;
/** How long a program has to show what it has made of a key, or to be seen to ask again. */
const PATIENCE_MS = 600;

/** Where the cursor is, and what is before it on its row. */
function cursorOf({ mirror: { lines, x, y, scrolled } }: Attachment): [row: number, lead: string] {
  return [y + scrolled, lines[y]?.text(0, x) ?? ""];
}

/** Whether the program is still waiting for the rest of `text`, which it was sent at `before`. */
function awaitsEnter(
  text: string,
  before: [number, string],
  [row, lead]: [number, string],
): boolean {
  const isEchoed = lead.trimEnd().endsWith(text) && lead.trimEnd().length <= before[1].length + 2;
  return row === before[0] && (isEchoed || lead === before[1]);
}

/** Waits until `isDone`, for as long as a program and the way to it can take. */
async function waitFor(
  { wall: { clock } }: Viewer,
  { connection }: Attachment,
  isDone: () => boolean,
): Promise<void> {
  const deadline = clock.now() + PATIENCE_MS + connection.roundTripMs;
  do await delay(QUIET_MS, undefined, clock); while (!isDone() && clock.now() < deadline);
}

/** Resolves to why `text` was not typed, if it was not. Several lines are a paste. */
export async function sendLine(
  viewer: Viewer,
  keyboard: Keyboard,
  begun: Pick<LineTarget, "id" | "question">,
  text: string,
): Promise<string | undefined> {
  const { popup, focused, line, wall: { clock } } = viewer;
  const isSearch = viewer.scrollbacks.get(focused!)?.transient === false;
  const session = popup ? popup.preview?.attachment : isSearch ? undefined : focused?.attachment;
  const obstacle = (): string | undefined =>
    viewer.popup === popup && isStillFor(begun, viewer.lineTarget)
      ? viewer.lineTarget!.obstacle
      : "what it was for has gone";
  const ask = (): Promise<string> =>
    session!.connection.request("reading", { attachment: session!.channel })
      .then(({ reads }) => reads, () => "lost");
  if (!viewer.canAnswer) return "this wall is read-only";
  // A daemon takes a moment to be sure of a question that its reader can see already.
  if (popup && session?.open && obstacle()) await waitFor(viewer, session, () => !obstacle());
  const reads = session?.open ? await ask() : "lines";
  const refusal = obstacle() ?? (reads === "lost" ? "its host is unreachable" : undefined);
  if (refusal) return refusal;

  const before = session && cursorOf(session), keys = [...text];
  viewer.used();
  line.turnedAway(clock.now());
  if (/[\r\n]/.test(text)) keyboard.paste(text, true, true);
  else for (const name of keys) keyboard.literal({ name: name === "\t" ? "Tab" : name, mods: 0 });
  keyboard.flush();
  // A Tab asks for the rest of the line.
  if (text.endsWith("\t")) return;
  let isEntered = keys.length === 1 && reads === "keys";
  if (reads === "raw" && keys.length > 0) {
    const { surprises } = line;
    await waitFor(viewer, session!, () => `${cursorOf(session!)}` !== `${before}`);
    isEntered = keys.length === 1 && !awaitsEnter(text, before!, cursorOf(session!));
    if (line.surprises !== surprises && !isEntered) {
      return void viewer.notify(
        "the line was typed, and not entered - its session has lost the focus",
      );
    }
  }
  // A program that takes one key would take the Enter for its next answer.
  if (isEntered) line.admits("enter", clock.now());
  else keyboard.literal(ENTER);
  keyboard.flush();
  popup?.answered?.();
  // A pane sends its keys again after a cut, and a preview does not.
  if (popup && session) {
    ask().then(() =>
      session.connection.peer.closed && viewer.notify("the answer may not have arrived")
    );
  }
}
