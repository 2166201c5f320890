/** What running a command on an ssh host means, for OpenSSH and the built-in client alike. */

import type { ByteStream } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";
import type { Prompting } from "../question.ts";
import { lastLine } from "../child.ts";

export interface SshOptions {
  prompting: Prompting;
  /** Cancels the login; a stream that has been returned is ended by closing it. */
  signal?: AbortSignal;
  /** Others may use this login for as long as it lasts. Without it, one that is on offer is used. */
  sharesLogin?: boolean;
  /** Run no `LocalCommand` and forward no agent, whatever the config says. */
  bare?: boolean;
  /** Give the command this machine's agent. */
  forwardAgent?: boolean;
  /** Hears what a login that is waiting has said. */
  onBanner?(gist: string): void;
}

/** Where a destination leads, once the user's ssh config has been applied. */
export interface Endpoint {
  /** `name:port`. */
  address: string;
  user: string;
}

/** A command's input and output. */
export interface SshStream extends ByteStream {
  /** OpenSSH's control socket, if the login is shared through one. */
  readonly controlPath?: string;
}

/** What both clients do. */
export interface SshClient {
  /**
   * Runs `command` in the login shell, with no pty. A failed login either rejects, or ends the
   * stream with a `failure`: one of {@link LOGIN_FAILURES} where one fits. A command that exits
   * non-zero fails with {@link commandFailure}.
   */
  exec(destination: string, command: string, options: SshOptions): Promise<SshStream>;
  /** Resolves a destination without connecting. */
  resolve(destination: string): Promise<Endpoint>;
}

/** The status that a shell gives for a command it cannot find. */
export const NOT_FOUND = 127;
/** What the remote command says when it finds no mux to run. */
export const NO_MUX = "no mux there";

function failure(message: string, code: string, hint?: string): () => MuxError {
  return () => new MuxError(message, { code, hint });
}

/** The usual reasons for an unreachable host. The code `refused` slows redialling right down. */
export const LOGIN_FAILURES = {
  refused: failure("connection refused", "lost", "check that sshd runs there, and its port"),
  unknownName: failure("name not found", "lost", "check the spelling, and ~/.ssh/config"),
  timedOut: failure("timed out", "lost"),
  rejected: failure(
    "key rejected",
    "refused",
    "check that plain ssh logs in; if the key has a passphrase, open the host to be asked",
  ),
  needsAnswer: failure(
    "needs a password or a confirmation",
    "refused",
    "open the host to be asked",
  ),
  keyChanged: failure("host key changed", "refused", "if you expected that, use `ssh-keygen -R`"),
  keyUnknown: failure("host key not accepted", "refused", "open the host to check its fingerprint"),
} as const;

/** The failure of a command that did run. */
export function commandFailure(stderr: string, status: number): MuxError | undefined {
  if (status === 0) return undefined;
  const message = lastLine(stderr)?.slice(0, 300) ?? `exit status ${status}`;
  return new MuxError(message, { code: status === NOT_FOUND ? "not found" : "lost" });
}

/** `script` as a command that any login shell, fish and csh too, hands to `sh` unchanged. */
export function throughSh(script: string): string {
  if (/['\\!\n]/.test(script)) throw new Error("login shells disagree on ' \\ ! and newlines");
  return `exec sh -c '${script}'`;
}
