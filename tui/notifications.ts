/** A desktop notification, in the form that the real terminal takes. */

import type { Config } from "../state/config.ts";
import { printable } from "../term/screen/unicode.ts";

export type NotificationForm = Exclude<Config["notifications"], "auto">;

const FORMS: readonly [terminal: RegExp, NotificationForm][] = [
  [/^(tmux|screen)/, "bell"],
  [/kitty/, "osc99"],
  [/iterm/, "osc9"],
  [/ghostty|wezterm|foot|rxvt|konsole|contour|warp|\brio\b|\bmux\b/, "osc777"],
];

/** For a terminal that goes by `name`. One that is not known to have any gets a bell. */
export function notificationFormOf(name: string): NotificationForm {
  return FORMS.find(([pattern]) => pattern.test(name.toLowerCase()))?.[1] ?? "bell";
}

export function formatNotification(
  form: NotificationForm,
  words: { title: string; body: string },
): string {
  const [title, body] = [words.title, words.body].map((text) =>
    printable(text.slice(0, 200).toWellFormed())
  );
  const kitty = `\x1b]99;i=mux${Date.now()}`;
  return {
    // A leading number would be taken for a command.
    osc9: `\x1b]9;mux: ${title}: ${body}\x07`,
    osc99: `${kitty}:d=0;${title}\x1b\\${kitty}:p=body;${body}\x1b\\`,
    osc777: `\x1b]777;notify;${title.replaceAll(";", ",")};${body.replaceAll(";", ",")}\x07`,
    bell: "\x07",
    off: "",
  }[form];
}
