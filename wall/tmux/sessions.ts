/** tmux's commands for sessions and clients, which are workspaces and viewers. */

import { LOCAL } from "../../state/host_names.ts";
import { isWorkspaceName } from "../../state/layout/document.ts";
import { MuxError } from "../../system/errors.ts";
import { newId, numberFor } from "../../system/ids.ts";
import { MAX_SIZE, type Size } from "../../term/screen/cell.ts";
import { cellsIn, paneOf, type TmuxCommands, type TmuxContext } from "./context.ts";
import { created, kill, launchFor, windowNameFor } from "./creation.ts";
import type { Position } from "./facts.ts";
import type { Flags } from "./syntax.ts";
import { findTmuxTarget } from "./targets.ts";

function sessionNameIn(text: string): string {
  const name = text.replace(/[.:/]/g, "_");
  if (isWorkspaceName(name)) return name;
  throw new MuxError(`invalid session: ${text}`);
}

/** Shows `at` in the wall that is open, or else on the caller's terminal. */
async function show(context: TmuxContext, at: Position, mayAttach: boolean): Promise<void> {
  const { view, world } = context,
    isInside = world.ask !== undefined ||
      view.positions.some(({ pane }) => pane.uid === world.asker.uid);
  if (!view.facts.hasViewer && !mayAttach) throw new MuxError("no current client");
  await context.mux("select", {
    ...paneOf(at),
    within: mayAttach && !isInside ? "workspace" : "wall",
  });
  if (mayAttach && !(isInside && view.facts.hasViewer)) await world.attach(at.workspace.key);
}

export const TMUX_SESSION_COMMANDS: TmuxCommands = {
  "new-session": {
    alias: "new",
    flags: "Ac:dDe:EF:n:Ps:x:y:",
    startsServer: true,
    async run(context, flags) {
      const { view } = context,
        isTaken = (name: string): boolean => view.sessions.some((one) => one.name === name);
      let name = flags.has("s") ? sessionNameIn(context.expand(flags.get("s")!, undefined)) : "0";
      while (!flags.has("s") && isTaken(name)) name = `${Number(name) + 1}`;
      if (isTaken(name) && !flags.has("A")) throw new MuxError(`duplicate session: ${name}`);
      if (isTaken(name)) {
        return flags.has("d")
          ? undefined
          : await show(context, findTmuxTarget(view, "session", `=${name}`), true);
      }
      if (flags.has("xy")) await resizeUnseen(context, flags);
      const launch = launchFor(context, flags, undefined, LOCAL), number = `${numberFor(newId())}`;
      const own = flags.all("e").map((pair) => /^([^=]*)(.*)$/s.exec(pair)!).map((
        [, key, value],
      ) => [`variable $${number} ${key}`, value]);
      const answer = await context.mux("new_tab", {
        tab: windowNameFor(context, flags, undefined),
        workspace: name,
        host: LOCAL,
        ...launch,
      });
      const { key = name } = context.find((answer as { id: string }).id)?.workspace ?? {};
      await context.note({
        used: key,
        [`number ${key}`]: number,
        [`created $${number}`]: `${Math.floor(Date.now() / 1000)}`,
        [`path $${number}`]: `${launch.cwd ?? ""}`,
        ...Object.fromEntries(own),
      });
      const at = await created(context, flags, answer, launch, "#{session_name}:");
      if (at) context.focus = context.view.paneId(at.pane);
      await context.fire("session-created", at);
      if (at && !flags.has("d")) await show(context, at, true);
    },
  },
  "attach-session": {
    alias: "attach",
    flags: "dEt:",
    run: (context, flags) => show(context, context.target("session", flags), true),
  },
  "switch-client": {
    alias: "switchc",
    flags: "c:Elnpt:",
    async run(context, flags) {
      if (!flags.has("lnp")) {
        return await show(
          context,
          context.target(/[:.%]/.test(flags.get("t") ?? "") ? "pane" : "session", flags),
          false,
        );
      }
      await context.mux(
        flags.has("l")
          ? "last_workspace"
          : flags.has("n")
          ? "next_workspace"
          : "previous_workspace",
      );
    },
  },
  "has-session": {
    alias: "has",
    flags: "t:",
    run: (context, flags) => void context.target("session", flags),
  },
  "list-sessions": {
    alias: "ls",
    flags: "F:f:",
    run: (context, flags) =>
      context.list(
        flags,
        context.view.sessions.map((one) => context.view.within(one)),
        "#S: #{session_windows} windows#{?session_created, (created #{t:session_created}),}#{?session_attached, (attached),}",
      ),
  },
  "list-clients": {
    alias: "lsc",
    flags: "F:f:t:",
    run(context, flags) {
      const { view } = context, only = flags.has("t") && context.target("session", flags).workspace;
      const shown = view.sessions.filter((one) => one.isShown && one === (only || one));
      context.list(
        flags,
        shown.map((one) => view.within(one)),
        "#{client_name}: #S [#{client_width}x#{client_height} #{client_termname}]",
      );
    },
  },
  "rename-session": {
    alias: "rename",
    flags: "t:",
    async run(context, flags) {
      const { view } = context,
        at = context.target("session", flags),
        { key, name: old } = at.workspace;
      const name = sessionNameIn(context.expand(flags.words[0] ?? "", at)),
        number = view.sessionId(at.workspace).slice(1);
      if (name === old) return;
      if (view.sessions.some((one) => one.name === name)) {
        throw new MuxError(`duplicate session: ${name}`);
      }
      await context.mux("rename_workspace", { name, workspace: key });
      const now = context.find(at.pane.key);
      await context.note({ [`number ${key}`]: null, [`number ${now?.workspace.key}`]: number });
      await context.fire("session-renamed", now);
    },
  },
  "kill-session": {
    flags: "aCt:",
    async run(context, flags) {
      const { workspace } = context.target("session", flags);
      if (flags.has("C")) return;
      await kill(
        context,
        context.view.positions.filter((one) => (one.workspace === workspace) !== flags.has("a")),
      );
      await context.fire("session-closed", undefined);
    },
  },
  "kill-server": {
    flags: "",
    startsServer: true,
    run({ world }) {
      if (!world.isSeparate) {
        throw new MuxError(
          "kill-server is refused on your own wall; `mux d stop --force` ends a daemon",
        );
      }
      return world.killServer();
    },
  },
  "start-server": { alias: "start", flags: "", startsServer: true, run() {} },
  "detach-client": {
    alias: "detach",
    flags: "t:",
    run: async (context) => void await context.mux("detach"),
  },
  // A viewer is always up to date, and `-l` would read the clipboard, which no pane may.
  "refresh-client": { alias: "refresh", flags: "lSt:", run() {} },
};

/** `-x` and `-y` size the tabs that nobody looks at. */
export function resizeUnseen(context: TmuxContext, flags: Flags): Promise<void> {
  const { size } = context.view.facts;
  const [cols, rows] = ([["x", "cols"], ["y", "rows"]] as const).map(([letter, side]) =>
    (flags.get(letter) ?? "-") === "-"
      ? size[side]
      : cellsIn(flags.get(letter)!, size[side], "size")
  );
  return setUnseenSize(context, { cols, rows });
}

export async function setUnseenSize(context: TmuxContext, size: Size): Promise<void> {
  const [cols, rows] = (["cols", "rows"] as const).map((side) =>
    Math.max(2, Math.min(size[side], MAX_SIZE[side]))
  );
  context.world.resize({ cols, rows });
  await context.note({ size: `${cols} ${rows}` });
  await context.look();
}
