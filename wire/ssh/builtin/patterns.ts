/** OpenSSH's patterns, as in `Host` lines and in known_hosts. */

/** Whether `pattern`, in which `*` is any run and `?` is one character, spells all of `text`. */
function matchesPattern(pattern: string, text: string): boolean {
  const source = pattern.replace(/[\\^$.+()[\]{}|]/g, "\\$&").replaceAll("?", ".");
  return new RegExp(`^${source.replace(/\*+/g, ".*")}$`, "s").test(text);
}

/** Whether one of `patterns` matches `text`, and none that starts with `!` does. */
export function matchesList(patterns: readonly string[], text: string): boolean {
  const hits = patterns.filter((pattern) => matchesPattern(pattern.replace(/^!/, ""), text));
  return hits.length > 0 && !hits.some((pattern) => pattern.startsWith("!"));
}
