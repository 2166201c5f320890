/** Writing a layout, in the oldest format that can say all of it. */

import { hasControls } from "../../term/screen/unicode.ts";
import { encodingFault } from "../files.ts";
import { type HostNames, LOCAL } from "../host_names.ts";
import { allLeaves, type Layout, MAIN_TAB, type TabLayout } from "./layout.ts";
import { anchorOf, HEADER, NEWEST_FORMAT } from "./text.ts";
import { keyOf, leavesOf, type PaneNode, type Recipe, type TreeNode } from "./tree.ts";

/** The lines under a pane. What a file cannot hold is left out. */
function recipeLines({ cwd, run }: Recipe): string[] {
  // A reader trims each line, which would change a folder that starts or ends with a space.
  const folder = cwd?.replace(/^\s/, "./$&").replace(/\s$/, "$&/");
  return Object.entries({ cwd: folder, run: run?.trim() })
    .filter(([, text]) => text && !hasControls(text) && !encodingFault(text))
    .map((words) => words.join(" "));
}

function fitsFormat1(layout: Layout): boolean {
  return layout.tabs.every(({ name, forwards }) => name === MAIN_TAB && forwards.length === 0) &&
    allLeaves(layout).every((pane) => recipeLines(pane).length === 0);
}

/**
 * The text of `layout`. A comment whose pane has left moves to the end. A project file is always in
 * format 2, and always says `local`, because it goes to other machines.
 */
export function formatLayout(layout: Layout, names: HostNames, isProject = false): string {
  const isOld = !isProject && fitsFormat1(layout);
  const pending = Map.groupBy(layout.comments, ({ above }) => above);
  const commentsAbove = (place: string, indent: string): string[] => {
    const comments = pending.get(place) ?? [];
    pending.delete(place);
    return comments.map(({ text }) => indent + text);
  };
  // With several daemons here, `local` would mean another to a mux that runs in one of their sessions.
  const mayShorten = !isOld && names.hasLocal, isPlain = isProject || names.hasOneDaemon;
  const local = names.local;
  const hostOf = ({ host, saysLocal }: Pick<PaneNode, "host" | "saysLocal">): string =>
    mayShorten && host === local && (saysLocal || isPlain) ? LOCAL : host;

  const linesOf = (tab: string, node: TreeNode, indent: string, isTop: boolean): string[] =>
    node.kind === "pane"
      ? [
        ...commentsAbove(anchorOf(tab, keyOf(node)), indent),
        `${indent}pane ${isOld || node.weight !== 1 ? `${node.weight} ` : ""}${
          hostOf(node)
        }#${node.session}`,
        ...recipeLines(node).map((line) => `${indent}  ${line}`),
      ]
      : [
        indent + node.kind + (isTop || (!isOld && node.weight === 1) ? "" : ` ${node.weight}`),
        ...node.children.flatMap((child) => linesOf(tab, child, `${indent}  `, false)),
      ];
  const tabLines = ({ name, tree, focus, forwards }: TabLayout): string[] => {
    const indent = isOld ? "" : "  ";
    return [
      ...commentsAbove(anchorOf(name), ""),
      ...isOld ? [] : [`tab ${name}`],
      ...linesOf(name, tree, indent, true),
      ...forwards.map((forward) => {
        const ports = new Set([forward.port, forward.localPort]);
        return `${indent}forward ${hostOf(forward)} ${[...ports].join(" ")}`;
      }),
      `${indent}focus ${Math.max(0, leavesOf(tree).map(keyOf).indexOf(focus))}`,
    ];
  };
  return [
    ...commentsAbove(HEADER, ""),
    `mux-layout ${isOld ? 1 : NEWEST_FORMAT}`,
    ...layout.tabs.flatMap(tabLines),
    ...layout.comments.filter(({ above }) => pending.has(above)).map(({ text }) => text),
    "",
  ].join("\n");
}
