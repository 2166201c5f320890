/** Names for sessions that nobody has named, or whose name is taken. */

/** `wanted` if it is free. Failing that, the lowest number for a number, and `NAME.N` for a name. */
export function freeName(wanted: string, isTaken: (name: string) => boolean): string {
  const isNumber = /^\d+$/.test(wanted);
  for (let name = wanted, number = 0;; number++) {
    if (!isTaken(name)) return name;
    name = isNumber ? `${number}` : `${wanted.slice(0, 58)}.${number + 1}`;
  }
}
