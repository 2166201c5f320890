/** The one table of what can follow the prefix. It drives dispatch, the help and the config. */

interface ActionSpec {
  keys: readonly string[];
  help: string;
  /** For a moment afterwards, the key works again without the prefix. */
  repeats?: boolean;
}

const DEFAULT_PREFIX = "C-\\";

export const ACTIONS = {
  detach: { keys: ["d"], help: "detach; sessions run on" },
  split_beside: { keys: ["|", "%"], help: "new session beside" },
  split_below: { keys: ["-", '"'], help: "new session below" },
  focus_left: { keys: ["h", "Left"], help: "focus left" },
  focus_down: { keys: ["j", "Down"], help: "focus down" },
  focus_up: { keys: ["k", "Up"], help: "focus up" },
  focus_right: { keys: ["l", "Right"], help: "focus right" },
  focus_next: { keys: ["n", "o"], help: "next pane" },
  focus_previous: { keys: ["p"], help: "previous pane" },
  wider: { keys: ["L"], help: "wider", repeats: true },
  narrower: { keys: ["H"], help: "narrower", repeats: true },
  taller: { keys: ["J"], help: "taller", repeats: true },
  shorter: { keys: ["K"], help: "shorter", repeats: true },
  zoom: { keys: ["z"], help: "zoom or unzoom" },
  swap_previous: { keys: ["{"], help: "swap with previous pane" },
  swap_next: { keys: ["}"], help: "swap with next pane" },
  even: { keys: ["="], help: "even out the sizes" },
  attention: { keys: ["a"], help: "go to a marked pane" },
  scroll: { keys: ["[", "PageUp"], help: "scroll back and copy" },
  search: { keys: ["/"], help: "search the history" },
  paste: { keys: ["]"], help: "paste the last copy" },
  rename: { keys: [",", "$"], help: "rename the session" },
  picker: { keys: ["s"], help: "hosts and sessions" },
  remove: { keys: ["x"], help: "remove pane, keep session" },
  end: { keys: ["X"], help: "end the session" },
  help: { keys: ["?"], help: "this list" },
} as const satisfies Record<string, ActionSpec>;

export type Action = keyof typeof ACTIONS;

/** The prefix, and the action of each key after it. Keys are spelled as in `C-a`, `Left` or `L`. */
export interface Bindings {
  prefix: string;
  actions: ReadonlyMap<string, Action>;
}

export const DEFAULT_BINDINGS: Bindings = {
  prefix: DEFAULT_PREFIX,
  actions: new Map(
    (Object.keys(ACTIONS) as Action[]).flatMap((action) =>
      ACTIONS[action].keys.map((key) => [key, action] as const)
    ),
  ),
};

/** Whether `action` works again without the prefix. */
export function repeats(action: Action): boolean {
  return (ACTIONS[action] as ActionSpec).repeats === true;
}

/** A key as people write it. */
export function describeKey(key: string): string {
  return key.replace(/C-(?=.)/, "Ctrl-").replace(/M-(?=.)/, "Alt-");
}
