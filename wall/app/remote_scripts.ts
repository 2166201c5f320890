/** `mux w` from a session on another host. That host is trusted with its own panes, and nothing else. */

import { LOCAL } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import type { Link } from "../../wire/link.ts";
import { type WallCall, WallReply } from "../../wire/protocol.ts";
import type { Answer } from "../commands/command.ts";
import { COMMANDS } from "../commands/table.ts";
import { findTarget, mayReach, type Origin } from "../commands/target.ts";
import { workspaceNamed } from "../commands/workspaces.ts";
import { checkArguments, describedAs } from "../config/arguments.ts";
import type { Wall } from "../model/wall.ts";
import { lastUsedViewer, replyWith, runForScript } from "./control/server.ts";
import { UNSEEN_SIZE } from "./scripts.ts";

/** Only what is listed passes, so that no new command does by default. */
const ON_OWN_PANES = new Set([
  ...[
    "list",
    "split",
    "split_beside",
    "split_below",
    "new_tab",
    "add",
    "rename",
    "remove",
    "end",
    "shell",
  ],
  ...[
    "wider",
    "narrower",
    "taller",
    "shorter",
    "move_border",
    "swap_previous",
    "swap_next",
    "even",
  ],
  ...[
    "tile",
    "next_arrangement",
    "move",
    "break_pane",
    "move_tab",
    "move_tab_left",
    "move_tab_right",
  ],
  ...["describe", "select", "resize", "shape", "swap", "join", "respawn"],
]);
/** These need a tab that has no other host's pane. */
const ON_OWN_TABS = new Set(["rename_tab", "remove_tab"]);
/** These need one of its panes to have the focus. */
const ON_FOCUS = new Set([
  ...[
    "focus_left",
    "focus_right",
    "focus_up",
    "focus_down",
    "focus_next",
    "focus_previous",
    "focus",
  ],
  ...["zoom", "tab", "float", "say", "scroll", "leave_scrollback"],
]);

/** Calls from one host that may be under way. */
const MAX_CALLS = 16;
const UNDER_WAY = new WeakMap<Link, number>();

/** `answer`, with the host under the name that it has for itself. */
function asLocal({ json, lines }: Answer): Answer {
  const { session } = json as { session?: string };
  return session === undefined
    ? { json, lines }
    : { json: { ...json as object, host: LOCAL }, lines: [`${LOCAL}#${session}`] };
}

async function run(wall: Wall, link: Link, { uid, name: given, args }: WallCall): Promise<Answer> {
  const [name, command] = describedAs(COMMANDS, given),
    { host } = link,
    seat = lastUsedViewer(wall);
  if (![ON_OWN_PANES, ON_OWN_TABS, ON_FOCUS].some((names) => names.has(name))) {
    throw new MuxError(`${name} is not for a pane on another host`);
  }
  const own = wall.panesAndFloats.find((pane) =>
    pane.leaf.uid === uid && pane.host.line === host.line
  );
  if (!own) throw new MuxError("this session is not on the wall");
  const script = { caller: { name: own.name, uid }, host };
  const area = seat?.arrangement.area ?? { x: 0, y: 0, ...UNSEEN_SIZE };
  const origin: Origin = { wall, area, focus: own, script, onlooker: seat };
  const hasFocus = seat?.focused !== undefined && !seat.popup && mayReach(origin, seat.focused);
  if (hasFocus) origin.focus = seat.focused;
  if (
    ON_FOCUS.has(name) || (name === "shell" && args.place === "float") ||
    (name === "select" && hasFocus)
  ) {
    if (!hasFocus) throw new MuxError(`${name} needs the focus to be on a pane of this host`);
    origin.viewer = seat;
    seat.line.expectMoveBetweenWords(wall.clock.now());
  }
  if (ON_OWN_TABS.has(name)) {
    const named = args.workspace === undefined
      ? undefined
      : await workspaceNamed(origin, `${args.workspace}`, false);
    const { tab } = findTarget(
      { ...origin, named },
      name,
      command,
      checkArguments(command.args!, args),
    );
    if (![...tab!.panes, ...tab!.floatPanes].every((pane) => mayReach(origin, pane))) {
      throw new MuxError(`${name} needs a tab of this host's panes alone`);
    }
  }
  return asLocal(await runForScript(origin, { name, args }));
}

export function answerHost(wall: Wall, link: Link, call: WallCall): Promise<WallReply> {
  const count = (step: number): number =>
    UNDER_WAY.set(link, (UNDER_WAY.get(link) ?? 0) + step).get(link)!;
  return replyWith(() => {
    if (count(1) > MAX_CALLS) {
      throw new MuxError(`a host has at most ${MAX_CALLS} commands under way`);
    }
    return run(wall, link, call);
  }).finally(() => count(-1));
}
