/** `mux down`. */

import { stateFolder } from "../../state/folders.ts";
import { parseHost } from "../../state/host.ts";
import { applyEdits, type Edit } from "../../state/layout/edits.ts";
import { allLeaves, type Layout } from "../../state/layout/layout.ts";
import { contains, type Leaf, mapPanes, type PaneNode } from "../../state/layout/tree.ts";
import { Workspaces } from "../../state/layout/workspaces.ts";
import { changeProjectSessions, type ProjectSession } from "../../state/projects.ts";
import { codeOf, FAILED, messageOf, MuxError } from "../../system/errors.ts";
import { finishSaving, openStore } from "../../wall/app/scripts.ts";
import { type Project, readProject, removeProject } from "../../wall/model/project.ts";
import type { Connection } from "../../wire/connection.ts";
import type { SessionInfo } from "../../wire/protocol.ts";
import { endAndWait } from "../automation/end.ts";
import { printResult, reportFailure } from "../report.ts";
import { dialAmongOthers } from "./logins.ts";
import { ProjectRecords, sessionOf } from "./sessions.ts";
import { workspaceWith } from "./workspace.ts";

/** A session that this project created, and that still runs. */
interface Doomed {
  connection: Connection;
  record: ProjectSession;
  session: SessionInfo;
}

async function findOn(line: string, records: ProjectSession[]): Promise<Doomed[]> {
  const connection = await dialAmongOthers(parseHost(line), {}).catch((error) => {
    if (codeOf(error) !== "no daemon") throw error;
  });
  if (!connection) return [];
  const listing = await connection.list();
  const found = records.flatMap((record) => {
    const session = sessionOf(record, listing, connection.hello.instance);
    return session ? { connection, record, session } : [];
  });
  return [...new Map(found.map((one) => [one.session, one])).values()];
}

/** The edits that take the project off `layout`, and its `doomed` sessions out of every tab. */
function removals(
  layout: Layout,
  project: Project,
  records: ProjectRecords,
  doomed: readonly Doomed[],
): Edit[] {
  const bind = (pane: PaneNode): PaneNode => ({ ...pane, uid: records.recordOf(pane)?.uid });
  const tabs = project.layout.tabs.map((tab) => ({ ...tab, tree: mapPanes(tab.tree, bind)! }));
  const isDoomed = ({ host, session: name, uid }: Leaf): boolean =>
    doomed.some(({ record, session }) =>
      record.host === host && (uid ? uid === session.uid : name === session.name)
    );
  return [
    ...removeProject(layout, tabs, ({ uid }) => records.isAnothers(uid)),
    ...allLeaves(layout).filter(isDoomed).map(({ key }): Edit => ({ do: "remove", key })),
  ];
}

/** Removes a project's panes, and ends the sessions that its `up` created. */
export async function down(
  file: string,
  { force, json }: { force?: boolean; json?: boolean },
): Promise<number> {
  const folder = stateFolder(),
    workspaces = new Workspaces(openStore(folder)),
    { names } = workspaces.main;
  const project = readProject(file, names), records = new ProjectRecords(folder, project.path);
  const store = workspaceWith(workspaces, project, records) ?? workspaces.main;
  const failures: string[] = [], spared = new Set<ProjectSession>();
  const fail = (what: string, sessions: ProjectSession[], error: unknown): never[] => {
    failures.push(`${what}: ${messageOf(error)}`);
    for (const session of sessions) spared.add(session);
    return [];
  };
  const created = Map.groupBy(
    records.own.filter(({ isAdopted }) => !isAdopted),
    ({ host }) => host,
  );
  const doomed = (await Promise.all(
    [...created].map(([line, own]) =>
      findOn(line, own).catch((error) => fail(names.proper(line), own, error))
    ),
  )).flat();
  const labelOf = ({ record, session }: Doomed): string =>
    `${names.proper(record.host)}#${session.name}`;
  const edits = removals(store.layout, project, records, doomed),
    kept = applyEdits(store.layout, edits);
  const removed =
    allLeaves(store.layout).filter(({ key }) => !kept.tabs.some(({ tree }) => contains(tree, key)))
      .length;
  const plan = `remove ${removed} pane(s) and end ${
    doomed.length > 0 ? doomed.map(labelOf).join(", ") : "no session"
  }`;
  if (!force && removed + doomed.length > 0) {
    if (!Deno.stdin.isTerminal()) {
      throw new MuxError(`this would ${plan}`, { hint: "add --force to go ahead" });
    }
    if (!confirm(`This will ${plan}. Go ahead?`)) return FAILED;
  }
  store.change(edits);
  await finishSaving(store);

  // Its own shell may be among them, and must not take it down half-way.
  for (const signal of ["SIGHUP", "SIGTERM"] as const) Deno.addSignalListener(signal, () => {});
  const ended = (await Promise.all(
    doomed.map((one) =>
      endAndWait(one.connection, one.session, true).then(
        () => labelOf(one),
        (error) => fail(labelOf(one), [one.record], error),
      )
    ),
  )).flat();
  const over = new Set(
    records.own.filter((one) => !spared.has(one)).map((one) => JSON.stringify(one)),
  );
  if (over.size > 0) {
    await changeProjectSessions(
      folder,
      project.path,
      (now) => now.filter((one) => !over.has(JSON.stringify(one))),
    );
  }
  printResult(json, { removed, ended }, [
    `removed ${removed} pane(s)`,
    ...ended.map((label) => `ended ${label}`),
  ]);
  for (const failure of failures) reportFailure(failure);
  return failures.length > 0 ? FAILED : 0;
}
