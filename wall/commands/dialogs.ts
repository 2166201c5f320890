/** The commands that open a popup. */

import { goTo } from "../dialogs/go_to.ts";
import { Help } from "../dialogs/help.ts";
import { Inbox } from "../dialogs/inbox.ts";
import { palette } from "../dialogs/palette.ts";
import { Picker } from "../dialogs/picker/picker.ts";
import { command } from "./command.ts";

export const LOOKING_COMMANDS = {
  go_to: command({
    help: "go to any tab or session",
    keys: ["f"],
    scope: "viewer",
    opensPopup: true,
    run: ({ viewer }) => viewer.popups.open(goTo(viewer)),
  }),
  inbox: command({
    help: "what is waiting for you",
    keys: ["i"],
    scope: "viewer",
    opensPopup: true,
    run: ({ viewer }) => viewer.popups.open(new Inbox(viewer)),
  }),
  picker: command({
    help: "hosts and sessions",
    keys: ["s"],
    scope: "viewer",
    opensPopup: true,
    run: ({ viewer }) => viewer.popups.open(new Picker(viewer)),
  }),
  palette: command({
    help: "find any command",
    keys: [":"],
    scope: "view",
    opensPopup: true,
    run: ({ viewer }) => viewer.popups.open(palette(viewer)),
  }),
  help: command({
    help: "list the keys",
    keys: ["?"],
    scope: "view",
    opensPopup: true,
    run: ({ viewer }) => viewer.popups.open(new Help(viewer)),
  }),
};
