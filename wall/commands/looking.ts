/** The commands that open a popup or the scrollback. */

import type { Pane } from "../panes/pane.ts";
import { goTo } from "../popups/go_to.ts";
import { Help } from "../popups/help.ts";
import { palette } from "../popups/palette.ts";
import { Picker } from "../popups/picker/picker.ts";
import { startSearch } from "../scrollback/keys.ts";
import type { Viewer } from "../viewer.ts";
import { command } from "./command.ts";

/** Keys that are still waiting may close the pane's scrollback, and then this opens another. */
function lookBack(viewer: Viewer, pane: Pane | undefined, searches: boolean): void {
  const closesPane = !viewer.scrollbacks.has(pane!), back = viewer.lookBack(pane);
  if (back && closesPane) back.transient = false;
  back?.step(() => {
    back.transient = false;
    return searches && startSearch(true, closesPane)(back);
  }, () => lookBack(viewer, pane, searches));
}

export const LOOKING_COMMANDS = {
  go_to: command({
    help: "go to any tab or session",
    keys: ["f"],
    run: (viewer) => viewer.popups.open(goTo(viewer)),
  }),
  picker: command({
    help: "hosts and sessions",
    keys: ["s"],
    run: (viewer) => viewer.popups.open(new Picker(viewer)),
  }),
  palette: command({
    help: "find any command",
    keys: [":"],
    scope: "view",
    run: (viewer) => viewer.popups.open(palette(viewer)),
  }),
  scroll: command({
    help: "scroll back and copy",
    keys: ["[", "PageUp"],
    scope: "view",
    run: (viewer) => lookBack(viewer, viewer.focused, false),
  }),
  search: command({
    help: "search the history",
    keys: ["/"],
    scope: "view",
    run: (viewer) => lookBack(viewer, viewer.focused, true),
  }),
  paste: command({
    help: "paste the last copy",
    keys: ["]"],
    run(viewer) {
      const pane = viewer.focused, back = pane && viewer.scrollbacks.get(pane);
      // A terminal pastes line ends as Enter.
      const pasteNow = (): void =>
        void (pane === viewer.focused && viewer.typeText(viewer.copied.replaceAll("\n", "\r")));
      // The copy may still be on its way.
      if (back) back.step(pasteNow, pasteNow);
      else pasteNow();
    },
  }),
  help: command({
    help: "list the keys",
    keys: ["?"],
    scope: "view",
    run: (viewer) => viewer.popups.open(new Help(viewer)),
  }),
};
