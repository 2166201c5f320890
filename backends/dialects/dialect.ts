/**
 * The implementation shared by backends that know sessions only by name. A name can change hands,
 * so every action on one runs behind a check, on the host, that it is still the same session.
 */

import type { Reference } from "../../state/backend_store.ts";
import type { BackendName } from "../../state/preferences.ts";
import { delay } from "../../system/clock.ts";
import {
  type Backend,
  backendError,
  type BackendSession,
  type Capabilities,
  type Runner,
  stdoutOf,
} from "../contract.ts";
import { folderNote, prepareShell } from "../integration.ts";
import { countConnections, largestSize } from "./clients.ts";
import { probe } from "./probe.ts";

/** How long a new session is given to appear in the listing. */
const CREATION_CHECKS = 50;
const CREATION_CHECK_MS = 100;
/** herdr gives its server 15 s to stop. */
const KILL_SECONDS = 22;

/** How a backend's sessions are told apart and marked. Each function gives a shell command. */
export interface SessionMarking {
  /** Succeeds if the session's name still leads to it. */
  isSame(session: BackendSession): string;
  carries(session: BackendSession, token: string): string;
  mark(session: BackendSession, token: string): string;
  /** After the session has ended. */
  unmark(session: BackendSession): string;
}

/** All that differs between these backends. */
export interface Dialect {
  name: BackendName;
  capabilities: Capabilities;
  versionWord: string;
  oldest: string;
  /** The names that its commands take literally. */
  safeName: RegExp;
  list(host: Runner): Promise<BackendSession[]>;
  ownership: SessionMarking;
  /** Starts a detached session. It fails if the name is taken, even by one that has exited. */
  create(name: string, token: string): string;
  attach(session: BackendSession): string;
  kill(session: BackendSession): string;
  /** Prints the rows and columns of the terminals whose sizes the session may have. */
  sizes(session: BackendSession): string;
  /** The socket that its clients are connected to, for a listing that does not count them. */
  clientSocket?(session: BackendSession): string;
  /** Succeeds if the session of `reference`, which is not listed, may be running. */
  runsUnlisted?(reference: Reference): string | undefined;
}

/** A command that waits until the command `condition` succeeds, for about four seconds at most. */
export function awaitOnHost(condition: string): string {
  return `tries=80; until ${condition} || [ $((tries -= 1)) = 0 ]; do sleep .05; done`;
}

/** The backend that speaks `dialect`. */
export function fromDialect(dialect: Dialect): Backend {
  const { name: program, capabilities, ownership, list } = dialect;
  const checked = (name: string): string => {
    if (dialect.safeName.test(name)) return name;
    throw backendError(`${program} cannot safely be given the session name ${name}`);
  };
  return {
    name: program,
    capabilities,
    probe: (host) => probe(host, program, dialect.versionWord, dialect.oldest),
    list,

    async mayRunUnlisted(host, reference) {
      const script = dialect.runsUnlisted?.(reference);
      return script !== undefined && (await host.run(script)).status === 0;
    },

    couldStray: (lost, other) => other.name.startsWith(lost.name),

    countClients: async (host, session) =>
      dialect.clientSocket
        ? await countConnections(host, dialect.clientSocket(session))
        : session.clients,

    measure: async (host, session) => largestSize((await host.run(dialect.sizes(session))).stdout),

    async create(host, request) {
      const name = checked(request.name), { token } = request;
      stdoutOf(program, await host.run(prepareShell(request) + dialect.create(name, token)));
      for (let left = CREATION_CHECKS; left > 0; left--, await delay(CREATION_CHECK_MS)) {
        const session = (await list(host)).find((s) => s.name === name && s.identity !== "");
        if (!session) continue;
        stdoutOf(program, await host.run(ownership.mark(session, token)));
        return { ...session, owner: token };
      }
      throw backendError(`the new ${program} session did not appear`);
    },

    launch(session): string {
      checked(session.name);
      return `${ownership.isSame(session)} && { ${dialect.attach(session)}; }`;
    },

    async terminate(host, session, token) {
      checked(session.name);
      const script = `${ownership.isSame(session)} && ${ownership.carries(session, token)} || {
          echo "the session is no longer the one that mux created" >&2; exit 1
        }
        ${dialect.kill(session)} || exit
        ${ownership.unmark(session)}; rm -f ${folderNote(token)}`;
      stdoutOf(program, await host.run(script, KILL_SECONDS));
    },
  };
}
