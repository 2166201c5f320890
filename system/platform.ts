/** Everything about the C library that differs between systems. */

export interface Platform {
  library: string;
  /** The function that returns the address of `errno`. */
  errno: string;
  O_NONBLOCK: number;
  O_NOCTTY: number;
  O_CLOEXEC: number;
  EAGAIN: number;
  ECONNREFUSED: number;
  SOL_SOCKET: number;
  SO_LINGER: number;
  TIOCSWINSZ: bigint;
  TIOCGWINSZ: bigint;
  POSIX_SPAWN_SETSID: number;
  SIG_BLOCK: number;
  SIG_SETMASK: number;
  SIGUSR1: number;
  ICANON: number;
  RLIMIT_NOFILE: number;
  /** How many resources have limits. */
  resources: number;
  SIGCONT: number;
  /** Which 32-bit word of a `termios` holds the local flags. */
  localFlagsWord: number;
  /** The bytes of a `sockaddr_un` before its path: the family, after a length where there is one. */
  unixAddressHead: readonly number[];
  /** A bash that opens the terminal for a new session, where `posix_spawn` cannot. */
  terminalOpener?: string;
}

/** glibc 2.29 or later, for `posix_spawn_file_actions_addchdir_np`. x64 and arm64 agree. */
const LINUX: Platform = {
  library: "libc.so.6",
  errno: "__errno_location",
  O_NONBLOCK: 0o4000,
  O_NOCTTY: 0o400,
  O_CLOEXEC: 0o2000000,
  EAGAIN: 11,
  ECONNREFUSED: 111,
  SOL_SOCKET: 1,
  SO_LINGER: 13,
  TIOCSWINSZ: 0x5414n,
  TIOCGWINSZ: 0x5413n,
  POSIX_SPAWN_SETSID: 0x80,
  SIG_BLOCK: 0,
  SIG_SETMASK: 2,
  SIGUSR1: 10,
  ICANON: 2,
  RLIMIT_NOFILE: 7,
  resources: 16,
  SIGCONT: 18,
  localFlagsWord: 3,
  unixAddressHead: [1, 0],
};

/** macOS 10.15 or later, for the same call. The values are those of XNU's `bsd/sys` headers. */
const MACOS: Platform = {
  library: "/usr/lib/libSystem.B.dylib",
  errno: "__error",
  O_NONBLOCK: 0x4,
  O_NOCTTY: 0x20000,
  O_CLOEXEC: 0x1000000,
  EAGAIN: 35,
  ECONNREFUSED: 61,
  SOL_SOCKET: 0xffff,
  SO_LINGER: 0x80,
  TIOCSWINSZ: 0x80087467n,
  TIOCGWINSZ: 0x40087468n,
  POSIX_SPAWN_SETSID: 0x400,
  SIG_BLOCK: 1,
  SIG_SETMASK: 3,
  SIGUSR1: 30,
  ICANON: 0x100,
  RLIMIT_NOFILE: 8,
  resources: 9,
  SIGCONT: 19,
  localFlagsWord: 6,
  unixAddressHead: [0, 1],
  // XNU runs the file actions before `setsid`, when the child cannot take a terminal yet.
  terminalOpener: "/bin/bash",
};

/** The constants that every supported system agrees on. */
const COMMON = {
  O_RDWR: 2,
  SEEK_SET: 0,
  RLIMIT_DATA: 2,
  RLIMIT_STACK: 3,
  RLIMIT_CORE: 4,
  X_OK: 1,
  WUNTRACED: 2,
  SIGTTIN: 21,
  SIGTTOU: 22,
  LOCK_EX: 2,
  LOCK_NB: 4,
  AF_UNIX: 1,
  SOCK_STREAM: 1,
  /** The largest `sigset_t`. */
  SIGSET_BYTES: 128,
  ENOENT: 2,
  EINTR: 4,
  F_GETFD: 1,
  F_SETFD: 2,
  F_SETFL: 4,
  FD_CLOEXEC: 1,
  POLLIN: 1,
  POLLOUT: 4,
  WNOHANG: 1,
  ECHO: 8,
  F_GETFL: 3,
  IUTF8: 0x4000,
  POSIX_SPAWN_SETSIGDEF: 4,
  POSIX_SPAWN_SETSIGMASK: 8,
  SIGHUP: 1,
  SIGKILL: 9,
  SIGTERM: 15,
  SIGXFSZ: 25,
} as const;

export const C: Platform & typeof COMMON = {
  ...COMMON,
  ...Deno.build.os === "darwin" ? MACOS : LINUX,
};
