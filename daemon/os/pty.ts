/** A program running on a pseudo-terminal of its own. */

import { bequeath, type Inheritance } from "../../system/inheritance.ts";
import { ioctl, makePrivate, systemError, wouldBlock } from "../../system/libc.ts";
import { C } from "../../system/platform.ts";
import type { Size } from "../../term/screen/cell.ts";
import { cEnvironment, cString, cStrings, libc } from "./libc.ts";

/** Larger than `posix_spawnattr_t`, `posix_spawn_file_actions_t` and `termios` anywhere. */
const OPAQUE_BYTES = 512;

/** In the place of a signal in a wait status. */
const STOPPED = 0x7f;

const settings = new Uint32Array(OPAQUE_BYTES / 4);

/** What to run. */
export interface Launch {
  path: string;
  argv: readonly string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  inheritance?: Inheritance;
  /** It is a shell that has been given hooks to mark its prompts. */
  marksPrompts?: boolean;
}

/** How a program finished: by `exit(code)`, or by a signal when `signal` is not 0. */
export interface Exit {
  code: number;
  signal: number;
}

/** The status that a shell would report for `exit`. */
export function statusOf({ code, signal }: Exit): number {
  return signal ? 128 + signal : code;
}

/** Takes the device as `$0`; then the limit of open files, variables to export, `--`, the program's name, and its path. */
const OPEN_THEN_EXEC =
  'exec 0<>"$0"; [ -z "$1" ] || ulimit -Sn "$1" 2>/dev/null; shift; until [ "$1" = -- ]; do export "$1"; shift; done; ' +
  'exec -a "$2" "${@:3}"';

/** `launch` behind a bash that opens `device` once it leads the session, then becomes the program. */
function behind(bash: string, device: string, launch: Launch): Launch {
  const { path, argv: [name, ...args], env } = launch;
  // A bash that is not interactive drops these. With -p it runs no code from the environment.
  const prompts = ["PS1", "PS2"].filter((key) => key in env).map((key) => `${key}=${env[key]}`);
  const argv = [
    "bash",
    "--norc",
    "-pc",
    OPEN_THEN_EXEC,
    device,
    launch.inheritance?.limits[C.RLIMIT_NOFILE]?.[0] ?? "",
    ...prompts,
    "--",
    name,
    path,
  ];
  return { ...launch, path: bash, argv: [...argv, ...args] };
}

function spawnOn(device: string, launch: Launch, opener: string | undefined): number {
  const { path, argv, env, cwd } = opener ? behind(opener, device, launch) : launch;
  const words = [cString(path), cStrings(argv), cEnvironment(env), cString(cwd)] as const;
  const actions = new Uint8Array(OPAQUE_BYTES), attributes = new Uint8Array(OPAQUE_BYTES);
  libc.posix_spawn_file_actions_init(actions);
  // A session leader that opens a terminal makes it its controlling one.
  const mode = C.O_RDWR | (opener ? C.O_NOCTTY : 0);
  libc.posix_spawn_file_actions_addopen(actions, 0, cString(device), mode, 0);
  libc.posix_spawn_file_actions_adddup2(actions, 0, 1);
  libc.posix_spawn_file_actions_adddup2(actions, 0, 2);
  libc.posix_spawn_file_actions_addchdir_np(actions, words[3]);
  libc.posix_spawnattr_init(attributes);
  const flags = C.POSIX_SPAWN_SETSID | C.POSIX_SPAWN_SETSIGDEF | C.POSIX_SPAWN_SETSIGMASK;
  libc.posix_spawnattr_setflags(attributes, flags);
  // Not sigfillset, which leaves out the two signals that glibc keeps for itself.
  libc.posix_spawnattr_setsigdefault(attributes, new Uint8Array(C.SIGSET_BYTES).fill(0xff));
  libc.posix_spawnattr_setsigmask(attributes, new Uint8Array(C.SIGSET_BYTES));
  const pid = new Int32Array(1);
  const failure = libc.posix_spawn(pid, words[0], actions, attributes, words[1], words[2]);
  libc.posix_spawn_file_actions_destroy(actions);
  libc.posix_spawnattr_destroy(attributes);
  if (failure !== 0) throw systemError(`cannot run ${launch.path} in ${cwd}`, failure);
  return pid[0];
}

/** The master side of a pty, and the process on the other. Nothing here blocks. */
export class Pty {
  constructor(readonly fd: number, readonly pid: number) {}

