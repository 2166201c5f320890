/**
 * mux is four programs, each bundled on its own, so that each loads only what it needs.
 */

export const PROGRAMS = ["wall", "daemon", "tmux", "commands"] as const;

/** Both `wall` and `commands` can run any command line. These are quicker without the wall's code. */
const WITHOUT_WALL =
  /^(a|d|ls|hosts|cp|forward|import|mcp|pair|install|completions|manual|licences|askpass|help|-V|--version|-h|--help)$/;

export function programFor(args: readonly string[]): typeof PROGRAMS[number] {
  if (args[+(args[0] === "--padded")]?.replace(/\.$/, "") === "tmux") return "tmux";
  const line = args.slice(0, 3).join(" ");
  if ((line === "d run --sock" && args.length === 4) || /^d (proxy|resume|search)$/.test(line)) {
    return "daemon";
  }
  return WITHOUT_WALL.test(args[0] ?? "") || isAskpass(args) ? "commands" : "wall";
}

/** ssh gives its helper one argument, the prompt. */
export function isAskpass(args: readonly string[]): boolean {
  return args.length === 1 && args[0] !== "--version" && Deno.env.has("MUX_ASKPASS_SOCK");
}
