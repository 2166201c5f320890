/** tmux's commands for panes. */

import { LOCAL } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import { ansiText, plainText } from "../../term/painting/dump.ts";
import type { Row } from "../../term/screen/row.ts";
import { printable } from "../../term/screen/unicode.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { DaemonNote } from "../../wire/protocol.ts";
import { setBuffer } from "./buffers.ts";
import {
  cellsIn,
  paneOf,
  type TmuxCommand,
  type TmuxCommands,
  type TmuxContext,
} from "./context.ts";
import { created, keepIndexes, kill, launchFor, select } from "./creation.ts";
import type { Position } from "./facts.ts";
import { isTrue } from "./formats.ts";
import { Flags, parseStatements } from "./syntax.ts";
import { panesBeside, type Side } from "./targets.ts";
import { sendKeys } from "./typing.ts";

const SIDES = { L: "left", R: "right", U: "up", D: "down" } as const;

function sideIn(flags: Flags): Side | undefined {
  return Object.entries(SIDES).find(([letter]) => flags.has(letter))?.[1];
}

/** Where a pane goes next to `at`, for `split` and `join`. */
function placeFor(context: TmuxContext, flags: Flags, at: Position): Record<string, unknown> {
  const side = flags.has("h") ? "cols" : "rows",
    room = (flags.has("f") ? context.view.facts.size : at.pane.rect)[side];
  const text = flags.get("l") ?? (flags.has("p") ? `${flags.get("p")}%` : undefined);
  if (room < 3) throw new MuxError("no space for new pane");
  const half = flags.has("b") ? Math.ceil((room - 1) / 2) : Math.floor((room - 1) / 2);
  const size = Math.max(
    1,
    Math.min(text === undefined ? half : cellsIn(text, room, "size"), room - 2),
  );
  return { below: side === "rows", before: flags.has("b"), whole: flags.has("f"), size };
}

function sourceOf(context: TmuxContext, flags: Flags): Position {
  return (flags.has("s") ? undefined : context.view.marked) ?? context.target("pane", flags, "s");
}

const joinPane: TmuxCommand = {
  flags: "bdfhl:p:s:t:v",
  async run(context, flags) {
    const from = sourceOf(context, flags), to = context.target("pane", flags);
    if (from.pane === to.pane) throw new MuxError("source and target panes must be different");
    await keepIndexes(context);
    await context.mux("join", {
      ...paneOf(from),
      with: paneOf(to).pane,
      ...placeFor(context, flags, to),
    });
    if (!flags.has("d")) await select(context, context.find(from.pane.key)!, true);
  },
};

async function respawn(
  context: TmuxContext,
  flags: Flags,
  at: Position,
  what: string,
): Promise<void> {
  if (!at.pane.isDead && !flags.has("k")) {
    throw new MuxError(
      `respawn ${what} failed: ${what} ${
        context.expand(what === "pane" ? "#S:#I.#P" : "#S:#I", at)
      } still active`,
    );
  }
  const noted = context.view.notes.get(`command ${context.view.paneId(at.pane)}`);
  if (flags.words.length === 0 && noted) {
    flags.words.push(...parseStatements(noted, () => undefined)[0].commands[0]);
  }
  const launch = launchFor(context, flags, at, at.pane.host);
  if (!flags.has("c")) {
    launch.cwd = context.view.notes.get(`path ${context.view.paneId(at.pane)}`) || undefined;
  }
  const answer = await context.mux("respawn", { ...paneOf(at), ...launch });
  const made = await created(context, flags, answer, launch, "");
  if (made && !made.pane.title && at.pane.title) {
    // It may have exited already.
    await context.feed(made.pane, `\x1b]2;${at.pane.title}\x07`).catch(() => {});
  }
}

