/** Writing a layout: the wall's own with its ids, and a project's without. */

import { hasControls } from "../../term/screen/unicode.ts";
import { encodingFault } from "../files.ts";
import { isSessionName } from "../host.ts";
import { type HostNames, LOCAL } from "../host_names.ts";
import { paneIdLine } from "./id_lines.ts";
import { allLeaves, type Layout, MAIN_TAB, type TabLayout } from "./layout.ts";
import { HEADER, NEWEST_FORMAT } from "./text.ts";
import { leavesOf, type PaneNode, type Recipe, type TreeNode } from "./tree.ts";

/** The lines under a pane. What a file cannot hold is left out. */
function recipeLines({ cwd, run }: Recipe): string[] {
  // A reader trims each line, which would change a folder that starts or ends with a space.
  const folder = cwd?.replace(/^\s/, "./$&").replace(/\s$/, "$&/");
  return Object.entries({ cwd: folder, run: run?.trim() })
    .filter(([, text]) => text && !hasControls(text) && !encodingFault(text))
    .map((words) => words.join(" "));
}

function lowestFormat(layout: Layout): number {
  const names = layout.tabs.map(({ name }) => name);
  if (!names.every(isSessionName) || new Set(names).size < names.length) return 3;
  const isOneTree = layout.tabs.every(({ name, forwards }) =>
    name === MAIN_TAB && forwards.length === 0
  );
  return isOneTree && allLeaves(layout).every((pane) => recipeLines(pane).length === 0) ? 1 : 2;
}

/** A comment whose pane has left moves to the end. */
function write(layout: Layout, names: HostNames, isProject: boolean): string {
  const format = isProject ? lowestFormat(layout) : NEWEST_FORMAT;
  const pending = Map.groupBy(layout.comments, ({ above }) => above);
  const commentsAbove = (place: string, indent: string): string[] => {
    const comments = pending.get(place) ?? [];
    pending.delete(place);
    return comments.map(({ text }) => indent + text);
  };
  // With several daemons here, `local` would mean another to a mux that runs in one of their sessions.
  const isClear = isProject || names.hasOneDaemon, { local, hasLocal } = names;
  const hostOf = ({ host, saysLocal }: Pick<PaneNode, "host" | "saysLocal">): string =>
    hasLocal && host === local && (saysLocal || isClear) ? LOCAL : host;

  const paneLines = (word: string, pane: PaneNode, indent: string): string[] => {
    const leaf = `${hostOf(pane)}#${pane.session}`;
    const under = [...isProject ? [] : [paneIdLine(pane, leaf)], ...recipeLines(pane)];
    return [
      ...commentsAbove(pane.key, indent),
      `${indent}${word} ${pane.weight === 1 ? "" : `${pane.weight} `}${leaf}`,
      ...under.map((line) => `${indent}  ${line}`),
    ];
  };
  const linesOf = (node: TreeNode, indent: string, isTop: boolean): string[] =>
    node.kind === "pane" ? paneLines("pane", node, indent) : [
      indent + node.kind + (isTop || node.weight === 1 ? "" : ` ${node.weight}`),
      ...node.children.flatMap((child) => linesOf(child, `${indent}  `, false)),
    ];
  const tabLines = (
    { id, name, tree, floats, focus, forwards, isCurrent }: TabLayout,
  ): string[] => {
    const indent = format === 1 ? "" : "  ";
    return [
      ...commentsAbove(id, ""),
      ...format === 1 ? [] : [`tab ${name}`],
      ...isProject ? [] : [`  id ${id}`],
      ...linesOf(tree, indent, true),
      ...isProject ? [] : floats.flatMap((pane) => paneLines("float", pane, indent)),
      ...forwards.map((forward) => {
        const ports = new Set([forward.port, forward.localPort]);
        return `${indent}forward ${hostOf(forward)} ${[...ports].join(" ")}`;
      }),
      `${indent}focus ${Math.max(0, leavesOf(tree).findIndex(({ key }) => key === focus))}`,
      ...isCurrent && !isProject ? ["  current"] : [],
    ];
  };
  return [
    ...commentsAbove(HEADER, ""),
    `mux-layout ${format}`,
    ...layout.tabs.flatMap(tabLines),
    ...layout.comments.filter(({ above }) => pending.has(above)).map(({ text }) => text),
    "",
  ].join("\n");
}

/** The text of the wall's own layout. */
export function formatLayout(layout: Layout, names: HostNames): string {
  return write(layout, names, false);
}

/** A project file, in the lowest format that can say it. It goes to other machines, so it always says `local`. */
export function formatProject(layout: Layout, names: HostNames): string {
  return write(layout, names, true);
}
