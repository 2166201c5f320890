/** The one place where a command's target is found. */

import { type Host, isSameHost, parseHost, splitTarget } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import type { Rect } from "../../state/layout/geometry.ts";
import { getTab } from "../../state/layout/layout.ts";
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
  script?: { caller?: PastSession };
}

/** What a command runs on. */
export interface Target extends Origin {
  tab?: Tab;
  /** It may be a float. */
  pane?: Pane;
  /** The pane whose host and folder a new session takes. With none, that is this machine. */
  model?: Pane;
}

/** The host and session in `HOST#SESSION`, or in `SESSION` on this machine. */
export function parseTarget(names: HostNames, text: string): { host: Host; session: string } {
  const [host, session] = splitTarget(text);
  return session === undefined
    ? { host: parseHost(names.local), session: host }
    : { host: names.parse(host), session };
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
  wall: Wall,
  { args: specs = {}, scope }: CommandDescription,
  args: Invocation["args"],
): Promise<void> {
  const text = givenAs("pane", specs, args);
  const named = text === undefined || text.startsWith("@")
    ? undefined
    : parseTarget(wall.names, text).host;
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

/** Of `panes`, the one in `near` if there is one. */
function nearest(panes: readonly Pane[], near: Pane | undefined): Pane | undefined {
  return panes.find(({ tabId }) => tabId === near?.tabId) ?? panes[0];
}

function paneNamed(wall: Wall, text: string, tab: Tab | undefined, near: Pane | undefined): Pane {
  const wanted = text.startsWith("@") ? undefined : parseTarget(wall.names, text);
  const named = wall.panesAndFloats.filter((pane) =>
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
  const pane = nearest(panes.filter(({ tabId }) => tabId === (tab?.id ?? tabId)), near);
  if (pane) return pane;
  throw new MuxError(`tab ${tab!.name} has no such pane`);
}

/** The tiled pane of `tab` that has the focus, or would. */
export function focusIn({ viewer, focus }: Origin, tab: Tab): Pane {
  if (focus && tab.panes.includes(focus)) return focus;
  return viewer?.focusIn(tab) ?? tab.panes.find(({ key }) => key === tab.focus)!;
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
  if (!on) return origin;
  const { wall, script, focus } = origin, caller = script?.caller;
  const own = caller &&
    nearest(wall.panesAndFloats.filter(({ leaf }) => leaf.uid === caller.uid), focus);
  const [paneText, tabText] = [givenAs("pane", specs, args), givenAs("tab", specs, args)];
  const tab = tabText === undefined ? undefined : getTab(wall.tabs, tabText);
  const at = (pane: Pane, model: Pane | undefined): Target => ({
    ...origin,
    pane,
    model,
    tab: wall.tabWithId(pane.tabId),
  });
  const chosen = paneText !== undefined
    ? paneNamed(wall, paneText, tab, own ?? focus)
    : own?.tabId === (tab?.id ?? own?.tabId)
    ? own
    : undefined;
  if (chosen) return at(chosen, chosen);

  const mayUseFocus = !script || scope === "view" || arranges || on === "place" ||
    (tab && on === "tab");
  if (caller && !own && !tab && (!mayUseFocus || (on === "place" && !specs.pane?.named))) {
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
  if (pane) return at(pane, script ? undefined : pane);
  if (on === "place") return origin;
  throw new MuxError("the wall is empty");
}
