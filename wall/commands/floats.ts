/** The commands that open floats, run shell commands, and broadcast. */

import { parseHost } from "../../state/host.ts";
import { freeTabName } from "../../state/layout/layout.ts";
import { MuxError } from "../../system/errors.ts";
import { nameOf } from "../../system/paths.ts";
import type { Link } from "../../wire/link.ts";
import type { Creation } from "../../wire/protocol.ts";
import { runInBackground } from "../model/background.ts";
import { freeSessionName } from "../model/creation.ts";
import { commandFloatStem, floatingShellName } from "../viewer/floats.ts";
import { SessionPane } from "../panes/session_pane.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { command, launchWords, PANE_ARGUMENT, panesNamed, tabOf } from "./command.ts";
import { splitPane } from "./sessions.ts";
import { createInNewTab } from "./tabs.ts";

/** Where a float's session goes: on the focused pane's daemon, or here if that has none. */
function linkFor({ wall, focus: { pane } }: Viewer): Link {
  return pane instanceof SessionPane ? pane.link : wall.links.to(parseHost(wall.names.local));
}

async function openFloat(
  viewer: Viewer,
  link: Link,
  name: string,
  creation: Partial<Creation>,
): Promise<void> {
  const pane = viewer.floats.add(tabOf(viewer), link, name),
    cwdOf = viewer.focus.pane!.leaf.session;
  pane.isAwaited = true;
  viewer.arranged();
  await pane.create({ ...creation, cwdOf }).catch((error) => {
    viewer.wall.leave(pane);
    throw error;
  });
}

/** Runs `command` on `link`'s host, in a float that goes when it ends. */
export function floatCommand(viewer: Viewer, link: Link, command: string[]): Promise<void> {
  const name = freeSessionName(viewer.wall, link, commandFloatStem(tabOf(viewer).name));
  return openFloat(viewer, link, name, { command, isFleeting: true });
}

export const FLOATING_COMMANDS = {
  float: command({
    help: "floating shell",
    keys: ["t"],
    run(viewer) {
      const { floats, wall } = viewer, tab = tabOf(viewer), name = floatingShellName(tab.name);
      if (floats.over(tab)) floats.hide(tab);
      else if (!floats.reveal(tab)) {
        const links = [
          linkFor(viewer),
          ...tab.panes.flatMap(({ host }) => wall.links.get(host.line) ?? []),
        ];
        // A command that was left running in a float comes back before the shell.
        for (const link of links) {
          const left = link.sessions.find((one) =>
            one.name.startsWith(commandFloatStem(tab.name)) && !one.clients
          );
          if (left) return openFloat(viewer, link, left.name, { orJoin: true });
        }
        return openFloat(viewer, links.find((link) => link.sessionNamed(name)) ?? links[0], name, {
          orJoin: true,
          restore: "type",
        });
      }
      viewer.arranged();
    },
  }),
  shell: command({
    help: "run a shell command",
    args: {
      place: {
        kind: "choice",
        choices: ["float", "pane", "tab", "background"],
        help: "where it runs",
        required: true,
      },
      command: { kind: "command", help: "the command", required: true },
    },
    async run(viewer, { place, command: words }) {
      const command = launchWords(words)!, link = linkFor(viewer);
      if (place === "background") {
        await runInBackground(command, {
          cwd: viewer.focused?.host.kind === "sock" ? viewer.focused.info?.cwd : undefined,
        });
      } else if (place === "pane") {
        await splitPane(viewer, viewer.focus.pane, "beside", { command });
      } else if (place === "float") await floatCommand(viewer, link, command);
      else {
        const name = freeTabName(viewer.wall.store.layout, nameOf(words[0].split(" ")[0]));
        await createInNewTab(viewer, name, { command });
      }
    },
  }),
  broadcast: command({
    help: "type in all panes, or stop",
    keys: ["b"],
    run(viewer) {
      viewer.broadcast = viewer.broadcast
        ? undefined
        : { tab: tabOf(viewer), members: new Set(tabOf(viewer).panes) };
      if (viewer.broadcast) viewer.setZoom(false);
      else viewer.redraw();
    },
  }),
  broadcast_pane: command({
    help: "pane out of the broadcast",
    args: { pane: PANE_ARGUMENT },
    keys: ["B"],
    run(viewer, args) {
      const [pane] = panesNamed(viewer, args.pane), members = viewer.broadcast?.members;
      if (!members) throw new MuxError("there is no broadcast");
      if (!members.delete(pane)) members.add(pane);
      viewer.redraw();
    },
  }),
};
