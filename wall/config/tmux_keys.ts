/** tmux's default keys, with its windows as tabs. mux's own stay on the keys that tmux leaves free. */

export const TMUX_PREFIX = "C-b";

/** Command lines by key. */
export const TMUX_KEYS: Readonly<Record<string, string>> = {
  ...Object.fromEntries([..."0123456789"].map((digit) => [digit, `tab_number ${digit}`])),
  "n": "next_tab",
  "p": "previous_tab",
  "l": "last_tab",
  "L": "last_workspace",
  "s": "workspace",
  "S": "picker",
  "$": "rename_workspace",
  "M-r": "rename",
  "'": "tab",
  ",": "rename_tab",
  ".": "move_tab",
  "w": "go_to",
  "q": "pane_number",
  "(": "previous_workspace",
  ")": "next_workspace",
  "D": "detach",
  "M-o": "swap_previous",
  "E": "even",
  "C-o": "swap_next",
  "M-n": "attention",
  ...Object.fromEntries(["Left", "Right", "Up", "Down"].flatMap((key) => [
    [`C-${key}`, `move_border ${key.toLowerCase()}`],
    [`M-${key}`, `move_border ${key.toLowerCase()} 5`],
  ])),
  "M-1": "tile columns",
  "M-2": "tile rows",
  "M-3": "tile main",
  "M-4": "tile main",
  "M-5": "tile grid",
};
