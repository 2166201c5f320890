/** The keys of a command of kitty's graphics protocol. */

export type Keys = Record<string, string>;

/** A failure, spelled as the protocol's answer is: `CODE:reason`. */
export class Refusal extends Error {}

/** Undefined if `text` is not `KEY=VALUE,...`. */
export function parseKeys(text: string): Keys | undefined {
  const pairs = text.split(",").filter(Boolean).map((pair) =>
    /^([a-zA-Z])=([a-zA-Z]|-?\d{1,10})$/.exec(pair)
  );
  return pairs.every((pair) => pair !== null)
    ? Object.fromEntries(pairs.map(([, key, value]) => [key, value]))
    : undefined;
}

/** The number of `key`, which is 0 when it is absent or negative. */
export function count(keys: Keys, key: string): number {
  return Math.max(0, Number(keys[key]) || 0);
}
