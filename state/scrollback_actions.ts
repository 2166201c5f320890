/** What a key can do in the scrollback. */

// deno-fmt-ignore
export const SCROLLBACK_ACTIONS = [
  "left", "right", "up", "down", "nextWord", "previousWord", "wordEnd", "pastWord", "nextSpaced",
  "previousSpaced", "spacedEnd", "previousParagraph", "nextParagraph", "bracket", "findRight",
  "findLeft", "untilRight", "untilLeft", "findAgain", "findBack", "rowStart", "textStart",
  "textEnd", "pastText", "oldest", "newest", "top", "middle", "bottom", "lineUp", "lineDown",
  "halfUp", "halfDown", "pageUp", "pageDown", "previousPrompt", "nextPrompt", "previousFailure",
  "nextFailure", "select", "selectAfresh", "selectLines", "selectBlock", "selectOutput",
  "otherEnd", "unselect", "copy", "copyRegion", "copyRest", "searchDown", "searchUp", "nextMatch",
  "previousMatch", "escape", "leave",
] as const;

export type ScrollbackAction = typeof SCROLLBACK_ACTIONS[number];

/** As the config spells it. */
export function settingFor(action: string): string {
  return action.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
