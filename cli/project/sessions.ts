/** Which session each pane of a project file stands for. */

import { sessionNameFrom } from "../../state/host.ts";
import type { Leaf, PaneNode } from "../../state/layout/tree.ts";
import { type ProjectSession, projectSessions } from "../../state/projects.ts";
import { newId } from "../../system/ids.ts";
import { folderOf, nameOf, statOf } from "../../system/paths.ts";
import { sessionCalled } from "../../wall/panes/binding.ts";
import type { Listing, SessionInfo } from "../../wire/protocol.ts";

/** One session of a project, as its host has it or is to have it. */
export interface Planned {
  /** As the file has it. */
  wanted: PaneNode;
  name: string;
  uid: string;
  exists: boolean;
  /** It was running before this project's `up` first came to it. */
  isAdopted: boolean;
}

/** What the projects of this machine have on record. */
export class ProjectRecords {
  readonly own: ProjectSession[];
  readonly #others: ProjectSession[];

  constructor(stateFolder: string, readonly path: string) {
    const { [path]: own = [], ...others } = projectSessions(stateFolder);
    this.own = own;
    // A project that has been moved or deleted lays no claim to anything.
    this.#others = Object.entries(others).filter(([other]) => statOf(other))
      .flatMap(([, sessions = []]) => sessions).filter(({ isAdopted }) => !isAdopted);
  }

  isAnothers(uid: string | undefined): boolean {
    return uid !== undefined && this.#others.some((one) => one.uid === uid);
  }

  recordOf({ host, session }: Leaf): ProjectSession | undefined {
    return this.own.find((one) => one.host === host && one.name === session);
  }

  /** The session for `wanted`, on the daemon `instance` that has given `listing`. */
  plan(wanted: PaneNode, listing: Listing, instance: string): Planned {
    const { sessions, saved } = listing, record = this.recordOf(wanted);
    const has = (records: ProjectSession[], session: SessionInfo): boolean =>
      records.some((one) => sessionOf(one, listing, instance) === session);
    const running = (record && sessionOf(record, listing, instance)) ??
      [sessionCalled(wanted.session, listing)].map((one) =>
        sessions.find(({ uid }) => uid === one?.uid)
      )
        .find((one) => one && !has(this.#others, one));
    if (running) {
      const isAdopted = !has(this.own.filter(({ isAdopted }) => !isAdopted), running);
      return { wanted, name: running.name, uid: running.uid, exists: true, isAdopted };
    }
    const past = saved.find(({ uid }) => uid === record?.uid) ??
      saved.find(({ name, uid }) => name === wanted.session && !this.isAnothers(uid));
    const taken = new Set([...sessions, ...saved].map(({ name }) => name));
    const own = sessionNameFrom(`${wanted.session.slice(0, 30)}-${nameOf(folderOf(this.path))}`);
    let name = past?.name ?? (taken.has(wanted.session) ? own : wanted.session);
    for (let number = 2; !past && taken.has(name); number++) name = `${own}-${number}`;
    return {
      wanted,
      name,
      uid: past?.uid ?? record?.uid ?? newId(),
      exists: false,
      isAdopted: false,
    };
  }
}

/** The running session that `record` stands for. */
export function sessionOf(
  record: ProjectSession,
  { sessions }: Listing,
  instance: string,
): SessionInfo | undefined {
  return sessions.find(({ uid, id }) =>
    record.uid ? uid === record.uid : record.instance === instance && id === record.id
  );
}
