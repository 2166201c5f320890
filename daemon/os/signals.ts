/** The signals that must not end the daemon. */

export const IGNORED_SIGNALS = [
  "SIGHUP",
  // What tmux users send when a socket has been deleted.
  "SIGUSR1",
  // A write past `ulimit -f` then fails like one to a full disk.
  "SIGXFSZ",
] as const;