export const TMUX_PANE_COMMANDS: TmuxCommands = {
  "split-window": {
    alias: "splitw",
    flags: "bc:de:fF:hl:p:Pt:vZ",
    async run(context, flags) {
      const at = context.target("pane", flags),
        launch = launchFor(context, flags, at, at.pane.host);
      const answer = await context.mux("split", {
        ...paneOf(at),
        ...placeFor(context, flags, at),
        ...launch,
      });
      const made = context.find((answer as { id: string }).id);
      if (made && !flags.has("d")) await select(context, made, false);
      const now = context.find(flags.has("d") ? at.pane.key : (answer as { id: string }).id);
      if (flags.has("Z") && now && !now.tab.isZoomed) await context.mux("zoom", paneOf(now));
      await created(context, flags, answer, launch, "#S:#I.#P");
    },
  },
  "join-pane": { ...joinPane, alias: "joinp" },
  "move-pane": { ...joinPane, alias: "movep" },
  "select-pane": {
    alias: "selectp",
    flags: "DLlmMP:RT:t:UZ",
    async run(context, flags) {
      const { view } = context,
        at = context.target("pane", flags),
        side = sideIn(flags),
        { size, hasViewer } = view.facts;
      if (flags.has("mM")) {
        const marks = flags.has("m") && view.marked?.pane !== at.pane;
        return await context.note({ marked: marks ? at.pane.key : null });
      }
      if (flags.has("P")) {
        await context.note({ [`option ${view.paneId(at.pane)} window-style`]: flags.get("P")! });
      }
      if (flags.has("T")) {
        await context.feed(at.pane, `\x1b]2;${printable(context.expand(flags.get("T")!, at))}\x07`);
        return await context.look();
      }
      if (flags.has("P")) return;
      const near = side ? panesBeside(at.tab, at.pane, side, size, true) : [];
      const isAtEdge = side &&
        isTrue(
          context.expand(`#{pane_at_${{ up: "top", down: "bottom" }[side as string] ?? side}}`, at),
        );
      // The viewer knows which neighbour was used last, and those of other hosts.
      if (side && !isAtEdge && hasViewer && at.workspace.isShown && at.tab.isActive) {
        return void await context.mux(`focus_${side}`, paneOf(at));
      }
      const pane = flags.has("l")
        ? view.lastPane(at.tab)
        : side
        ? near.find((one) => one === view.lastPane(at.tab)) ?? near[0] ?? at.pane
        : at.pane;
      if (!pane) throw new MuxError("no last pane");
      await select(context, { ...at, pane }, false);
    },
  },
  "last-pane": {
    alias: "lastp",
    flags: "t:Z",
    run(context, flags) {
      const at = context.target("window", flags), { panes } = at.tab;
      const pane = context.view.lastPane(at.tab) ??
        (panes.length === 2 ? panes.find(({ isActive }) => !isActive) : undefined);
      if (!pane) throw new MuxError("no last pane");
      return select(context, { ...at, pane }, false);
    },
  },
  "resize-pane": {
    alias: "resizep",
    flags: "DLRt:Ux:y:Z",
    async run(context, flags) {
      const at = context.target("pane", flags), side = sideIn(flags), { size } = context.view.facts;
      if (flags.has("Z")) return void await context.mux("zoom", paneOf(at));
      const [cols, rows] = ([["x", size.cols, "width"], ["y", size.rows, "height"]] as const)
        .map(([letter, whole, what]) =>
          flags.has(letter) ? cellsIn(flags.get(letter)!, whole, what) : undefined
        );
      if (flags.has("xy")) await context.mux("resize", { ...paneOf(at), cols, rows });
      if (side) {
        await context.mux("move_border", {
          ...paneOf(at),
          side,
          cells: cellsIn(flags.words[0] ?? "1", 0, "adjustment"),
        });
      }
    },
  },
  "swap-pane": {
    alias: "swapp",
    flags: "dDs:t:UZ",
    async run(context, flags) {
      const to = context.target("pane", flags), { panes } = to.tab;
      const along = panes.at((panes.indexOf(to.pane) + (flags.has("U") ? -1 : 1)) % panes.length)!;
      const from = flags.has("UD") ? { ...to, pane: along } : sourceOf(context, flags);
      if (from.tab !== to.tab) throw new MuxError("mux does not swap panes between windows");
      await context.mux("swap", { ...paneOf(to), with: paneOf(from).pane });
      const active = !flags.has("d")
        ? to
        : to.pane.isActive
        ? from
        : from.pane.isActive
        ? to
        : undefined;
      if (active) await select(context, context.find(active.pane.key)!, false);
    },
  },
  "kill-pane": {
    alias: "killp",
    flags: "at:",
    run(context, flags) {
      const { tab, pane } = context.target("pane", flags);
      return kill(
        context,
        context.view.positions.filter((one) =>
          one.tab === tab && (one.pane === pane) !== flags.has("a")
        ),
      );
    },
  },
  "respawn-pane": {
    alias: "respawnp",
    flags: "c:e:kt:",
    run: (context, flags) => respawn(context, flags, context.target("pane", flags), "pane"),
  },
  "respawn-window": {
    alias: "respawnw",
    flags: "c:e:kt:",
    async run(context, flags) {
      const at = context.target("window", flags), [pane, ...others] = at.tab.panes;
      await respawn(context, flags, { ...at, pane }, "window");
      await kill(context, others.map((pane) => ({ ...at, pane })));
    },
  },
  "list-panes": {
    alias: "lsp",
    flags: "aF:f:st:",
    run(context, flags) {
      const at = flags.has("a")
        ? undefined
        : context.target(flags.has("s") ? "session" : "window", flags);
      const all = context.view.positions.filter(({ workspace, tab }) =>
        !at || (flags.has("s") ? workspace === at.workspace : tab === at.tab)
      );
      const lead = flags.has("a") ? "#S:#I." : flags.has("s") ? "#I." : "";
      context.list(
        flags,
        all,
        `${lead}#P: [#{pane_width}x#{pane_height}] #D#{?pane_active, (active),}#{?pane_dead, (dead),}`,
      );
    },
  },
  "send-keys": { alias: "send", flags: "FHlN:Rt:X", run: sendKeys },
  "send-prefix": {
    flags: "t:",
    async run(context, flags) {
      const at = context.target("pane", flags), { view } = context;
      if (view.facts.hasViewer) return void await context.mux("send_prefix", paneOf(at));
      await sendKeys(
        context,
        new Flags("send-prefix", "t:", ["-t", view.paneId(at.pane), view.option("prefix", at)!]),
      );
    },
  },
  "clear-history": {
    alias: "clearhist",
    flags: "Ht:",
    run: (context, flags) => context.feed(context.target("pane", flags).pane, "\x1b[3J"),
  },
  "copy-mode": {
    flags: "eqt:u",
    async run(context, flags) {
      const at = context.target("pane", flags), leaves = flags.has("q");
      await context.mux(leaves ? "leave_scrollback" : "scroll", paneOf(at));
      await context.note({ [`mode ${at.pane.key}`]: leaves || context.world.ask ? null : "" });
    },
  },
  "capture-pane": {
    alias: "capturep",
    flags: "b:CeE:JNpqS:Tt:",
    async run(context, flags) {
      const text = await context.withScreen(
        context.target("pane", flags).pane,
        async (attachment) => {
          const { length, size } = await attachment.rows(0, 0, "all"), top = length - size.rows;
          const lineAt = (given: string | undefined, edge: number, usual: number): number =>
            given === "-"
              ? edge
              : /^-?\d+$/.test(given ?? "")
              ? Math.max(0, Math.min(top + Number(given), length - 1))
              : usual;
          const ends = [
            lineAt(flags.get("S"), 0, top),
            lineAt(flags.get("E"), length - 1, length - 1),
          ];
          const rows = await Array.fromAsync(
            attachment.stream(Math.min(...ends), Math.max(...ends) + 1),
          );
          const textOf = flags.has("e")
            ? ansiText
            : flags.has("JN")
            ? (row: Row): string => row.text(0, row.textEnd())
            : plainText;
          return rows.map((row) => textOf(row) + (flags.has("J") && row.wrapped ? "" : "\n")).join(
            "",
          );
        },
      );
      const octal = (char: string): string =>
        char === "\\" ? "\\\\" : `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`;
      const shown = flags.has("C") ? text.replace(/[\\\x1b\x07]/g, octal) : text;
      if (flags.has("p")) context.world.print(shown);
      else await setBuffer(context, flags.get("b"), shown);
    },
  },
  "display-popup": {
    alias: "popup",
    flags: "Bb:c:d:Ee:h:s:S:t:T:w:x:y:",
    async run(context, flags) {
      const at = context.target("pane", flags), { size } = context.view.facts, { host } = at.pane;
      const { command, env } = launchFor(context, flags, at, host),
        cwd = flags.has("d") ? context.expand(flags.get("d")!, at) : undefined;
      const [width, height] = ([["w", size.cols], ["h", size.rows]] as const).map((
        [letter, whole],
      ) => cellsIn(flags.get(letter) ?? "50%", whole, "size"));
      const words = command as string[] ??
        [host === LOCAL ? context.view.option("default-shell", at)! : "/bin/sh", "-l"];
      const staying = ["/bin/sh", "-c", '"$@"; status=$?; read _; exit $status', "sh", ...words];
      const args = {
        ...paneOf(at),
        place: "float",
        cwd,
        env,
        width,
        height,
        command: flags.has("E") || !command ? words : staying,
      };
      const { session: name } = await context.mux("shell", args) as { session: string };
      const connection = await context.connect(host), exit = Promise.withResolvers<number>();
      const note = (note: DaemonNote): void =>
        note.kind === "exited" ? exit.resolve(note.status) : undefined;
      await new Attachment(connection, { name, output: "none" }, {
        note,
        lost: () => exit.resolve(1),
      }).ready
        .catch(async () =>
          exit.resolve(
            (await connection.list(true)).exits?.findLast((one) => one.name === name)?.status ?? 1,
          )
        );
      return await exit.promise;
    },
  },
};
