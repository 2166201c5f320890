/** What each answer from a host means for a pane on it. */

export type PaneState = "connecting" | "live" | "gone" | "unreachable";

/** A pane's state, and how far it is on its way out. */
export interface Grade {
  state: PaneState;
  /** Its shell has ended, and one list has already come without it. */
  leaving: boolean;
}

/** What a pane learns about its session. */
export type Finding =
  | "listed"
  /** The daemon reports that the shell this pane was showing exited by itself or was ended. */
  | "ended"
  | "absent"
  | "silent";

export type GradeEffect = "attach" | "ask again" | "leave" | "none";

export const UNGRADED: Grade = { state: "connecting", leaving: false };

/** The pane's next grade, and what to do. Nothing here ever creates a session. */
export function grade(current: Grade, finding: Finding): [Grade, GradeEffect] {
  switch (finding) {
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
