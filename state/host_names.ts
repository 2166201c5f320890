/** The short names of daemons on this machine, which are shown and can be typed. */

import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { absolute, nameOf } from "../system/paths.ts";
import { localSocket } from "./folders.ts";
import { type Host, isAway, parseHost, socketHost } from "./host.ts";

/** The name of the default daemon. */
export const LOCAL = "local";

function socketOf(line: string): string | undefined {
  const path = /^--sock[ \t]+(.+)$/.exec(line)?.[1];
  return path && absolute(path);
}

/** Names, given the `lines` of the hosts file. A line of that file always means itself. */
export class HostNames {
  /** The socket of each line that has one. */
  readonly #sockets = new Map<string, string>();

  constructor(readonly lines: readonly string[], readonly defaultSocket: string = localSocket()) {
    for (const line of lines) {
      const socket = socketOf(line);
      if (socket) this.#sockets.set(line, socket);
    }
  }

  /** The default daemon's line, as the file spells it if it has it. */
  get local(): string {
    return this.#sockets.entries().find(([, path]) => path === this.defaultSocket)?.[0] ??
      `--sock ${this.defaultSocket}`;
  }

  /** Whether `local` means the default daemon. */
  get hasLocal(): boolean {
    return !this.lines.includes(LOCAL);
  }

  /** Whether the file names no daemon on this machine but the default one. */
  get hasOneDaemon(): boolean {
    return this.#sockets.values().every((path) => path === this.defaultSocket);
  }

  /** The line that `name` stands for, which is `name` itself unless it is a short one. */
  resolve(name: string): string {
    if (this.lines.includes(name)) return name;
    if (name === LOCAL) return this.local;
    const called = [...this.#sockets].filter(([, path]) => nameOf(path) === name);
    return called.length === 1 ? called[0][0] : name;
  }

  /** A host as someone has typed it. A relative socket means the same from any folder afterwards. */
  parse(text: string): Host {
    const typed = text.trim(), host = parseHost(this.resolve(typed));
    if (host.kind === "away") {
      throw new MuxError("an id is no way to reach a host", { status: BAD_INPUT });
    }
    return host.kind === "sock" && host.line === typed ? socketHost(host.path) : host;
  }

  /** `local` for the default daemon, and the line of any other host. */
  proper(line: string): string {
    return this.hasLocal && socketOf(line) === this.defaultSocket ? LOCAL : line;
  }

  /** The shortest name that leads back to the host of `line`. */
  label(line: string): string {
    if (line === "--via") return "via";
    if (isAway(line)) return line.replace(/^[^:]*:~?/, "");
    const socket = this.#sockets.get(line) ?? socketOf(line);
    if (!socket) return line;
    if (socket === this.defaultSocket && this.hasLocal) return LOCAL;
    const name = nameOf(socket), meaning = this.resolve(name);
    // A socket that is about to be recorded has its name already.
    const isFree = meaning === name && !this.lines.includes(name) && !this.#sockets.has(line);
    return meaning === line || isFree ? name : line;
  }
}
