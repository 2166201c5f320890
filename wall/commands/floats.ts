/** The commands that open floats, run shell commands, and broadcast. */

import { type Host, isSameHost, parseHost } from "../../state/host.ts";
import { type Leaf, newPane } from "../../state/layout/tree.ts";
import { MuxError } from "../../system/errors.ts";
import { nameOf } from "../../system/paths.ts";
import type { Size } from "../../term/screen/cell.ts";
import { runInBackground } from "../../wire/background.ts";
import { type Arrival, createPane, type Wanted } from "../model/creation.ts";
import type { Tab, Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { answerWith, command, launchWords } from "./command.ts";
import { LAUNCHING, launchOf } from "./exact.ts";
import { splitPane } from "./sessions.ts";
import { createInNewTab, floatingShellName } from "./tabs.ts";
import { hostNamed, mayReach, type Target, tiledPane } from "./target.ts";

/** Where a float's session goes: on the model's daemon, or here if that has none. */
function hostFor({ wall, model }: Target): Host {
  return model instanceof SessionPane ? model.host : parseHost(wall.names.local);
}

function floatOver(tab: Tab, viewer: Viewer, size: Partial<Size> = {}): Arrival {
  return {
    add(node): Pane {
      const pane = viewer.wall.addFloat(node, tab);
      pane.floatSize = size;
      viewer.focusOn(pane);
      return pane;
    },
  };
}

/** Runs the command of `creation` on `host`, in a float that goes when it ends. */
export function floatCommand(
  { wall, viewer, tab, model }: Target,
  host: Host,
  creation: Wanted,
  size: Partial<Size> = {},
): Promise<Pane> {
  if (!viewer) throw new MuxError("a float needs an open wall", { hint: "`mux` opens one" });
  if (!tab) throw new MuxError("the wall is empty");
  const stem = `${floatingShellName(tab.name)}.run`;
  const wanted = {
    stem,
    isFleeting: true,
    cwdOf: creation.cwd ? undefined : model?.leaf.uid,
    ...creation,
  };
  return createPane(wall, wall.hosts.to(host), floatOver(tab, viewer, size), wanted);
}

/** The floating shell that `tab` had before the layout knew of floats. */
function earlierFloat(wall: Wall, tab: Tab): Leaf | undefined {
  const name = floatingShellName(tab.name);
  for (const { host } of tab.panes) {
    const link = wall.hosts.get(host.line)!;
    const found = link.sessions.find((one) => one.name === name && one.former) ??
      link.saved.find((one) => one.name === name);
    const isFree = found && !wall.panesAndFloats.some(({ leaf }) => leaf.uid === found.uid);
    if (isFree) return { host: host.line, session: name, uid: found.uid };
  }
}

async function showFloat(target: Target, viewer: Viewer, tab: Tab): Promise<void> {
  const { wall, model } = target, arrival = floatOver(tab, viewer);
  const earlier = tab.floatPanes.length === 0 && !target.script?.host
    ? earlierFloat(wall, tab)
    : undefined;
  const pane = earlier
    ? arrival.add(newPane(earlier))
    : tab.floatPanes.findLast((one) => mayReach(target, one));
  if (!pane) {
    const naming = {
      name: floatingShellName(tab.name),
      ifTaken: "rename",
      isAutomatic: true,
    } as const;
    return void await createPane(wall, wall.hosts.to(hostFor(target)), arrival, {
      ...naming,
      cwdOf: model?.leaf.uid,
    });
  }
  viewer.focusOn(pane);
  if (pane instanceof SessionPane && (pane.state === "gone" || (earlier && !pane.info))) {
    await pane.restore();
  }
}

export const FLOATING_COMMANDS = {
  float: command({
    help: "floating shell",
    keys: ["t"],
    on: "place",
    scope: "viewer",
    run(target) {
      const { viewer, tab } = target;
      if (!tab) throw new MuxError("the wall is empty");
      if (tab !== viewer.tab || !viewer.floats.over(tab)) return showFloat(target, viewer, tab);
      viewer.floats.hide(tab);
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
      host: { kind: "host", help: "the host that it runs on; by default the pane's", named: true },
      cwd: LAUNCHING.cwd,
      env: LAUNCHING.env,
      width: { kind: "number", help: "a float's columns", named: true },
      height: { kind: "number", help: "a float's rows", named: true },
      command: { kind: "command", help: "the command", required: true },
    },
    on: "place",
    scope: "session",
    async run(target, { place, host: line, cwd, env, width, height, command: words }) {
      const { wall, pane } = target,
        host = line === undefined ? undefined : hostNamed(target, line);
      const model = !host || (target.model && isSameHost(target.model.host, host))
        ? target.model
        : undefined;
      const variables = {
        ...launchOf({ env }).variables,
        MUX_PANE_HOST: pane ? wall.names.proper(pane.host.line) : "",
        MUX_PANE_SESSION: pane?.name ?? "",
        MUX_PANE_FOLDER: pane?.info?.cwd ?? "",
        MUX_PANE_COMMAND: pane?.info?.command ?? "",
      };
      const command = launchWords(words)!,
        wanted = { command, variables, cwd },
        there = { ...target, model };
      if (place === "background") {
        if (target.script?.host || (host && host.kind !== "sock")) {
          throw new MuxError("only the wall's own machine runs a command in the background");
        }
        await runInBackground(command, {
          cwd: model?.host.kind === "sock" ? model.info?.cwd : undefined,
          env: variables,
        });
      } else if (place === "pane") await splitPane(there, "beside", wanted, host);
      else if (place === "float") {
        return answerWith(
          wall,
          await floatCommand(there, host ?? hostFor(target), wanted, { cols: width, rows: height }),
        );
      } else await createInNewTab(there, nameOf(words[0].split(" ")[0]), wanted, host);
    },
  }),
  broadcast: command({
    help: "type in all panes, or stop",
    args: {
      on: { kind: "flag", help: "only start" },
      off: { kind: "flag", help: "only stop" },
    },
    keys: ["b"],
    on: "tab",
    scope: "viewer",
    run({ viewer, tab }, { on, off }) {
      if (viewer.broadcast?.tab === tab ? on : off) return;
      if (tab !== viewer.tab) viewer.showTab(tab);
      viewer.broadcast = viewer.broadcast ? undefined : { tab, members: new Set(tab.panes) };
      if (viewer.broadcast) viewer.setZoom(false);
      else viewer.redraw();
    },
  }),
  broadcast_pane: command({
    help: "pane out of the broadcast",
    keys: ["B"],
    on: "pane",
    scope: "viewer",
    run(target) {
      const { viewer } = target, pane = tiledPane(target), members = viewer.broadcast?.members;
      if (!members) throw new MuxError("there is no broadcast");
      if (!members.delete(pane)) members.add(pane);
      viewer.redraw();
    },
  }),
};
