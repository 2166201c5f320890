/** The commands that place, size and select exactly, as scripts and tmux's tools want. */

import { LOCAL } from "../../state/host_names.ts";
import type { Edit, Spot } from "../../state/layout/edits.ts";
import { flatten } from "../../state/layout/geometry.ts";
import { tabOrNew } from "../../state/layout/placement.ts";
import { leavesOf, paneShowing } from "../../state/layout/tree.ts";
import { MuxError } from "../../system/errors.ts";
import { toBytes } from "../../term/bytes.ts";
import { encodeKey, parseKey } from "../../term/input/keys.ts";
import { printable } from "../../term/screen/unicode.ts";
import type { ArgumentsOf } from "../config/description.ts";
import type { Wanted } from "../model/creation.ts";
import { describeWall } from "../model/description.ts";
import { unallowedIn } from "../model/homes.ts";
import { waitersOf } from "../model/waiting.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import { parseLayoutString, treeLike } from "../tmux/layouts.ts";
import { driveScrollback } from "../widgets/scrollback/keys.ts";
import { answerWith, command, launchWords, PANE_ARGUMENT, type TargetOf } from "./command.ts";
import { findTarget, mayReach, tabsInReach, type Target, tiledPane } from "./target.ts";

const ON_PANE = { on: "pane", scope: "layout", arranges: true } as const;
const WITH = {
  kind: "text",
  help: "the other pane, as HOST#SESSION or @ID",
  named: true,
  required: true,
} as const;

export const PLACING = {
  below: { kind: "flag", help: "below it, rather than beside" },
  before: { kind: "flag", help: "on its left, or above it" },
  whole: { kind: "flag", help: "along the whole tab" },
  size: { kind: "number", help: "its columns, or below, its rows", named: true },
} as const;

export const LAUNCHING = {
  cwd: { kind: "folder", help: "where it starts", named: true },
  env: { kind: "text", help: "a variable for it, as NAME=VALUE", named: true, many: true },
  remain: { kind: "flag", help: "keep its pane however it exits" },
  command: { kind: "command", help: "what it runs, in place of a shell" },
} as const;

export function launchOf(
  { cwd, env = [], remain, command }: Partial<ArgumentsOf<typeof LAUNCHING>>,
): Wanted {
  const variables = Object.fromEntries(env.map((pair) => /^([^=]*)=?(.*)$/s.exec(pair)!.slice(1)));
  return { cwd, variables, remains: remain, command: launchWords(command) };
}

/** The spot next to the target's pane that `placing` describes. */
export function spotFor(
  target: TargetOf<"pane">,
  { below, before, whole, size }: Partial<ArgumentsOf<typeof PLACING>>,
): Spot {
  const exact = size === undefined && !before && !whole
    ? undefined
    : { area: target.area, size, before, whole };
  return {
    tab: tabOrNew(target.tab, "", target.workspace.key),
    anchor: tiledPane(target).key,
    direction: below ? "stacked" : "beside",
    exact,
  };
}

function otherPane(target: Target, text: string): TargetOf<"pane"> {
  return findTarget({ ...target, named: undefined }, "that", {
    help: "",
    on: "pane",
    scope: "layout",
    args: { pane: PANE_ARGUMENT },
  }, { pane: text }) as TargetOf<"pane">;
}

