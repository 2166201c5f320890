/** tmux's options, with the values that they have until they are set. */

export type OptionLevel = "server" | "session" | "window";

const DEFAULTS: Record<OptionLevel, string> = {
  server:
    `backspace=C-? buffer-limit=50 command-alias[] codepoint-widths[] copy-command= default-client-command=new-session
    default-terminal=xterm-256color editor=vi escape-time=10 exit-empty=on exit-unattached=off extended-keys=off
    extended-keys-format=xterm focus-events=off history-file= input-buffer-size=1048576 message-limit=1000 prefix-timeout=0
    prompt-history-limit=100 set-clipboard=external terminal-features[] terminal-overrides[] user-keys[]`,
  session:
    `activity-action=other assume-paste-time=1 base-index=0 bell-action=any default-command= default-shell=/bin/sh
    default-size=80x24 destroy-unattached=off detach-on-destroy=on display-panes-active-colour=red display-panes-colour=blue
    display-panes-time=1000 display-time=750 history-limit=2000 initial-repeat-time=0 key-table=root lock-after-time=0
    lock-command= message-command-style=bg=black,fg=yellow message-line=0 message-style=bg=yellow,fg=black mouse=off prefix=C-b
    prefix2=None renumber-windows=off repeat-time=500 set-titles=off set-titles-string= silence-action=other status=on
    status-bg=default status-fg=default status-format[] status-interval=15 status-justify=left status-keys=emacs status-left=
    status-left-length=10 status-left-style=default status-position=bottom status-right= status-right-length=40
    status-right-style=default status-style=bg=green,fg=black update-environment[] visual-activity=off visual-bell=off
    visual-silence=off word-separators=`,
  window:
    `aggressive-resize=off allow-passthrough=off allow-rename=off allow-set-title=on alternate-screen=on automatic-rename=on
    automatic-rename-format= clock-mode-colour=blue clock-mode-style=24 copy-mode-match-style=bg=cyan,fg=black
    copy-mode-current-match-style=bg=magenta,fg=black copy-mode-mark-style=bg=red,fg=black cursor-colour=none cursor-style=default
    fill-character= main-pane-height=24 main-pane-width=80 menu-style=default menu-selected-style=bg=yellow,fg=black
    menu-border-style=default menu-border-lines=single mode-keys=emacs mode-style=noattr,bg=yellow,fg=black monitor-activity=off
    monitor-bell=on monitor-silence=0 other-pane-height=0 other-pane-width=0 pane-active-border-style=default pane-base-index=0
    pane-border-format= pane-border-indicators=colour pane-border-lines=single pane-border-status=off pane-border-style=default
    pane-colours[] pane-scrollbars=off pane-scrollbars-position=right popup-style=default popup-border-style=default
    popup-border-lines=single remain-on-exit=off remain-on-exit-format= scroll-on-clear=on synchronize-panes=off
    window-active-style=default window-size=latest window-style=default window-status-activity-style=reverse
    window-status-bell-style=reverse window-status-current-format= window-status-current-style=default window-status-format=
    window-status-last-style=default window-status-separator= window-status-style=default wrap-search=on xterm-keys=on`,
};

export interface OptionSpec {
  level: OptionLevel;
  /** Undefined for an array. */
  usual: string | undefined;
}

export const OPTIONS: ReadonlyMap<string, OptionSpec> = new Map(
  Object.entries(DEFAULTS).flatMap(([level, text]) =>
    text.split(/\s+/).map((entry): [string, OptionSpec] => {
      const [, name, usual] = /^([\w-]+)(?:=(.*)|\[\])$/.exec(entry)!;
      return [name, { level: level as OptionLevel, usual }];
    })
  ),
);

/** These are only ever on or off, though others start as one of those too. */
export function isFlagOption(name: string): boolean {
  return /^(on|off)$/.test(OPTIONS.get(name)?.usual ?? "") &&
    !/^(status|remain-on-exit|pane-border-status|pane-scrollbars|extended-keys|allow-passthrough|visual-.*|de.*(attached|destroy))$/
      .test(name);
}

/** What mux's own config decides, and so would do nothing on the person's wall: with the setting that does. */
export const SET_IN_CONFIG: Record<string, string | undefined> = {
  prefix: "prefix",
  prefix2: "prefix",
  mouse: "mouse",
  "mode-keys": "copy_keys",
  "history-limit": "history",
  "synchronize-panes": "broadcast",
};

const AFTER =
  `bind-key capture-pane copy-mode display-message display-panes kill-pane list-buffers list-clients list-keys
  list-panes list-sessions list-windows load-buffer lock-server new-session new-window paste-buffer pipe-pane queue refresh-client
  rename-session rename-window resize-pane resize-window save-buffer select-layout select-pane select-window send-keys set-buffer
  set-environment set-hook set-option show-environment show-messages show-options split-window unbind-key`;
const EVENTS =
  `alert-activity alert-bell alert-silence client-active client-attached client-detached client-focus-in
  client-focus-out client-resized client-session-changed client-light-theme client-dark-theme command-error session-closed
  session-created session-renamed session-window-changed window-linked window-unlinked`;
const WINDOW_EVENTS =
  `pane-died pane-exited pane-focus-in pane-focus-out pane-mode-changed pane-set-clipboard
  pane-title-changed window-layout-changed window-pane-changed window-renamed window-resized`;

export const HOOKS: ReadonlyMap<string, OptionSpec> = new Map([
  ...[...AFTER.split(/\s+/).map((name) => `after-${name}`), ...EVENTS.split(/\s+/)].map((name) =>
    [name, "session"] as const
  ),
  ...WINDOW_EVENTS.split(/\s+/).map((name) => [name, "window"] as const),
].map(([name, level]) => [name, { level, usual: undefined }]));
