/** tmux's commands for windows, which are tabs. */

import { LOCAL } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import { DEFAULT_SIZE } from "../../term/screen/cell.ts";
import { printable } from "../../term/screen/unicode.ts";
import {
  cellsIn,
  paneOf,
  tabOf,
  type TmuxCommand,
  type TmuxCommands,
  type TmuxContext,
} from "./context.ts";
import { created, keepIndexes, kill, launchFor, select, windowNameFor } from "./creation.ts";
import type { Position, TabFacts } from "./facts.ts";
import { cellToString, LAYOUT_NAMES, namedLayout } from "./layouts.ts";
import { resizeUnseen, setUnseenSize } from "./sessions.ts";
import type { Flags } from "./syntax.ts";
import { findIndexTarget, findTmuxTarget } from "./targets.ts";

/** The index that a window is to get at `-t`, once there is room for it. `moving` is that window, if it exists. */
async function makeRoom(
  context: TmuxContext,
  flags: Flags,
  moving?: TabFacts,
): Promise<{ at: Position; index: number; doomed: Position[] }> {
  const { view } = context,
    { at, index: wanted, isTaken } = findIndexTarget(view, flags.get("t") ?? context.focus);
  const indexes = view.indexes(at.workspace),
    others = [...indexes].filter(([tab]) => tab !== moving);
  const isFree = (index: number): boolean => !others.some(([, other]) => other === index);
  let index = flags.has("ab")
    ? (wanted ?? indexes.get(at.tab)!) + +(flags.has("a") && (isTaken || wanted === undefined))
    : wanted ?? Number(view.option("base-index", at));
  let end = index;
  while (!isFree(end)) end++;
  if (wanted === undefined && !flags.has("ab")) index = end;
  if (end > index && !flags.has("abk")) {
    throw new MuxError(
      moving ? `index in use: ${index}` : `create window failed: index ${index} in use`,
    );
  }
  const shifts = (other: number): number => +(flags.has("ab") && other >= index && other < end);
  await keepIndexes(context);
  await context.note(
    Object.fromEntries(
      others.map(([{ id }, other]) => [`index ${id}`, `${other + shifts(other)}`]),
    ),
  );
  return {
    at,
    index,
    doomed: end > index && !flags.has("ab")
      ? view.positions.filter(({ tab }) => tab === at.tab)
      : [],
  };
}

/** Puts the window of the pane `key` at `index`. */
async function place(
  context: TmuxContext,
  key: string,
  index: number,
): Promise<Position | undefined> {
  const { view } = context, at = context.find(key);
  if (!at) return undefined;
  const before =
    at.workspace.tabs.filter((tab) =>
      tab !== at.tab && Number(view.notes.get(`index ${tab.id}`)) < index
    ).length;
  await context.note({ [`index ${at.tab.id}`]: `${index}` });
  if (at.workspace.tabs.indexOf(at.tab) !== before) {
    const active = view.within(at.workspace);
    await context.mux("move_tab", { ...tabOf(at), number: before + view.facts.firstTab });
    // Until one has been selected, the first is the current one.
    if (!context.find(active.pane.key)?.tab.isActive) {
      await context.mux("select", { ...paneOf(active), within: "workspace" });
    }
  }
  return context.find(key);
}

function selecting(alias: string, word: string, what: string): TmuxCommand {
  return {
    alias,
    flags: "t:",
    run: (context, flags) => step(context, context.target("session", flags), word, what),
  };
}

async function step(
  context: TmuxContext,
  { workspace }: Position,
  word: string,
  what: string,
): Promise<void> {
  const { view } = context;
  if (word === "!" ? !view.lastTab(workspace) : workspace.tabs.length === 1) {
    throw new MuxError(`no ${what} window`);
  }
  await select(
    context,
    findTmuxTarget(view, "window", `${view.sessionId(workspace)}:${word}`),
    true,
  );
}

async function applyLayout(context: TmuxContext, at: Position, text: string): Promise<void> {
  const { view } = context,
    { size } = view.facts,
    fitting = LAYOUT_NAMES.filter((one) => one.startsWith(text));
  const name = fitting.includes(text) ? text : fitting.length === 1 ? fitting[0] : undefined;
  const main = (option: string, whole: number): number =>
    cellsIn(view.option(option, at)!, whole - 1, option);
  const layout = name === undefined ? text : cellToString(
    namedLayout(name, at.tab.panes.length, size, {
      cols: main("main-pane-width", size.cols),
      rows: main("main-pane-height", size.rows),
    }),
  );
  await context.note({
    [`layout ${at.tab.id}`]: name ?? null,
    [`undo ${at.tab.id}`]: at.tab.layout,
  });
  await context.mux("shape", { ...tabOf(at), layout });
}

