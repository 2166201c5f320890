/** Reading a layout file, or a project file, which has the same format. */

import { BAD_INPUT, messageOf, MuxError } from "../../system/errors.ts";
import { hasControls } from "../../term/screen/unicode.ts";
import { encodingFault, splitLines } from "../files.ts";
import { isAway, isSessionName, parseHost } from "../host.ts";
import type { HostIds } from "../host_ids.ts";
import { type HostNames, LOCAL } from "../host_names.ts";
import { IdSource, uidIn } from "./id_lines.ts";
import {
  checkTabName,
  type Forward,
  type Layout,
  MAIN_TAB,
  MAX_TABS,
  type TabLayout,
} from "./layout.ts";
import {
  type Direction,
  leavesOf,
  mapPanes,
  MAX_PANES,
  MAX_WEIGHT,
  type PaneNode,
  type Recipe,
  sessionKey,
  type TreeNode,
} from "./tree.ts";

export const NEWEST_FORMAT = 3;
/** 64 panes cannot nest deeper than this to any purpose. */
export const MAX_SPLIT_DEPTH = 64;
/** Each costs a listening socket. */
export const MAX_FORWARDS = 64;
/** What a comment above the first line is anchored to; no leaf is spelled like it. */
export const HEADER = "mux-layout";

/** Why a layout is refused: the offending line, its number, and the cause. */
export class LayoutError extends Error {
  constructor(readonly line: string, cause: string, readonly number = 0, readonly isNewer = false) {
    super(cause);
  }
}

/** The `KIND:ID` of a pane that is not a daemon's session. */
export function parseBackendLeaf(session: string): { kind: string; id: string } | undefined {
  const match = /^([A-Za-z][\w-]{0,31}):([\w.-]{1,64})$/.exec(session);
  return match ? { kind: match[1], id: match[2] } : undefined;
}

/** The hosts-file line that a name in the file stands for. It throws if there is none. */
export type HostReader = (name: string) => string;

/** For the wall's own layout, whose hosts must be in the hosts file. */
export function recordedIn(names: HostNames, ids?: HostIds): HostReader {
  return (name) => {
    if (isAway(name)) return ids?.resolve(name) ?? parseHost(name).line;
    const line = names.resolve(name);
    if (name === LOCAL || names.lines.includes(line)) return line;
    throw new Error(`the hosts file has no line \`${name}\``);
  };
}

interface Line {
  text: string;
  number: number;
  indent: number;
}

function refuse({ text, number }: Line, cause: string): never {
  throw new LayoutError(text.slice(0, 200), cause, number);
}

function parseWeight(text = "1"): number {
  const weight = Number(text);
  if (weight > 0 && weight <= MAX_WEIGHT) return weight;
  throw new Error(`a weight is a number above 0, up to ${MAX_WEIGHT}`);
}

/** The TCP port in `text`. */
function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) >= 1 && Number(text) <= 65535) return Number(text);
  throw new MuxError("a port is a number from 1 to 65535", { status: BAD_INPUT });
}

/** The format that each later word needs. */
const FORMAT_OF: Record<string, number | undefined> = {
  tab: 2,
  cwd: 2,
  run: 2,
  forward: 2,
  id: 3,
  float: 3,
  current: 3,
};

/** A tab or a pane as the file has it. Ids are given out when all of the file has been read. */
interface Written {
  line: Line;
  /** What follows `id` under it. */
  idWords: string[];
  id: string;
}

interface WrittenPane extends Written {
  node: PaneNode;
  spelling: string;
  isFloat: boolean;
}

/** Builds one tab, line by line. */
class TabBuilder implements Written {
  readonly panes: WrittenPane[] = [];
  idWords: string[] = [];
  id = "";
  readonly #roots: TreeNode[] = [];
  readonly #forwards: Forward[] = [];
  readonly #open: { line: Line; children: TreeNode[] }[] = [];
  #focus = 0;
  #isCurrent = false;
  /** The pane that a `cwd`, `run` or `id` line would describe. */
  #pane: WrittenPane | undefined;

  constructor(readonly name: string, readonly line: Line, readonly readHost: HostReader) {}

