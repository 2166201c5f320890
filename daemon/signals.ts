/** The signals that must not end the daemon. */

/** With their numbers, by which they are held back across an `exec`. */
export const IGNORED_SIGNALS: readonly [name: Deno.Signal, number: number][] = [
  ["SIGHUP", 1],
  // What tmux users send when a socket has been deleted.
  ["SIGUSR1", Deno.build.os === "darwin" ? 30 : 10],
  // A write past `ulimit -f` then fails like one to a full disk.
  ["SIGXFSZ", 25],
];
