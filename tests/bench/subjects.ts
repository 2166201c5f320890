/** The programs in the race. Each keeps its defaults, apart from history and greetings. */

import { fileURLToPath } from "node:url";

export interface Subject {
  name: string;
  /** Starts the session or attaches to it, from the private home. */
  command: readonly string[];
  /** Files for the home, given the lines of history to keep. */
  files(history: number): Record<string, string>;
  /** The keys that open a pane to the right and focus it. */
  split: readonly string[];
  detach: readonly string[];
}

export const EXECUTABLE: string = fileURLToPath(new URL("../../dist/mux", import.meta.url));
export const PREFIX = "\x1c";

export const MUX: Subject = {
  name: "mux",
  command: [EXECUTABLE],
  files: (history) => ({ ".config/mux/config.toml": `history = ${history}\n` }),
  split: [PREFIX, "|"],
  detach: [PREFIX, "d"],
};

/** The name of an earlier build of mux, when one is in the race. */
export const OLDER = "older mux";

export function isMux({ name }: Subject): boolean {
  return name === MUX.name || name === OLDER;
}

export const TMUX: Subject = {
  name: "tmux",
  command: ["tmux", "-S", "./tmux.sock", "-f", "tmux.conf", "new-session", "-A", "-s", "0"],
  files: (history) => ({ "tmux.conf": `set -g history-limit ${history}\n` }),
  split: ["\x02", "%"],
  detach: ["\x02", "d"],
};

export const ZELLIJ: Subject = {
  name: "zellij",
  command: ["zellij", "attach", "--create", "bench"],
  files: (history) => ({
    ".config/zellij/config.kdl":
      `scroll_buffer_size ${history}\nshow_release_notes false\nshow_startup_tips false\n`,
  }),
  split: ["\x10", "r"],
  detach: ["\x0f", "d"],
};

/** A shell with no multiplexer: the floor. */
export const BARE: Subject = {
  name: "bare pty",
  command: ["/bin/sh"],
  files: () => ({}),
  split: [],
  detach: [],
};
