/** The one place where a command's target is found. */

import { type Host, isSameHost, parseHost, splitTarget } from "../../state/host.ts";
import { LOCAL } from "../../state/host_names.ts";
import type { Rect } from "../../state/layout/geometry.ts";
import { findTab, getTab } from "../../state/layout/layout.ts";
import type { LayoutStore } from "../../state/layout/store.ts";
import { waitAtMost } from "../../system/clock.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import type { PastSession } from "../../wire/protocol.ts";
import type {
  ArgumentKind,
  ArgumentSpecs,
  CommandDescription,
  Invocation,
} from "../config/description.ts";
import type { Tab, Wall } from "../model/wall.ts";
import { BackendPane } from "../panes/backend_pane.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import type { Viewer } from "../viewer/viewer.ts";

/** A script that waits longer for a host to say what its sessions are called goes by the layout's names. */
const NAMES_PATIENCE_MS = 3000;

/** Who has given a command. */
export interface Origin {
  wall: Wall;
  /** The person's own, or for a script, the one that was last typed in. */
  viewer?: Viewer;
  /** What a tab has of that viewer. */
  area: Rect;
  /** The pane that has the focus, or had it last. */
  focus: Pane | undefined;
  /** Set for a script, with the session that it runs in. */
  script?: {
    caller?: PastSession;
    /** Set if that is on another machine. It reaches that host's panes, and learns of no others. */
    host?: Host;
  };
  /** A viewer that it may ask about, and must not move. */
  onlooker?: Viewer;
  /** The one that `--workspace` names. */
  named?: LayoutStore;
}

/** What a command runs on. */
export interface Target extends Origin {
  workspace: LayoutStore;
  tab?: Tab;
  /** It may be a float. */
  pane?: Pane;
  /** The pane whose host and folder a new session takes. With none, that is this machine. */
  model?: Pane;
}

/** The host that `text` means to whoever has given a command. With none, that is their own. */
export function hostNamed({ wall: { names }, script }: Origin, text: string = LOCAL): Host {
  if (!script?.host) return text === LOCAL ? parseHost(names.local) : names.parse(text);
  if (text === LOCAL) return script.host;
  throw new MuxError("from a pane on another host, the only host is `local`");
}

/** The host and session in `HOST#SESSION`, or in `SESSION` on the caller's machine. */
export function parseTarget(origin: Origin, text: string): { host: Host; session: string } {
  const [host, session] = splitTarget(text);
  if (session === undefined) return { host: hostNamed(origin), session: host };
  return {
    host: origin.script?.host ? hostNamed(origin, host) : origin.wall.names.parse(host),
    session,
  };
}

/** Whether whoever has given a command may know of `pane`. */
export function mayReach({ script }: Origin, pane: Pane): boolean {
  return !script?.host || (pane instanceof SessionPane && pane.host.line === script.host.line);
}

/** The tabs that they may know of. */
export function tabsInReach(origin: Origin): Tab[] {
  return origin.wall.tabs.filter(({ panes }) => panes.some((pane) => mayReach(origin, pane)));
}

/** The tab that `text` names, in the first of `order` that has one. */
export function tabNamed(
  origin: Origin,
  text: string,
  order: readonly LayoutStore[],
): Tab | undefined {
  const tabs = tabsInReach(origin).map((tab) => ({
    ...tab,
    tree: tab.panes.find((pane) => mayReach(origin, pane))!.leaf,
  }));
  const found = order.values().map((one) =>
    findTab(tabs.filter(({ workspace }) => workspace === one), text)
  );
  return origin.wall.tabWithId(found.find(Boolean)?.id);
}

function givenAs(
  kind: ArgumentKind,
  specs: ArgumentSpecs,
  args: Invocation["args"],
): string | undefined {
  const key = Object.keys(specs).find((key) => specs[key].kind === kind && !specs[key].many);
  return args[key!] as string | undefined;
}

/** A name means the session that has it now, so a script asks the host that it names before its target is found. */
export async function learnNames(
  origin: Origin,
  { args: specs = {}, scope }: CommandDescription,
  args: Invocation["args"],
): Promise<void> {
  const { wall } = origin;
  const text = givenAs("pane", specs, args);
  const named = text === undefined || text.startsWith("@")
    ? undefined
    : parseTarget(origin, text).host;
  const links = wall.hosts.all.filter((link) =>
    (link.host.kind === "sock" || link.host.line === named?.line) && wall.hasPanes(link)
  );
  // A label may be stale, which will not do for anything that touches the session itself.
  const needed = scope === "session" && links.find(({ host }) => host.line === named?.line);
  if (needed) await needed.reach({ prompt: true });
  const answers = links.map((link) =>
    link.connection ? link.refresh() : link.reach({ prompt: link.host.kind === "sock" })
  );
  await waitAtMost(NAMES_PATIENCE_MS, Promise.allSettled(answers), wall.clock);
}

/** The panes that `origin` may reach: those in the tab of `near`, and then those of each of `order`. */
function panesInOrder(
  origin: Origin,
  near: Pane | undefined,
  order: readonly LayoutStore[],
): Pane[] {
  const { wall } = origin,
    rank = ({ tabId }: Pane): number => order.indexOf(wall.tabWithId(tabId)!.workspace);
  return wall.panesAndFloats.filter((pane) => mayReach(origin, pane) && rank(pane) >= 0)
    .sort((a, b) => +(b.tabId === near?.tabId) - +(a.tabId === near?.tabId) || rank(a) - rank(b));
}