  /** Takes in a line, and returns the pane that it names, if any. */
  add(line: Line, format: number): WrittenPane | undefined {
    const [, word, rest] = /^(\S+)\s*(.*)$/s.exec(line.text)!;
    if (format < (FORMAT_OF[word] ?? 1)) {
      throw new Error(`\`${word}\` needs \`mux-layout ${FORMAT_OF[word]}\` as the first line`);
    }
    if (word === "id") return void this.#identify(rest.split(/\s+/));
    if (word === "cwd" || word === "run") return void this.#describe(word, rest);
    this.#pane = undefined;
    if (word === "focus" && /^-?\d+$/.test(rest)) this.#focus = Number(rest);
    else if (word === "current" && rest === "") this.#isCurrent = true;
    else if (word === "forward") this.#forward(rest);
    else if ((word === "pane" || word === "float") && rest !== "") {
      return this.#addPane(line, rest, word === "float");
    } else if (word === "beside" || word === "stacked") this.#addSplit(line, word, rest);
    else {
      const newer = format === 1 ? "" : "`tab`, `cwd`, `run`, `forward`, ";
      throw new Error(`expected ${newer}\`pane\`, \`beside\`, \`stacked\` or \`focus N\``);
    }
  }

  /** No more of its lines follow. False if it has no pane. */
  close(): boolean {
    this.#closeSplits(0);
    return this.#roots.length > 0;
  }

  finish(ids: IdSource, salt: string): TabLayout {
    const id = this.id = ids.take(this.idWords[0], salt + this.name), shown = new Set<string>();
    for (const pane of this.panes) {
      const { node, idWords, spelling, line, isFloat } = pane, uid = uidIn(idWords, spelling);
      node.key = pane.id = ids.take(idWords[0], `${id} ${spelling}`);
      if (uid) node.uid = uid;
      if (isFloat) continue;
      if (shown.has(sessionKey(node))) refuse(line, "the same pane is named twice");
      shown.add(sessionKey(node));
    }
    const tree = mapPanes(this.#roots[0], (pane) => pane)!, leaves = leavesOf(tree);
    const floats = this.panes.filter(({ isFloat }) => isFloat).map(({ node }) => node);
    const focus = (leaves[this.#focus] ?? leaves[0]).key;
    const tab = { id, name: this.name, tree, floats, focus, forwards: this.#forwards };
    return this.#isCurrent ? { ...tab, isCurrent: true } : tab;
  }

  /** One that is under nothing, or is a second, is passed over. */
  #identify(words: string[]): void {
    const subject = this.#pane ?? (this.#roots.length === 0 ? this : undefined);
    if (subject?.idWords.length === 0) subject.idWords = words;
  }

  #siblingsOf(line: Line): TreeNode[] {
    this.#closeSplits(line.indent);
    const siblings = this.#open.at(-1)?.children ?? this.#roots;
    if (siblings !== this.#roots || siblings.length === 0) return siblings;
    throw new Error("a tab has one top node; indent this under `beside` or `stacked`");
  }

  #addSplit(line: Line, kind: Direction, weight: string): void {
    const children: TreeNode[] = [];
    this.#siblingsOf(line).push({ kind, weight: parseWeight(weight || undefined), children });
    if (this.#open.push({ line, children }) > MAX_SPLIT_DEPTH) {
      throw new Error(`splits nest at most ${MAX_SPLIT_DEPTH} deep`);
    }
  }

  #addPane(line: Line, rest: string, isFloat: boolean): WrittenPane {
    const siblings = isFloat ? [] : this.#siblingsOf(line);
    const [, weight, text] = /^(?:(-?[\d.]+(?:e-\d+)?)\s+)?(.*)$/s.exec(rest)!;
    const cut = text.lastIndexOf("#");
    if (cut < 0) throw new Error("the pane has no #SESSION");
    const name = text.slice(0, cut), session = text.slice(cut + 1);
    if (/\s$/.test(name)) {
      throw new Error("a comment needs a line of its own; #SESSION takes no space");
    }
    if (!isSessionName(session) && !parseBackendLeaf(session)) throw new Error("bad session name");
    const host = this.readHost(name);
    if (this.panes.filter((pane) => pane.isFloat === isFloat).length === MAX_PANES) {
      throw new Error(`more than ${MAX_PANES} panes`);
    }
    const node: PaneNode = { kind: "pane", key: "", weight: parseWeight(weight), host, session };
    if (name === LOCAL && host !== name) node.saysLocal = true;
    siblings.push(node);
    this.panes.push(this.#pane = { node, line, spelling: text, isFloat, idWords: [], id: "" });
    return this.#pane;
  }

  #describe(word: keyof Recipe, text: string): void {
    const what = word === "cwd" ? "folder" : "command";
    if (!this.#pane) throw new Error(`\`${word}\` belongs directly under a pane`);
    if (this.#pane.node[word] !== undefined) throw new Error(`the pane already has a ${what}`);
    if (text === "") throw new Error(`\`${word}\` needs a ${what}`);
    if (hasControls(text)) throw new Error(`the ${what} holds a control character`);
    this.#pane.node[word] = text;
  }

  #forward(rest: string): void {
    const [, name, port, localPort] = /^(\S.*?)\s+(\d+)(?:\s+(\d+))?$/.exec(rest) ?? [];
    if (!name) throw new Error("expected `forward HOST PORT [LOCAL_PORT]`");
    const ports = { port: parsePort(port), localPort: parsePort(localPort ?? port) };
    if (this.#forwards.push({ host: this.readHost(name), ...ports }) > MAX_FORWARDS) {
      throw new Error(`more than ${MAX_FORWARDS} forwards`);
    }
  }

  #closeSplits(indent: number): void {
    while (this.#open.length > 0 && this.#open.at(-1)!.line.indent >= indent) {
      const { line, children } = this.#open.pop()!;
      if (children.length === 0) refuse(line, "nothing is indented under it");
    }
  }
}

function formatOf({ text, number }: Line): number {
  const format = Number(/^mux-layout\s+(\d+)$/.exec(text)?.[1]);
  if (format > NEWEST_FORMAT) {
    throw new LayoutError(text, "a newer mux wrote this layout; upgrade to open it", number, true);
  }
  if (format >= 1) return format;
  throw new Error("the first line must be `mux-layout 1`, `mux-layout 2` or `mux-layout 3`");
}

function indentOf(raw: string): number {
  const lead = raw.slice(0, raw.length - raw.trimStart().length);
  return [...lead].reduce((column, char) => char === "\t" ? (column | 7) + 1 : column + 1, 0);
}

/** Builds a layout, line by line. */
class LayoutBuilder {
  readonly #comments: { text: string; above?: { id: string } }[] = [];
  readonly #tabs: TabBuilder[] = [];
  #anchored = 0;
  #format = 0;
  #tab: TabBuilder | undefined;