function cycleLayout(context: TmuxContext, at: Position, by: number): Promise<void> {
  const last = LAYOUT_NAMES.indexOf(context.view.notes.get(`layout ${at.tab.id}`)!);
  return applyLayout(
    context,
    at,
    LAYOUT_NAMES.at(last < 0 ? Math.min(by, 0) : (last + by) % LAYOUT_NAMES.length)!,
  );
}

export const TMUX_WINDOW_COMMANDS: TmuxCommands = {
  "new-window": {
    alias: "neww",
    flags: "abc:de:F:kn:PSt:",
    async run(context, flags) {
      const { view } = context,
        near = findIndexTarget(view, flags.get("t") ?? context.focus).at,
        name = windowNameFor(context, flags, near);
      const known = flags.has("S") && near.workspace.tabs.find((tab) => tab.name === name);
      if (known) {
        return flags.has("d")
          ? undefined
          : await select(context, view.within(near.workspace, known), true);
      }
      const { at, index, doomed } = await makeRoom(context, flags),
        model = context.world.ask ? view.current!.pane : undefined;
      const host = model?.host ?? LOCAL, launch = launchFor(context, flags, at, host);
      const answer = await context.mux("new_tab", {
        tab: name,
        force: true,
        workspace: at.workspace.key,
        host,
        ...launch,
      });
      await kill(context, doomed);
      const made = await place(context, (answer as { id: string }).id, index);
      if (made && !flags.has("d")) await select(context, made, true);
      await context.fire(
        "window-linked",
        await created(context, flags, answer, launch, "#S:#I.#P"),
      );
    },
  },
  "move-window": {
    alias: "movew",
    flags: "abdkrs:t:",
    async run(context, flags) {
      if (flags.has("r")) {
        return await context.note(
          Object.fromEntries(
            context.target("session", flags).workspace.tabs.map(({ id }) => [`index ${id}`, null]),
          ),
        );
      }
      const from = context.target("window", flags, "s"), { key } = from.pane;
      const { at, index, doomed } = await makeRoom(context, flags, from.tab);
      if (at.workspace !== from.workspace) {
        await context.mux("move_tab_to", { ...tabOf(from), name: at.workspace.key });
      }
      await kill(context, doomed);
      const moved = await place(context, key, index);
      if (moved && !flags.has("d")) await select(context, moved, true);
    },
  },
  "swap-window": {
    alias: "swapw",
    flags: "ds:t:",
    async run(context, flags) {
      const { view } = context,
        from = context.target("window", flags, "s"),
        to = context.target("window", flags);
      if (from.workspace !== to.workspace) {
        throw new MuxError("mux does not swap windows between sessions");
      }
      const indexes = view.indexes(from.workspace), active = view.within(from.workspace).tab;
      await keepIndexes(context);
      await context.note({
        [`index ${from.tab.id}`]: `${indexes.get(to.tab)}`,
        [`index ${to.tab.id}`]: `${indexes.get(from.tab)}`,
      });
      for (const [one, other] of [[from, to], [to, from]]) {
        await context.mux("move_tab", {
          ...tabOf(one),
          number: from.workspace.tabs.indexOf(other.tab) + view.facts.firstTab,
        });
      }
      // In tmux it is the index that stays current.
      const shown = flags.has("d")
        ? from
        : active === from.tab
        ? to
        : active === to.tab
        ? from
        : undefined;
      if (shown) await select(context, context.find(shown.pane.key)!, true);
    },
  },
  "select-window": {
    alias: "selectw",
    flags: "lnpTt:",
    async run(context, flags) {
      const at = context.target("window", flags);
      if (flags.has("l") || (flags.has("T") && at.tab.isActive)) {
        await step(context, at, "!", "last");
      } else if (flags.has("np")) {
        await step(context, at, flags.has("n") ? "+" : "-", flags.has("n") ? "next" : "previous");
      } else await select(context, context.view.within(at.workspace, at.tab), true);
    },
  },
  "next-window": selecting("next", "+", "next"),
  "previous-window": selecting("prev", "-", "previous"),
  "last-window": selecting("last", "!", "last"),
  "rename-window": {
    alias: "renamew",
    flags: "t:",
    async run(context, flags) {
      const at = context.target("window", flags);
      await context.mux("rename_tab", {
        ...tabOf(at),
        name: printable(context.expand(flags.words[0] ?? "", at)),
        force: true,
      });
      await context.fire("window-renamed", context.find(at.pane.key));
    },
  },
  "kill-window": {
    alias: "killw",
    flags: "at:",
    run(context, flags) {
      const { workspace, tab } = context.target("window", flags);
      return kill(
        context,
        context.view.positions.filter((one) =>
          one.workspace === workspace && (one.tab === tab) !== flags.has("a")
        ),
      );
    },
  },
  "list-windows": {
    alias: "lsw",
    flags: "aF:f:t:",
    run(context, flags) {
      const { view } = context,
        all = flags.has("a") ? view.sessions : [context.target("session", flags).workspace];
      const usual =
        "#I: #W#{window_raw_flags} (#{window_panes} panes) [#{window_width}x#{window_height}]";
      context.list(
        flags,
        all.flatMap((one) => one.tabs.map((tab) => view.within(one, tab))),
        flags.has("a")
          ? `#S:${usual} `
          : `${usual} [layout #{window_layout}] #{window_id}#{?window_active, (active),}`,
      );
    },
  },
  "select-layout": {
    alias: "selectl",
    flags: "Enopt:",
    async run(context, flags) {
      const at = context.target("pane", flags), { notes } = context.view;
      if (flags.has("np")) return await cycleLayout(context, at, flags.has("n") ? 1 : -1);
      if (flags.has("E")) return void await context.mux("even", tabOf(at));
      const text = flags.words[0] ??
        notes.get(`${flags.has("o") ? "undo" : "layout"} ${at.tab.id}`);
      if (text !== undefined) await applyLayout(context, at, text);
    },
  },
  "next-layout": {
    alias: "nextl",
    flags: "t:",
    run: (context, flags) => cycleLayout(context, context.target("window", flags), 1),
  },
  "previous-layout": {
    alias: "prevl",
    flags: "t:",
    run: (context, flags) => cycleLayout(context, context.target("window", flags), -1),
  },
  "resize-window": {
    alias: "resizew",
    flags: "aADLRt:Ux:y:",
    run(context, flags) {
      context.target("window", flags);
      if (context.view.facts.hasViewer) throw new MuxError("in mux a window has its viewer's size");
      if (flags.has("xy")) return resizeUnseen(context, flags);
      const { cols, rows } = context.view.facts.size,
        by = cellsIn(flags.words[0] ?? "1", 0, "adjustment");
      const step = (less: string, more: string): number =>
        by * (+flags.has(more) - +flags.has(less));
      // With no client, the largest and the smallest are both the usual size.
      return setUnseenSize(
        context,
        flags.has("aA")
          ? DEFAULT_SIZE
          : { cols: cols + step("L", "R"), rows: rows + step("U", "D") },
      );
    },
  },
  "rotate-window": {
    alias: "rotatew",
    flags: "Dt:UZ",
    async run(context, flags) {
      const { tab } = context.target("window", flags),
        [first, ...others] = flags.has("D") ? tab.panes.toReversed() : tab.panes;
      for (const { key } of others) {
        await context.mux("swap", { pane: `@${first.key}`, with: `@${key}` });
      }
    },
  },
  "break-pane": {
    alias: "breakp",
    flags: "abdF:n:Ps:t:",
    async run(context, flags) {
      const from = context.target("pane", flags, "s"), { key } = from.pane;
      const { at, index } = await makeRoom(
        context,
        flags,
        from.tab.panes.length === 1 ? from.tab : undefined,
      );
      if (from.tab.panes.length > 1) await context.mux("break_pane", paneOf(from));
      const name = flags.get("n") ?? context.expand("#{pane_current_command}", from);
      await context.mux("rename_tab", { ...tabOf(context.find(key)!), name, force: true });
      if (at.workspace.key !== from.workspace.key) {
        await context.mux("move_tab_to", { ...tabOf(context.find(key)!), name: at.workspace.key });
      }
      const moved = (await place(context, key, index))!;
      if (!flags.has("d")) await select(context, moved, true);
      if (flags.has("P")) context.list(flags, [context.find(key)!], "#S:#I.#P");
    },
  },
};
