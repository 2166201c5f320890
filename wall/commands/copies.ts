/** The commands that look back through a pane's history, copy from it and paste. */

import { parseHost } from "../../state/host.ts";
import { writeFully } from "../../system/byte_stream.ts";
import { messageOf } from "../../system/errors.ts";
import { removeQuietly } from "../../system/paths.ts";
import { ByteWriter, toBytes } from "../../term/bytes.ts";
import { printable } from "../../term/screen/unicode.ts";
import { Menu, type MenuItem } from "../dialogs/menu.ts";
import { selectOutput, startSearch } from "../widgets/scrollback/actions.ts";
import { Hints } from "../widgets/scrollback/hints.ts";
import type { Scrollback } from "../widgets/scrollback/scrollback.ts";
import { command, type TargetOf } from "./command.ts";
import { floatCommand } from "./floats.ts";

type InViewer = TargetOf<"pane", "viewer">;

/** Does `work` in the scrollback of the target's pane, which is told whether it was opened for that. Keys
 * that are still waiting may close it, and then this opens another.
 */
function lookBack(target: InViewer, work: (back: Scrollback, isNew: boolean) => unknown): void {
  const { viewer, pane } = target;
  if (pane !== viewer.focused) viewer.focusOn(pane);
  const isNew = !viewer.scrollbacks.has(pane), back = viewer.lookBack(pane);
  if (back && isNew) back.transient = false;
  back?.step(() => {
    back.transient = false;
    return work(back, isNew);
  }, () => pane === viewer.focused && lookBack(target, work));
}

/** The copy that is to be pasted may still be on its way. */
function afterCopying({ viewer, pane }: InViewer, work: () => void): void {
  if (pane !== viewer.focused) viewer.focusOn(pane);
  const back = viewer.scrollbacks.get(pane);
  const now = (): void => void (pane === viewer.focused && work());
  if (back) back.step(now, now);
  else now();
}

function countLines(text: string): string {
  const count = text.trimEnd().split("\n").length;
  return `${count} line${count === 1 ? "" : "s"}`;
}

function copiesMenu({ viewer, pane }: InViewer): Menu {
  const items = viewer.clipboard.copies.all.map((text, index): MenuItem => ({
    id: `${index}`,
    label: printable(text.slice(0, 200).trim().replace(/\s+/g, " ").toWellFormed()),
    notes: text.trimEnd().includes("\n") ? [countLines(text)] : [],
    choose(): void {
      viewer.clipboard.copy(text);
      if (pane === viewer.focused) viewer.paste(text);
      else viewer.notify("copied, and not pasted - the pane that this was for has lost the focus");
    },
  }));
  return new Menu(viewer, { title: "paste", items: () => items, empty: "nothing has been copied" });
}

/** Takes the file, and the line to open it at. The file goes with the editor, however that ends. */
const EDIT =
  `printf '\\033]2;history\\007'; trap 'rm -rf "\${1%/*}"' EXIT; trap exit HUP TERM; editor=\${VISUAL:-\${EDITOR:-vi}}
case \${editor%% *} in *vi | *vim | *nano | *emacs* | *less | *kak | *micro) editor="$editor +$2" ;; esac
eval "$editor \\"\\$1\\""`;

/** Writes all of the transcript to `path`, and returns the line that the cursor is on. */
async function writeHistory(
  { attachment, pages, cursor }: Scrollback,
  path: string,
): Promise<number> {
  using file = await Deno.open(path, { createNew: true, write: true, mode: 0o600 });
  const out = new ByteWriter();
  let y = 0, line = 1, blanks = "";
  for await (const row of attachment.stream(0, pages.shape.length)) {
    const text = row.printedText(0, row.cols);
    if (y++ < cursor.y && !row.wrapped) line++;
    if (text !== "") out.raw(toBytes(blanks + (row.wrapped ? text : text.trimEnd())));
    blanks = (text === "" ? blanks : "") + (row.wrapped ? "" : "\n");
    if (out.length < 1 << 16) continue;
    await writeFully(file, out.view());
    out.length = 0;
  }
  out.u8(0x0a);
  await writeFully(file, out.view());
  return line;
}

async function editHistory(target: InViewer, back: Scrollback): Promise<void> {
  const { viewer, wall } = target;
  const folder = await Deno.makeTempDir({ prefix: "mux-history-" }), path = `${folder}/history.txt`;
  try {
    const line = await writeHistory(back, path);
    back.close();
    await floatCommand(target, parseHost(wall.names.local), {
      command: ["/bin/sh", "-c", EDIT, "history", path, `${line}`],
    });
  } catch (error) {
    removeQuietly(folder);
    viewer.notify(messageOf(error));
  }
}

export const COPYING_COMMANDS = {
  scroll: command({
    help: "scroll back and copy",
    keys: ["[", "PageUp"],
    on: "pane",
    scope: "view",
    run: (target) => lookBack(target, () => {}),
  }),
  search: command({
    help: "search the history",
    keys: ["/"],
    on: "pane",
    scope: "view",
    run: (target) => lookBack(target, (back, isNew) => startSearch(back, true, isNew)),
  }),
  paste: command({
    help: "paste the last copy",
    keys: ["]"],
    on: "pane",
    scope: "viewer",
    run: (target) =>
      afterCopying(target, () => target.viewer.paste(target.viewer.clipboard.copies.all[0] ?? "")),
  }),
  copies: command({
    help: "paste an earlier copy",
    keys: ["#"],
    opensPopup: true,
    on: "pane",
    scope: "viewer",
    run: (target) => afterCopying(target, () => target.viewer.popups.open(copiesMenu(target))),
  }),
  copy_output: command({
    help: "copy the last output",
    keys: ["y"],
    on: "pane",
    scope: "view",
    run: (target) =>
      lookBack(target, async (back) => {
        const { viewer } = target;
        if (await selectOutput(back)) {
          await back.copy();
          const isRunning = back.commands.known.at(-1)?.output !== undefined &&
            !back.commands.known.at(-1)!.end;
          viewer.notify(
            `copied ${countLines(viewer.clipboard.copies.all[0] ?? "")}${
              isRunning ? " of a command that has not finished" : ""
            }`,
          );
        }
        back.close();
      }),
  }),
  hints: command({
    help: "grab a URL, path or hash",
    keys: ["g"],
    on: "pane",
    scope: "view",
    run: (target) =>
      lookBack(target, (back, isNew) => {
        const hints = new Hints(back.rowsInView(), back.top);
        if (!hints.isEmpty) return back.hints = hints;
        target.viewer.notify("no URL, path or hash is in view");
        if (isNew) back.close();
      }),
  }),
  edit_history: command({
    help: "history in your editor",
    keys: ["e"],
    on: "pane",
    scope: "viewer",
    run: (target) => lookBack(target, (back) => editHistory(target, back)),
  }),
};
