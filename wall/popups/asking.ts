/** Asking a viewer's user for a command's missing argument. */

import type { Link } from "../../wire/link.ts";
import { isList } from "../commands/arguments.ts";
import type { ArgumentSpec } from "../commands/description.ts";
import type { Viewer } from "../viewer.ts";
import { Menu, type MenuItem } from "./menu.ts";
import type { Popup } from "./popup.ts";
import { Prompt } from "./prompt.ts";

/** Each value on offer, with its notes; undefined if the argument is free text. */
function offersFor({ wall }: Viewer, { kind, choices = [] }: ArgumentSpec): string[][] | undefined {
  const labelOf = ({ host }: Link): string => wall.names.label(host.line);
  switch (kind) {
    case "choice":
      return choices.map((choice) => [choice]);
    case "tab":
      return wall.tabs.map(({ name, panes }) => [name, ...panes.map(({ label }) => label)]);
    case "pane":
      return wall.panes.map(({ label, tabName }) => [label, `in ${tabName}`]);
    case "host":
      return wall.links.all.map((link) => [labelOf(link)]);
    case "session":
      return wall.links.all.flatMap((link) =>
        link.sessions.map(({ name }) => [`${labelOf(link)}#${name}`])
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
  const itemOf = ([value, ...notes]: string[]): MenuItem => ({
    id: [value, ...notes].join(),
    label: value,
    notes,
    choose: () => accept(value),
  });
  const isNewTab = (text: string): boolean => spec.kind === "tab" && !viewer.wall.tabNamed(text);
  return new Menu(viewer, {
    title,
    items: () => offersFor(viewer, spec)!.map(itemOf),
    typed: (text) => isNewTab(text) ? itemOf([text, "a new tab"]) : undefined,
  });
}
