/** Asking a viewer's user for a command's missing argument. */

import { workspaceKey } from "../../state/layout/document.ts";
import { type Layout, leavesAndFloats } from "../../state/layout/layout.ts";
import type { LayoutStore } from "../../state/layout/store.ts";
import type { Link } from "../../wire/link.ts";
import type { ArgumentSpec } from "../config/description.ts";
import { isList } from "../config/words.ts";
import { mostPressingFlag } from "../panes/flags.ts";
import type { Viewer } from "../viewer/viewer.ts";
import type { Popup } from "../widgets/popup.ts";
import { Prompt } from "../widgets/prompt.ts";
import { Menu, type MenuItem } from "./menu.ts";

/** A value on offer. `value` is what the command gets, where that is not the label. */
interface Offer {
  label: string;
  notes?: string[];
  value?: string;
  flag?: string;
}

/** The most recent first, though the one on show is last of this machine's. */
function workspacesFor(viewer: Viewer): Offer[] {
  const { wall, wall: { workspaces }, focus: { visited } } = viewer;
  const rank = (one: LayoutStore): number =>
    one === viewer.workspace ? -2 : visited.indexOf(one.key);
  const offerOf = (
    key: string,
    label: string,
    home: string | undefined,
    { tabs }: Layout,
  ): Offer => ({
    label,
    value: home ? key : `${wall.names.local}:${key}`,
    notes: [...home ? [`on ${home}`] : [], tabs.map(({ name }) => name).join(", ")],
    flag: mostPressingFlag(
      tabs.flatMap(leavesAndFloats).map(({ host, uid, key }) =>
        wall.paneWithKey(key)?.attention ?? wall.hosts.get(host)?.sessionWith(uid ?? "") ?? {}
      ),
    ),
  });
  return [
    ...workspaces.inUse.sort((a, b) => rank(b) - rank(a))
      .map((one) => offerOf(one.key, workspaces.labelOf(one), one.file.home, one.layout)),
    ...wall.homes.offered.map((one) =>
      offerOf(
        workspaceKey(one),
        workspaces.find({ name: one.name }) ? workspaceKey(one) : one.name,
        one.home,
        one.layout,
      )
    ),
  ];
}

/** Undefined if the argument is free text. */
function offersFor(viewer: Viewer, { kind, choices = [] }: ArgumentSpec): Offer[] | undefined {
  const { wall, focused } = viewer;
  const labelOf = ({ host }: Link): string => wall.names.label(host.line);
  const isFocused = ({ host }: Link): number => +(host.line === focused?.host.line);
  switch (kind) {
    case "choice":
      return choices.map((label) => ({ label }));
    case "workspace":
      return workspacesFor(viewer);
    case "tab":
    case "destination":
      return viewer.tabs.map(({ id, name, panes }) => ({
        label: name,
        notes: panes.map(({ label }) => label),
        value: `@${id}`,
      }));
    case "pane":
      return wall.tabs.flatMap(({ name, panes }) =>
        panes.map(({ label, key }) => ({ label, notes: [`in ${name}`], value: `@${key}` }))
      );
    case "host":
      return wall.hosts.all.toSorted((a, b) => isFocused(b) - isFocused(a))
        .map((link) => ({ label: labelOf(link) }));
    case "port":
      return wall.tabs.flatMap(({ forwards }) => forwards).map(({ host, port }) => ({
        label: `${port}`,
        notes: [`forwarded from ${wall.names.label(host)}`],
      }));
    case "session":
      return wall.hosts.all.flatMap((link) =>
        link.sessions.map(({ name }) => ({ label: `${labelOf(link)}#${name}` }))
      );
  }
}

/** A popup that hands `accept` a value for `spec`. */
export function askFor(
  viewer: Viewer,
  spec: ArgumentSpec,
  accept: (value: string | string[]) => unknown,
): Popup {
  const title = spec.help[0].toUpperCase() + spec.help.slice(1);
  if (!offersFor(viewer, spec)) {
    return new Prompt(viewer.popups, title, (line) => accept(isList(spec) ? [line] : line));
  }
  const itemOf = ({ label, notes = [], value = label, flag }: Offer): MenuItem => ({
    flag,
    id: [value, ...notes].join(),
    label,
    notes,
    choose: () => accept(value),
  });
  const isPort = spec.kind === "port", source = isPort ? viewer.focused?.source : undefined;
  let listening: Offer[] = [];
  source?.connection.request("ports", source.session).then(({ ports }) => {
    listening = ports.map(({ port, program }) => ({ label: `${port}`, notes: [program] }));
    viewer.changed();
  }, () => {});
  const offers = (): Offer[] => [...listening, ...offersFor(viewer, spec)!];
  const takesNew = (text: string): boolean =>
    (isPort ? /^\d+$/.test(text) : spec.kind === "destination" || spec.kind === "workspace") &&
    !offers().some(({ label }) => label === text);
  return new Menu(viewer, {
    title,

    items: () => offers().map(itemOf),
    isTypedFirst: isPort,
    empty: isPort ? "type a port" : undefined,
    typed: (text) =>
      takesNew(text)
        ? itemOf({
          label: text,
          notes: isPort ? [] : [spec.kind === "workspace" ? "a new workspace" : "a new tab"],
        })
        : undefined,
  });
}
