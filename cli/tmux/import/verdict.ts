/** What becomes of one statement of a tmux config. */

export interface Imported {
  /** The statement's own text. */
  line: string;
  result: "carried" | "needless" | "left";
  reason: string;
}

export type Verdict = Omit<Imported, "line">;

export const carried = (reason = ""): Verdict => ({ result: "carried", reason });
export const needless = (reason = "mux does that already"): Verdict => ({
  result: "needless",
  reason,
});
export const left = (reason: string): Verdict => ({ result: "left", reason });

/** What several commands of one statement come to. */
export function together(verdicts: readonly Verdict[]): Verdict {
  return ["left", "carried"].values().map((wanted) =>
    verdicts.find(({ result }) => result === wanted)
  ).find(Boolean) ?? verdicts[0] ?? needless("it is empty");
}
