/** Asking a viewer's user for a command's missing argument. */

import type { Link } from "../../wire/link.ts";
import type { ArgumentSpec } from "../config/description.ts";
import { isList } from "../config/words.ts";
import type { Viewer } from "../viewer/viewer.ts";
import type { Popup } from "../widgets/popup.ts";
import { Prompt } from "../widgets/prompt.ts";
import { Menu, type MenuItem } from "./menu.ts";

/** A value on offer. `value` is what the command gets, where that is not the label. */
interface Offer {
  label: string;
  notes?: string[];
  value?: string;
}

/** Undefined if the argument is free text. */
function offersFor(
  { wall, focused }: Viewer,
  { kind, choices = [] }: ArgumentSpec,
): Offer[] | undefined {
  const labelOf = ({ host }: Link): string => wall.names.label(host.line);
  const isFocused = ({ host }: Link): number => +(host.line === focused?.host.line);
  switch (kind) {
    case "choice":
      return choices.map((label) => ({ label }));
    case "tab":
    case "destination":
      return wall.tabs.map(({ id, name, panes }) => ({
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
  const itemOf = ({ label, notes = [], value = label }: Offer): MenuItem => ({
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
    (isPort ? /^\d+$/.test(text) : spec.kind === "destination") &&
    !offers().some(({ label }) => label === text);
  return new Menu(viewer, {
    title,

    items: () => offers().map(itemOf),
    isTypedFirst: isPort,
    empty: isPort ? "type a port" : undefined,
    typed: (text) =>
      takesNew(text) ? itemOf({ label: text, notes: isPort ? [] : ["a new tab"] }) : undefined,
  });
}