  constructor(readonly readHost: HostReader) {}

  add(line: Line): void {
    const { text } = line;
    if (text.startsWith("#")) return void this.#comments.push({ text });
    const fault = encodingFault(text);
    if (fault && !(this.#format >= 3 && text.startsWith("id "))) throw new Error(fault);
    if (this.#format === 0) {
      this.#format = formatOf(line);
      return this.#anchor({ id: HEADER });
    }
    if (this.#format > 1 && /^tab(\s|$)/.test(text)) {
      return this.#startTab(text.slice(3).trim(), line);
    }
    const tab = this.#tab ??= new TabBuilder(MAIN_TAB, line, this.readHost);
    const pane = tab.add(line, this.#format);
    if (pane) this.#anchor(pane);
  }

  finish(salt: string): Layout {
    this.#endTab();
    const written = this.#tabs.flatMap((tab) => [tab, ...tab.panes]);
    const ids = new IdSource(new Set(written.map(({ idWords }) => idWords[0])));
    const tabs = this.#tabs.map((tab) => tab.finish(ids, salt));
    return {
      tabs,
      comments: this.#comments.map(({ text, above }) => ({ text, above: above?.id ?? "" })),
    };
  }

  #startTab(name: string, line: Line): void {
    this.#endTab();
    checkTabName(name);
    if (this.#tabs.length === MAX_TABS) throw new Error(`more than ${MAX_TABS} tabs`);
    this.#tab = new TabBuilder(name, line, this.readHost);
    this.#anchor(this.#tab);
  }

  #endTab(): void {
    if (this.#tab?.close()) this.#tabs.push(this.#tab);
    else if (this.#tab && this.#format > 1) refuse(this.#tab.line, "the tab has no pane");
  }

  /** Ties the comments seen since the last call to `place`. */
  #anchor(place: { id: string }): void {
    while (this.#anchored < this.#comments.length) this.#comments[this.#anchored++].above = place;
  }
}

/** The layout in `source`, or undefined when it has only blank lines. Throws a {@link LayoutError}. `salt` keeps the ids that it makes up from those of another file. */
export function parseLayout(source: string, readHost: HostReader, salt = ""): Layout | undefined {
  if (source.trim() === "") return undefined;
  const builder = new LayoutBuilder(readHost);
  splitLines(source).forEach((raw, index) => {
    const line = { text: raw.trim(), number: index + 1, indent: indentOf(raw) };
    try {
      if (line.text !== "") builder.add(line);
    } catch (error) {
      if (error instanceof LayoutError) throw error;
      refuse(line, messageOf(error));
    }
  });
  return builder.finish(salt);
}
