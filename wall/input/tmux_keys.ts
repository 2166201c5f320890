/** tmux's default keys, with its windows as tabs. mux's own stay on the keys that tmux leaves free. */

export const TMUX_PREFIX = "C-b";

/** Command lines by key. */
export const TMUX_KEYS: Readonly<Record<string, string>> = {
  ...Object.fromEntries([..."0123456789"].map((digit) => [digit, `tab_number ${digit}`])),
  "n": "next_tab",
  "p": "previous_tab",
  "l": "last_tab",
  "L": "last_tab",
  "'": "tab",
  ",": "rename_tab",
  ".": "move_tab",
  "w": "go_to",
  "q": "focus",
  "E": "even",
  "C-o": "swap_next",
  "M-n": "attention",
  "C-Left": "narrower",
  "C-Right": "wider",
  "C-Up": "shorter",
  "C-Down": "taller",
  "M-Left": "narrower 5",
  "M-Right": "wider 5",
  "M-Up": "shorter 5",
  "M-Down": "taller 5",
  "M-1": "tile columns",
  "M-2": "tile rows",
  "M-3": "tile main",
  "M-4": "tile main",
  "M-5": "tile grid",
};
