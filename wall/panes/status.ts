/** What each answer from a host means for a pane on it. */

/** Only a backend pane has the last three. */
export type PaneState =
  | "connecting"
  | "live"
  | "gone"
  | "unreachable"
  | "choosing"
  | "detached"
  | "failed";

/** The states in which a pane needs its user's help. */
export const TROUBLED: readonly PaneState[] = ["gone", "unreachable", "failed"];

/** The states in which a pane may be waiting for a login. */
export const DIALLING: readonly PaneState[] = ["connecting", "unreachable"];

/** A pane's state, and how far it is on its way out. */
export interface PaneStatus {
  state: PaneState;
  /** Its shell has ended, and one list has already come without it. */
  leaving: boolean;
}

/** What a pane learns about its session. */
export type ListResult =
  | "listed"
  /** The daemon reports that the shell this pane was showing exited by itself or was ended. */
  | "ended"
  | "absent"
  | "silent";

export type StatusEffect = "attach" | "ask again" | "leave" | "none";

export const CONNECTING: PaneStatus = { state: "connecting", leaving: false };

/** The pane's next status, and what to do. Nothing here ever creates a session. */
export function nextStatus(
  current: PaneStatus,
  listResult: ListResult,
): [PaneStatus, StatusEffect] {
  switch (listResult) {
    case "listed":
      return [{ state: "live", leaving: false }, "attach"];
    case "ended":
      return current.leaving ? [current, "leave"] : [{ state: "live", leaving: true }, "ask again"];
    case "absent":
      return [{ state: "gone", leaving: false }, "none"];
    case "silent":
      return [{ state: "unreachable", leaving: false }, "none"];
  }
}
