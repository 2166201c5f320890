/** The layout file's format. */

import { encodingFault, splitLines } from "./files.ts";
import { isSessionName } from "./host.ts";
import {
  type Direction,
  keyOf,
  type Leaf,
  leavesOf,
  mapPanes,
  MAX_PANES,
  MAX_WEIGHT,
  type Tree,
  type TreeNode,
} from "./tree.ts";

const FORMAT_VERSION = 1;
/** 64 panes cannot nest deeper than this to any purpose. */
export const MAX_SPLIT_DEPTH = 64;
/** What a comment above the first line is anchored to; no leaf is spelled like it. */
const HEADER = "mux-layout";

/** A comment, and the key of the pane that it stands above. */
export interface Comment {
  text: string;
  above: string;
}

export interface Layout {
  tree: Tree;
  /** The key of the focused pane; empty on an empty wall. */
  focus: string;
  comments: readonly Comment[];
}

export const EMPTY_LAYOUT: Layout = { tree: undefined, focus: "", comments: [] };

/** Why a layout is refused. */
export class LayoutError extends Error {
  constructor(readonly line: string, cause: string, readonly isNewer = false) {
    super(cause);
  }
}

/** The `KIND:ID` of a pane that is not a daemon's session. */
export function parseBackendLeaf(session: string): { kind: string; id: string } | undefined {
  const match = /^([A-Za-z][\w-]{0,31}):([\w.-]{1,64})$/.exec(session);
  return match ? { kind: match[1], id: match[2] } : undefined;
}

interface OpenSplit {
  line: string;
  indent: number;
  children: TreeNode[];
}

function parseLeaf(text: string, hosts: ReadonlySet<string>): Leaf {
  const cut = text.lastIndexOf("#");
  if (cut < 0) throw new Error("the pane has no #SESSION");
  const host = text.slice(0, cut), session = text.slice(cut + 1);
  if (/\s$/.test(host)) {
    throw new Error("a comment needs a line of its own; #SESSION takes no space");
  }
  if (!isSessionName(session) && !parseBackendLeaf(session)) throw new Error("bad session name");
  if (!hosts.has(host)) throw new Error(`the hosts file has no line \`${host}\``);
  return { host, session };
}

function parseWeight(text = "1"): number {
  const weight = Number(text);
  if (weight > 0 && weight <= MAX_WEIGHT) return weight;
  throw new Error(`a weight is a number above 0, up to ${MAX_WEIGHT}`);
}

/** Builds a layout line by line. */
class Builder {
  readonly comments: Comment[] = [];
  readonly keys = new Set<string>();
  readonly roots: TreeNode[] = [];
  focus: number | undefined;
  #open: OpenSplit[] = [];
  #anchored = 0;

  constructor(readonly hosts: ReadonlySet<string>) {}

  /** Ties the comments seen since the last call to `key`. */
  anchor(key: string): void {
    while (this.#anchored < this.comments.length) this.comments[this.#anchored++].above = key;
  }

  add(line: string, indent: number): void {
    const focus = /^focus\s+(-?\d+)$/.exec(line);
    if (focus) {
      this.focus = Number(focus[1]);
      return;
    }
    this.closeSplits(indent);
    const siblings = this.#open.at(-1)?.children ?? this.roots;
    const split = /^(beside|stacked)(?:\s+(\S+))?$/.exec(line);
    const pane = /^pane\s+(?:(-?[\d.]+(?:e-\d+)?)\s+)?(.*)$/.exec(line);
    if (!split && !pane) throw new Error("expected `pane`, `beside`, `stacked` or `focus N`");
    if (siblings === this.roots && siblings.length > 0) {
      throw new Error("a layout has one top node; indent this under `beside` or `stacked`");
    }
    if (split) {
      const children: TreeNode[] = [];
      siblings.push({ kind: split[1] as Direction, weight: parseWeight(split[2]), children });
      if (this.#open.push({ line, indent, children }) > MAX_SPLIT_DEPTH) {
        throw new Error(`splits nest at most ${MAX_SPLIT_DEPTH} deep`);
      }
      return;
    }
    const leaf = parseLeaf(pane![2], this.hosts);
    if (this.keys.has(keyOf(leaf))) throw new Error("the same pane is named twice");
    if (this.keys.add(keyOf(leaf)).size > MAX_PANES) {
      throw new Error(`more than ${MAX_PANES} panes`);
    }
    siblings.push({ kind: "pane", weight: parseWeight(pane![1]), ...leaf });
    this.anchor(keyOf(leaf));
  }

  closeSplits(indent: number): void {
    while (this.#open.length > 0 && this.#open.at(-1)!.indent >= indent) {
      const { line, children } = this.#open.pop()!;
      if (children.length === 0) throw new LayoutError(line, "nothing is indented under it");
    }
  }
}

function checkHeader(line: string): void {
  const version = Number(/^mux-layout\s+(\d+)$/.exec(line)?.[1]);
  if (version > FORMAT_VERSION) {
    throw new LayoutError(line, "a newer mux wrote this layout; upgrade to open it", true);
  }
  if (version !== FORMAT_VERSION) throw new Error("the first line must be `mux-layout 1`");
}

function indentOf(raw: string): number {
  const lead = raw.slice(0, raw.length - raw.trimStart().length);
  return [...lead].reduce((column, char) => char === "\t" ? (column | 7) + 1 : column + 1, 0);
}

/** The layout in `text`, or undefined when it has only blank lines. Throws a {@link LayoutError}. */
export function parseLayout(text: string, hosts: ReadonlySet<string>): Layout | undefined {
  if (text.trim() === "") return undefined;
  const builder = new Builder(hosts);
  let sawHeader = false;
  for (const raw of splitLines(text)) {
    const line = raw.trim();
    if (line.startsWith("#")) builder.comments.push({ text: line, above: "" });
    if (line === "" || line.startsWith("#")) continue;
    try {
      const fault = encodingFault(line);
      if (fault) throw new Error(fault);
      if (sawHeader) builder.add(line, indentOf(raw));
      else {
        checkHeader(line);
        builder.anchor(HEADER);
        sawHeader = true;
      }
    } catch (error) {
      if (error instanceof LayoutError) throw error;
      throw new LayoutError(line.slice(0, 200), (error as Error).message);
    }
  }
  builder.closeSplits(0);
  const keys = [...builder.keys];
  const focus = keys[builder.focus ?? 0] ?? keys[0] ?? "";
  return { tree: mapPanes(builder.roots[0], (pane) => pane), focus, comments: builder.comments };
}

/** The text of `layout`. A comment whose pane has left moves to the end. */
export function formatLayout({ tree, focus, comments }: Layout): string {
  const keys = leavesOf(tree).map(keyOf);
  const above = Map.groupBy(
    comments,
    (c) => c.above === HEADER || keys.includes(c.above) ? c.above : "",
  );
  const notes = (key: string, indent: string): string[] =>
    (above.get(key) ?? []).map((comment) => indent + comment.text);
  const format = (node: TreeNode, indent: string): string[] =>
    node.kind === "pane"
      ? [...notes(keyOf(node), indent), `${indent}pane ${node.weight} ${keyOf(node)}`]
      : [
        indent === "" ? node.kind : `${indent}${node.kind} ${node.weight}`,
        ...node.children.flatMap((child) => format(child, `${indent}  `)),
      ];
  return [
    ...notes(HEADER, ""),
    `mux-layout ${FORMAT_VERSION}`,
    ...(tree ? [...format(tree, ""), `focus ${Math.max(0, keys.indexOf(focus))}`] : []),
    ...notes("", ""),
    "",
  ].join("\n");
}
