/** What tmux's options, keys and plugins come to in mux. */

/** Options that mux has no need of, since it behaves well without. */
export const NEEDLESS_OPTIONS = new RegExp(
  `^(${
    [
      "default-terminal|terminal-(overrides|features)|(s?escape|repeat|display|display-panes|assume-paste|initial-repeat)-time",
      "focus-events|xterm-keys|extended-keys.*|utf8|.*-utf8|set-clipboard|allow-passthrough|aggressive-resize|window-size",
      "renumber-windows|pane-base-index|set-titles.*|allow-rename|automatic-rename.*|alternate-screen|status-keys",
      "monitor-.*|visual-.*|(bell|activity|silence)-action|bell-on-alert|status-(left|right)-length|detach-on-destroy",
      "update-environment|buffer-limit|message-limit|quiet|exit-empty|mouse-(resize-pane|select-.*)|pane-border-(status|lines|indicators)",
      "@(resurrect|continuum|yank|sensible|tpm|scroll|emulate-scroll|copycat|open)[-_].*",
    ].join("|")
  })$`,
);

/** Plugins whose job mux does. */
export const NEEDLESS_PLUGINS =
  /\b(tpm|tmux-(sensible|resurrect|continuum|yank|copycat|open|urlview|fzf-url|fingers|thumbs|prefix-highlight|better-mouse-mode|sessionist|pain-control)|extrakto)\b/;

export const VIM_PROGRAMS = ["vi", "vim", "view", "vimdiff", "nvim", "lvim", "fzf"];

/** The role in `[colours]` that each style gives its foreground or background to. */
export const COLOUR_ROLES: Record<string, [role: string, side: "fg" | "bg"] | undefined> = {
  "pane-border": ["rail", "fg"],
  "pane-active-border": ["focus", "fg"],
  message: ["notice", "bg"],
  "message-command": ["notice", "bg"],
  mode: ["match", "bg"],
  "copy-mode-match": ["match", "bg"],
  "window-status-bell": ["attention", "bg"],
  "window-status-activity": ["attention", "bg"],
};

/** mux's own commands for tmux's, where they do the same. They keep the folder by themselves. */
export const OWN_COMMANDS: [pattern: RegExp, replacement: string][] = [
  [/^split-window( -c \S+)? -h( -c \S*pane_current_path\S*)?$/, "split_beside"],
  [
    /^split-window( -c \S*pane_current_path\S*)?( -v)?( -c \S*pane_current_path\S*)?$/,
    "split_below",
  ],
  [/^new-window( -c \S*pane_current_path\S*)?$/, "new_tab"],
  ...Object.entries({ L: "left", R: "right", U: "up", D: "down" }).flatMap((
    [letter, side],
  ): [RegExp, string][] => [
    [new RegExp(`^select-pane -${letter}$`), `focus_${side}`],
    [new RegExp(`^resize-pane -${letter}( \\d+)?$`), `move_border ${side}$1`],
  ]),
  [/^resize-pane -Z$/, "zoom"],
  [/^select-pane -t ?:?\.\+$/, "focus_next"],
  [/^select-pane -t ?:?\.-$/, "focus_previous"],
  [/^(select-pane -l|last-pane)$/, "last_pane"],
  [/^(next-window|select-window (-n|-t ?:?\+))$/, "next_tab"],
  [/^(previous-window|select-window (-p|-t ?:?-))$/, "previous_tab"],
  [/^(last-window|select-window -l)$/, "last_tab"],
  [/^select-window -t ?:?=?(\d+)$/, "tab_number $1"],
  [/^switch-client -l$/, "last_workspace"],
  [/^copy-mode( -e?u)?$/, "scroll"],
  [/^paste-buffer( -p)?$/, "paste"],
  [/^(choose-buffer|list-buffers).*$/, "copies"],
  [/^send-prefix( -2)?$/, "send_prefix"],
  [/^detach-client$/, "detach"],
  [/^break-pane$/, "break_pane"],
  [/^display-panes.*$/, "pane_number"],
  [/^find-window.*$/, "go_to"],
  [/^set(-window)?-option( -\w+)* synchronize-panes (on|off)$/, "broadcast --$3"],
  [/^set(-window)?-option( -\w+)* synchronize-panes$/, "broadcast"],
];

export const CLIPBOARD_PROGRAMS =
  /pbcopy|pbpaste|xclip|xsel|wl-copy|wl-paste|clip\.exe|reattach-to-user-namespace|win32yank|\byank\b/;

export const NAVIGATOR_KEYS = { "C-h": "left", "C-j": "down", "C-k": "up", "C-l": "right" };