export const EXACT_COMMANDS = {
  describe: command({
    help: "describe the wall in full",
    scope: "query",
    async run(target) {
      const { wall, area, script, viewer = target.onlooker } = target;
      const links = wall.hosts.all.filter((link) =>
        wall.hasPanes(link) && (link.host.kind === "sock" || link.host === script?.host)
      );
      // A list that has been pushed has no cursors, and may be a moment old.
      const lists = await Promise.all(
        links.map(async (
          link,
        ) => (await link.refresh(), await link.connection?.list(true).catch(() => undefined))),
      );
      const fresh = new Map(
        lists.flatMap((list) => list?.sessions ?? []).map((info) => [info.uid, info]),
      );
      const hostOf = ({ host }: Pane): string =>
        script?.host ? LOCAL : wall.names.proper(host.line);
      const listener = {
        area,
        viewer,
        hostOf,
        mayKnow: (pane: Pane): boolean => mayReach(target, pane),
        fresh,
      };
      const json = describeWall(
        wall,
        tabsInReach(target),
        listener,
        script?.host ? 0 : waitersOf(wall).length,
      );
      return { json, lines: [JSON.stringify(json)] };
    },
  }),
  select: command({
    help: "make a pane the active one",
    args: {
      pane: PANE_ARGUMENT,
      within: {
        kind: "choice",
        choices: ["tab", "workspace", "wall"],
        help: "how far it comes to the front",
        named: true,
      },
    },
    on: "pane",
    scope: "session",
    run({ wall, viewer, workspace, tab, pane }, { within = "wall" }) {
      const isShown = within === "wall" ||
        (within === "workspace" ? viewer?.workspace === workspace : viewer?.tab === tab);
      const last = within === "tab" && viewer?.focus.lastTabOf(workspace);
      wall.edit([
        { do: "focus", keys: [pane.key] },
        ...within === "tab" ? [] : [{ do: "current", tab: tab.id } as const],
      ], { isSilent: true });
      if (isShown) {
        viewer?.focusOn(pane, pane === viewer.focused || viewer.tab !== tab ? undefined : false);
      } else viewer?.focus.prefer(last && last !== tab ? [pane, viewer.focusIn(last)] : [pane]);
    },
  }),
  resize: command({
    ...ON_PANE,
    help: "give a pane an exact size",
    args: {
      cols: { kind: "number", help: "its columns", named: true },
      rows: { kind: "number", help: "its rows", named: true },
    },
    run(target, { cols, rows }) {
      const { wall, area, tab } = target,
        { key } = tiledPane(target),
        tile = flatten(tab.tree, area, key).find((one) => one.key === key);
      if (!tile) return;
      wall.edit([
        ...cols === undefined
          ? []
          : [{ do: "resize", area, key, direction: "beside", cells: cols - tile.cols } as const],
        ...rows === undefined ? [] : [
          { do: "resize", area, key, direction: "stacked", cells: rows + 1 - tile.rows } as const,
        ],
      ]);
    },
  }),
  shape: command({
    help: "arrange as a tmux layout string",
    args: { layout: { kind: "text", help: "the layout string", required: true } },
    on: "tab",
    scope: "layout",
    arranges: true,
    run({ wall, tab }, { layout }) {
      const cell = parseLayoutString(layout), tree = cell && treeLike(cell, leavesOf(tab.tree));
      if (!tree) throw new MuxError(`invalid layout: ${layout.slice(0, 200)}`);
      wall.editIn([[tab.workspace, [{ do: "shape", tree }]]]);
    },
  }),
  swap: command({
    ...ON_PANE,
    help: "swap two panes of a tab",
    args: { with: WITH },
    run: (target, args) =>
      target.wall.edit([{
        do: "swap",
        keys: [tiledPane(target).key, otherPane(target, args.with).pane.key],
      }]),
  }),
  join: command({
    ...ON_PANE,
    help: "move a pane next to another",
    args: { with: WITH, ...PLACING },
    run(target, args) {
      const { wall, pane, workspace } = target,
        other = otherPane(target, args.with),
        { key, leaf } = pane;
      if (other.pane === pane || (other.tab !== target.tab && paneShowing(other.tab.tree, leaf))) {
        throw new MuxError("that tab has the pane already");
      }
      if (other.workspace !== workspace && unallowedIn(workspace, [target.tab]).length > 0) {
        throw new MuxError("it has commands that wait for `allow`");
      }
      const [leave, arrive]: Edit[] = [{ do: "remove", key }, {
        do: "add",
        pane: leaf,
        spot: spotFor(other, args),
      }];
      wall.editIn(
        other.workspace === workspace
          ? [[workspace, [leave, arrive]]]
          : [[other.workspace, [arrive]], [workspace, [leave]]],
      );
    },
  }),
  respawn: command({
    help: "start a pane's session afresh",
    args: LAUNCHING,
    on: "pane",
    scope: "session",
    async run({ wall, pane }, args) {
      if (!(pane instanceof SessionPane)) {
        throw new MuxError("a backend's session is its own program's to start");
      }
      await pane.respawn({
        cwd: pane.info?.cwd,
        ...Object.fromEntries(Object.entries(launchOf(args)).filter(([, value]) => value)),
      });
      return answerWith(wall, pane);
    },
  }),
  send_prefix: command({
    help: "type the prefix",
    on: "pane",
    scope: "viewer",
    run({ wall, viewer, pane }) {
      if (
        !pane.type(toBytes(encodeKey(parseKey(wall.settings.keymap.prefix)!, pane.mirror)), viewer)
      ) throw new MuxError(`${pane.label} is ${pane.state}`);
    },
  }),
  leave_scrollback: command({
    help: "leave the scrollback",
    on: "pane",
    scope: "view",
    run: ({ viewer, pane }) => viewer.scrollbacks.get(pane)?.close(),
  }),
  scroll_keys: command({
    help: "press keys in the scrollback",
    args: {
      words: { kind: "text", help: "keys, or names of actions", many: true, required: true },
    },
    on: "pane",
    scope: "view",
    run({ viewer, pane }, { words }) {
      const back = viewer.scrollbacks.get(pane);
      if (!back) throw new MuxError(`${pane.label} is not in the scrollback`);
      return driveScrollback(back, words);
    },
  }),
  say: command({
    help: "show a notice",
    args: { text: { kind: "text", help: "what to say", required: true } },
    scope: "view",
    run({ viewer, wall, script }, { text }) {
      viewer.notify(
        printable(
          `${script?.host ? `${wall.names.label(script.host.line)}: ` : ""}${text.slice(0, 500)}`,
        ),
      );
    },
  }),
};
