/** Asking a viewer's user for a command's missing argument. */

import type { Link } from "../../wire/link.ts";
import { isList } from "../config/arguments.ts";
import type { ArgumentSpec } from "../config/description.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { Menu, type MenuItem } from "./menu.ts";
import type { Popup } from "../widgets/popup.ts";
import { Prompt } from "../widgets/prompt.ts";

/** Each value on offer, with its notes; undefined if the argument is free text. */
function offersFor(
  { wall, focused }: Viewer,
  { kind, choices = [] }: ArgumentSpec,
): string[][] | undefined {
  const labelOf = ({ host }: Link): string => wall.names.label(host.line);
  switch (kind) {
    case "choice":
      return choices.map((choice) => [choice]);
    case "tab":
      return wall.tabs.map(({ name, panes }) => [name, ...panes.map(({ label }) => label)]);
    case "pane":
      return wall.panes.map(({ label, tabName }) => [label, `in ${tabName}`]);
    case "host":
      return wall.links.all.toSorted((a, b) =>
        +(b.host.line === focused?.host.line) - +(a.host.line === focused?.host.line)
      ).map((link) => [labelOf(link)]);
    case "port":
      return wall.tabs.flatMap(({ forwards }) => forwards).map((
        { host, port },
      ) => [`${port}`, `forwarded from ${wall.names.label(host)}`]);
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
  const isPort = spec.kind === "port", source = isPort ? viewer.focused?.source : undefined;
  let listening: string[][] = [];
  source?.connection.request("ports", { name: source.name }).then(({ ports }) => {
    listening = ports.map(({ port, program }) => [`${port}`, program]);
    viewer.changed();
  }, () => {});
  const offers = (): string[][] => [...listening, ...offersFor(viewer, spec)!];
  const isNewPort = (text: string): boolean =>
    isPort && /^\d+$/.test(text) && !offers().some(([port]) => port === text);
  return new Menu(viewer, {
    title,

    items: () => offers().map(itemOf),
    isTypedFirst: isPort,
    empty: isPort ? "type a port" : undefined,
    typed: (text) =>
      isNewTab(text) ? itemOf([text, "a new tab"]) : isNewPort(text) ? itemOf([text]) : undefined,
  });
}
