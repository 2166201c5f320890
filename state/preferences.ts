/** How a host's panes are started. */

export const BACKEND_NAMES = ["tmux", "zellij", "zmx", "herdr"] as const;
export const ON_CONNECT = ["ask", "create", "plain"] as const;
export const TRANSPORT_NAMES = ["ssh", "mosh", "et"] as const;

export type BackendName = typeof BACKEND_NAMES[number];

/** The variables by which each backend tells a program that it runs inside it. */
const INSIDE: Record<BackendName, readonly string[]> = {
  tmux: ["TMUX", "TMUX_PANE"],
  zellij: ["ZELLIJ", "ZELLIJ_PANE_ID", "ZELLIJ_SESSION_NAME"],
  zmx: ["ZMX_SESSION"],
  herdr: ["HERDR_ENV"],
};
export const BACKEND_VARIABLES: readonly string[] = Object.values(INSIDE).flat();

/** A host's table in `config.toml`, under the names it has there. */
export interface Preferences {
  /** False means a plain shell. */
  persistence: boolean;
  /** Absent means mux's own daemon. */
  backend?: BackendName;
  on_connect: typeof ON_CONNECT[number];
  transport: typeof TRANSPORT_NAMES[number];
  /** The port of the host's etserver. Absent means its usual one. */
  et_port?: number;
  /** Prompt marks and the working directory, in sessions that mux creates. */
  shell_integration: boolean;
}

export const DEFAULT_PREFERENCES: Preferences = {
  persistence: true,
  on_connect: "ask",
  transport: "ssh",
  shell_integration: false,
};

/** What is saved of a session, from the most to the least. */
export const RESTORE_LEVELS = ["history", "place", "off"] as const;
export type RestoreLevel = typeof RESTORE_LEVELS[number];