  static spawn(launch: Launch, size: Size, opener: string | undefined = C.terminalOpener): Pty {
    const fd = libc.posix_openpt(C.O_RDWR | C.O_NOCTTY);
    if (fd < 0) throw systemError("cannot open a pty");
    let slave = -1;
    try {
      makePrivate(fd);
      if (libc.grantpt(fd) < 0 || libc.unlockpt(fd) < 0) throw systemError("cannot unlock a pty");
      const device = Deno.UnsafePointerView.getCString(libc.ptsname(fd)!);
      slave = libc.open(cString(device), C.O_RDWR | C.O_NOCTTY | C.O_CLOEXEC);
      if (slave < 0) throw systemError("cannot open a pty");
      // IUTF8 makes Backspace erase a whole character. The input flags come first in a termios.
      const termios = new Uint32Array(OPAQUE_BYTES / 4);
      libc.tcgetattr(slave, termios);
      termios[0] |= C.IUTF8;
      libc.tcsetattr(slave, 0, termios);
      new Pty(fd, 0).resize(size);
      const spawn = (): number => spawnOn(device, launch, opener);
      return new Pty(
        fd,
        launch.inheritance ? bequeath(launch.inheritance, spawn, !opener) : spawn(),
      );
    } catch (error) {
      libc.close(fd);
      throw error;
    } finally {
      if (slave >= 0) libc.close(slave);
    }
  }

  /** The bytes read: 0 if there are none yet, -1 if there never will be. */
  read(buffer: Uint8Array): number {
    const count = libc.read(this.fd, buffer);
    return count > 0 ? count : count < 0 && wouldBlock() ? 0 : -1;
  }

  /** The bytes written: 0 if the program's input is full, -1 if nobody can read them. */
  write(bytes: Uint8Array): number {
    const count = libc.write(this.fd, bytes);
    return count >= 0 ? count : wouldBlock() ? 0 : -1;
  }

  resize({ cols, rows, cell: { width, height } = { width: 0, height: 0 } }: Size): void {
    ioctl(this.fd, C.TIOCSWINSZ, new Uint16Array([rows, cols, cols * width, rows * height]));
  }

  /** The path of its other side. */
  get device(): string {
    const path = libc.ptsname(this.fd);
    return path ? Deno.UnsafePointerView.getCString(path) : "";
  }

  /** The leader of the job that has the terminal. */
  get foreground(): number {
    const group = libc.tcgetpgrp(this.fd);
    return group > 1 ? group : this.pid;
  }

  /** The terminal itself gathers whole lines, as it does unless a line editor or the like runs. */
  get readsLines(): boolean {
    return (this.#localFlags & C.ICANON) !== 0;
  }

  /** The terminal echoes keys, or gathers them into lines, so no program is drawing them. */
  get handlesKeys(): boolean {
    return (this.#localFlags & (C.ICANON | C.ECHO)) !== 0;
  }

  /** A line is being read with the echo off, as a password is. */
  get readsSecret(): boolean {
    return (this.#localFlags & (C.ICANON | C.ECHO)) === C.ICANON;
  }

  /** A process waits in `read` on it. Linux refuses a second reader meanwhile; elsewhere this is never true. */
  get isBeingRead(): boolean {
    const fd = libc.open(cString(this.device), C.O_RDWR | C.O_NOCTTY | C.O_CLOEXEC | C.O_NONBLOCK);
    if (fd < 0) return false;
    const isRefused = libc.read(fd, new Uint8Array(1).subarray(0, 0)) < 0 && wouldBlock();
    libc.close(fd);
    return isRefused;
  }

  get #localFlags(): number {
    libc.tcgetattr(this.fd, settings);
    return settings[C.localFlagsWord];
  }

  /** Signals the process's group and the foreground job. */
  signal(signal: number): void {
    for (const group of new Set([this.foreground, this.pid])) libc.kill(-group, signal);
  }

  /** Collects the process if it has finished. If it has stopped it is continued, since no shell is there to. */
  reap(): Exit | undefined {
    const status = new Int32Array(1);
    if (libc.waitpid(this.pid, status, C.WNOHANG | C.WUNTRACED) !== this.pid) return undefined;
    const code = status[0] >> 8 & 0xff, signal = status[0] & 0x7f;
    if (signal !== STOPPED) return { code, signal };
    // These two would stop it again at once.
    if (code !== C.SIGTTIN && code !== C.SIGTTOU) libc.kill(-this.pid, C.SIGCONT);
  }

  /** Hangs up on whatever still has the terminal open. */
  close(): void {
    libc.close(this.fd);
  }
}