function paneNamed(
  origin: Origin,
  text: string,
  tab: Tab | undefined,
  among: readonly Pane[],
): Pane {
  const wanted = text.startsWith("@") ? undefined : parseTarget(origin, text);
  const named = among.filter((pane) =>
    wanted
      ? isSameHost(pane.host, wanted.host) &&
        (pane.name === wanted.session ||
          (pane instanceof BackendPane && pane.leaf.session === wanted.session))
      : `@${pane.key}` === text
  );
  // A pane that is gone may have the name of a session that runs.
  const running = named.filter(({ info }) => info), panes = running.length > 0 ? running : named;
  if (panes.length === 0) {
    throw new MuxError(`no pane shows ${text}`, { hint: "`mux w list` lists the panes" });
  }
  const pane = panes.find(({ tabId }) => tabId === (tab?.id ?? tabId));
  if (pane) return pane;
  throw new MuxError(`tab ${tab!.name} has no such pane`);
}

/** The tiled pane of `tab` that has the focus, or would. */
export function focusIn(origin: Origin, tab: Tab): Pane {
  const { viewer, focus } = origin;
  const pane = tab.panes.includes(focus!)
    ? focus!
    : viewer?.focusIn(tab) ?? tab.panes.find(({ key }) => key === tab.focus)!;
  return mayReach(origin, pane) ? pane : tab.panes.find((one) => mayReach(origin, one)) ?? pane;
}

/** The target's pane; for a float, the one under it. */
export function tiledPane(target: Target & { tab: Tab; pane: Pane }): Pane {
  return target.pane.isFloat ? focusIn(target, target.tab) : target.pane;
}

/** The argument; else the session that the caller runs in; else the focus, as far as the caller may use that. */
export function findTarget(
  origin: Origin,
  name: string,
  { on, scope, arranges, args: specs = {} }: CommandDescription,
  args: Invocation["args"],
): Target {
  const { wall, viewer, script, named } = origin,
    caller = script?.caller,
    { all, main } = wall.workspaces;
  const homeOf = (pane: Pane | undefined): LayoutStore | undefined =>
    wall.tabWithId(pane?.tabId)?.workspace;
  const isOwn = ({ leaf }: Pane): boolean => leaf.uid === caller?.uid;
  const used = homeOf(origin.focus) ?? viewer?.workspace ?? main;
  const own = caller &&
    panesInOrder(origin, origin.focus, named ? [named] : [used, ...all]).find(isOwn);
  const workspace = named ?? homeOf(own) ?? used,
    order = named ? [named] : [workspace, used, ...all];
  if (!on) return { ...origin, workspace };
  const tabs = tabsInReach(origin).filter((tab) => tab.workspace === workspace);
  const last = viewer?.focus.lastTabOf(workspace) ?? tabs.find(({ isCurrent }) => isCurrent) ??
    tabs[0];
  const isElsewhere = named && named !== homeOf(origin.focus);
  const focus = isElsewhere
    ? (tabs.includes(last) ? focusIn(origin, last) : undefined)
    : origin.focus;
  const [paneText, tabText] = [givenAs("pane", specs, args), givenAs("tab", specs, args)];
  const tab = tabText === undefined
    ? undefined
    : tabNamed(origin, tabText, order) ?? getTab<Tab>([], tabText);
  const at = (pane: Pane, model: Pane | undefined): Target => ({
    ...origin,
    pane,
    model: model ?? (script?.host && pane),
    tab: wall.tabWithId(pane.tabId),
    workspace: homeOf(pane)!,
  });
  const chosen = paneText !== undefined
    ? paneNamed(origin, paneText, tab, panesInOrder(origin, own ?? focus, order))
    : own?.tabId === (tab?.id ?? own?.tabId)
    ? own
    : undefined;
  if (chosen) return at(chosen, chosen);

  const mayUseFocus = !script || scope === "view" || arranges || on === "place" ||
    (tab && on === "tab");
  if (
    caller && !own && !tab && !named && (!mayUseFocus || (on === "place" && !specs.pane?.named))
  ) {
    throw new MuxError(`session ${caller.name} is not on the wall`, {
      hint: "name a pane as HOST#SESSION",
    });
  }
  if (!mayUseFocus) {
    const hint = on === "tab" ? "name the tab with --tab" : "name the pane as HOST#SESSION";
    throw new MuxError(`${name} needs a ${on} when it is run outside a session`, {
      status: BAD_INPUT,
      hint,
    });
  }
  const pane = tab ? focusIn(origin, tab) : focus;
  if (pane && wall.paneWithKey(pane.key) !== pane) {
    throw new MuxError("nothing done - the pane that this was for has left");
  }
  if (pane && mayReach(origin, pane)) return at(pane, script ? undefined : pane);
  if (on === "place") {
    return {
      ...origin,
      workspace,
      model: script?.host && panesInOrder(origin, undefined, all).find(isOwn),
    };
  }
  throw new MuxError("the wall is empty");
}

/** `origin`, so that a command which needs no viewer moves none. */
export function quietly(origin: Origin, command: CommandDescription | undefined): Origin {
  return command?.scope === "layout"
    ? { ...origin, viewer: undefined, onlooker: origin.viewer }
    : origin;
}
