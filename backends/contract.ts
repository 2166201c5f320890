/** What every backend does. Only the files that implement this read identities or build commands. */

import type { Reference } from "../state/backend_store.ts";
import type { BackendName } from "../state/preferences.ts";
import { MuxError } from "../system/errors.ts";
import type { Size } from "../term/screen/cell.ts";
import { printable } from "../term/screen/unicode.ts";
import { lastLine } from "../wire/child.ts";

/** How a script on the host went. */
export interface Outcome {
  status: number;
  stdout: string;
  stderr: string;
}

/** Runs POSIX scripts on one host. It rejects with the code `lost` when the connection fails. */
export interface Runner {
  /** `seconds` is for a script that may take longer than most. */
  run(script: string, seconds?: number): Promise<Outcome>;
}

/** A capability is false unless declared. */
export interface Capabilities {
  windowCount?: true;
  clientCount?: true;
  shellIntegration?: true;
}

/** One running session, as a listing shows it. */
export interface BackendSession {
  name: string;
  /** Survives a rename, and differs for a new session under an old name. Empty if it cannot be told. */
  identity: string;
  /** How the backend's own commands reach it. */
  handle: string;
  /** The ownership token that it carries. */
  owner?: string;
  windows?: number;
  clients?: number;
}

/** What a probe found. */
export interface Probe {
  version: string;
  /** The login shell there is one that mux can integrate with. */
  integrates: boolean;
}

export interface CreationRequest {
  name: string;
  token: string;
  integrate: boolean;
  /** Start where this session is working, if that can be found. */
  beside?: BackendSession;
}

/** One multiplexer. A failure of its own has the code `backend`. */
export interface Backend {
  readonly name: BackendName;
  readonly capabilities: Capabilities;
  probe(host: Runner): Promise<Probe>;
  list(host: Runner): Promise<BackendSession[]>;
  /** Whether the session of `reference` may be running, although the listing lacks it. */
  mayRunUnlisted(host: Runner, reference: Reference): Promise<boolean>;
  /** Whether an attach that was meant for `lost` can have come to show `other`. */
  couldStray(lost: Pick<BackendSession, "name" | "identity">, other: BackendSession): boolean;
  /** How many are attached to a session that has just been listed, if that can be told. */
  countClients(host: Runner, session: BackendSession): Promise<number | undefined>;
  /** The size at which one more client would not shrink `session`, if that can be told. `own` is that client's, once it is attached. */
  measure(host: Runner, session: BackendSession, own?: Size): Promise<Size | undefined>;
  /** Creates a detached session that carries the request's token. */
  create(host: Runner, request: CreationRequest): Promise<BackendSession>;
  /** A script that attaches its terminal to exactly `session`, and never creates one. */
  launch(session: BackendSession, probe: Probe): string;
  /** One command that checks identity and `token` on the host, then ends the session. */
  terminate(host: Runner, session: BackendSession, token: string): Promise<void>;
}

/** The status of a program that the host's watchdog killed. */
const KILLED = 137;

/** A failure of the backend, as opposed to one of the connection. */
export function backendError(message: string): MuxError {
  return new MuxError(printable(message).slice(0, 300), { code: "backend" });
}

/** A backend's program has hung, which another try may not. */
export class BackendTimeout extends MuxError {
  constructor(program: string) {
    super(`${program} does not answer`, { code: "backend" });
  }
}

/** `outcome`'s stdout, if `program` succeeded. */
export function stdoutOf(program: string, { status, stdout, stderr }: Outcome): string {
  if (status === 0) return stdout;
  if (status === KILLED) throw new BackendTimeout(program);
  throw backendError(`${program}: ${lastLine(stderr) ?? lastLine(stdout) ?? `status ${status}`}`);
}

/** Each line of a listing, matched. One that does not match spoils it: a guess could say `absent`. */
export function matchLines(program: string, listing: string, pattern: RegExp): RegExpExecArray[] {
  return listing.split("\n").filter((line) => line !== "").map((line) => {
    const match = pattern.exec(line);
    if (!match) throw backendError(`${program} printed something that is not a listing: ${line}`);
    return match;
  });
}
