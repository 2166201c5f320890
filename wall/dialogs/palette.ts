/** The palette: every command, with its keys. */

import { formatInvocation } from "../config/arguments.ts";
import type { Invocation } from "../config/description.ts";
import { describeKey, keysOf } from "../config/keymap.ts";
import { TMUX_NAMES } from "../config/tmux_keys.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { Menu, type MenuItem } from "./menu.ts";

export function palette(viewer: Viewer): Menu {
  const { descriptions } = viewer.commands, { keymap } = viewer.wall.settings;
  const { prefix, chords, direct } = keymap, { focused } = viewer;
  const itemOf = (invocation: Invocation, label: string): MenuItem => {
    const words = formatInvocation(invocation);
    const keys = [
      ...keysOf(chords, words).slice(0, 1).map((key) =>
        `${describeKey(prefix)} ${describeKey(key)}`
      ),
      ...keysOf(direct, words).map(describeKey),
    ];
    const choices = Object.values(descriptions[invocation.name].args ?? {}).flatMap((
      { choices = [] },
    ) => choices);
    const usage = words === invocation.name ? [words, choices.join("|")].join(" ").trim() : words;
    return {
      id: words,
      label,
      notes: [...keys, usage, ...TMUX_NAMES[words] ? [TMUX_NAMES[words]] : []],
      choose: () => viewer.run(invocation, focused),
    };
  };
  const items = [
    ...Object.entries(descriptions).filter(([, { scope, isForPages }]) =>
      (!viewer.options.readOnly || scope === "view") && (!isForPages || viewer.frontEnd.control)
    )
      .map(([name, { help }]) => itemOf({ name, args: {} }, help)),
    ...new Map(
      [...chords.values(), ...direct.values()].filter(({ name }) =>
        name === "shell" || name === "tmux"
      )
        .map((invocation) => [formatInvocation(invocation), invocation]),
    ).entries()
      .map(([words, invocation]) => itemOf(invocation, words)),
  ];
  return new Menu(viewer, { title: "Commands", items: () => items });
}
