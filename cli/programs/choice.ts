/**
 * mux is four programs, each bundled on its own. A bundle that every command shared would come in
 * dozens of pieces, and loading those is a sixth of the wall's start.
 */

export const PROGRAMS = ["wall", "daemon", "tmux", "commands"] as const;

/** The wall and the daemon skip the parser, which costs 70 ms and 10 MB that they would keep. */
export function programFor(args: readonly string[]): typeof PROGRAMS[number] {
  if (args.length === 0) return "wall";
  if (args[+(args[0] === "--padded")]?.replace(/\.$/, "") === "tmux") return "tmux";
  const line = args.slice(0, 3).join(" ");
  return (line === "d run --sock" && args.length === 4) || /^d (proxy|resume|search)$/.test(line)
    ? "daemon"
    : "commands";
}
