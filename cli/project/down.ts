/** `mux down`. */

import { stateFolder } from "../../state/folders.ts";
import { parseHost } from "../../state/host.ts";
import { allLeaves, inOrder, removeEverywhere } from "../../state/layout/layout.ts";
import { keyOf } from "../../state/layout/tree.ts";
import { changeCreated, createdBy, type CreatedSession } from "../../state/projects.ts";
import { codeOf, FAILED, messageOf, MuxError } from "../../system/errors.ts";
import { readProject, removeProject } from "../../wall/model/project.ts";
import { finishSaving, openStore } from "../../wall/app/scripts.ts";
import type { Connection } from "../../wire/connection.ts";
import { endAndWait } from "../automation/end.ts";
import { printResult, reportFailure } from "../report.ts";
import { dialAmongOthers } from "./logins.ts";

/** A session that this project created, and that still runs. */
interface Doomed {
  connection: Connection;
  created: CreatedSession;
  name: string;
}

async function findOn(line: string, created: CreatedSession[]): Promise<Doomed[]> {
  const connection = await dialAmongOthers(parseHost(line), {}).catch((error) => {
    if (codeOf(error) !== "no daemon") throw error;
  });
  if (!connection) return [];
  const { sessions } = await connection.list();
  return created.flatMap((one) => {
    const session = one.instance === connection.hello.instance &&
      sessions.find(({ id }) => id === one.id);
    return session ? { connection, created: one, name: session.name } : [];
  });
}

/** Removes a project's panes, and ends the sessions that its `up` created. */
export async function down(
  file = "mux.layout",
  { force, json }: { force?: boolean; json?: boolean },
): Promise<number> {
  const folder = stateFolder(),
    store = openStore(folder),
    { names } = store,
    project = readProject(file, names);
  const created = createdBy(folder, project.path),
    failures: string[] = [],
    spared = new Set<CreatedSession>();
  const fail = (what: string, sessions: CreatedSession[], error: unknown): never[] => {
    failures.push(`${what}: ${messageOf(error)}`);
    for (const session of sessions) spared.add(session);
    return [];
  };
  const doomed = (await Promise.all(
    [...Map.groupBy(created, ({ host }) => host)].map(([line, own]) =>
      findOn(line, own).catch((error) => fail(names.proper(line), own, error))
    ),
  )).flat();
  const labelOf = ({ created, name }: Doomed): string => `${names.proper(created.host)}#${name}`;
  // A session that has been renamed is on the wall under its new name.
  const edit = inOrder(
    removeProject(project),
    ...doomed.map(({ created: { host }, name }) =>
      removeEverywhere(keyOf({ host, session: name }))
    ),
  );
  const removed = allLeaves(store.layout).length - allLeaves(edit(store.layout)).length;
  const plan = `remove ${removed} pane(s) and end ${
    doomed.length > 0 ? doomed.map(labelOf).join(", ") : "no session"
  }`;
  if (!force && removed + doomed.length > 0) {
    if (!Deno.stdin.isTerminal()) {
      throw new MuxError(`this would ${plan}`, { hint: "add --force to go ahead" });
    }
    if (!confirm(`This will ${plan}. Go ahead?`)) return FAILED;
  }
  store.change(edit);
  await finishSaving(store);
  // Its own shell may be among them, and must not take it down half-way.
  for (const signal of ["SIGHUP", "SIGTERM"] as const) Deno.addSignalListener(signal, () => {});
  const ended = (await Promise.all(
    doomed.map((one) =>
      endAndWait(one.connection, one.name, true).then(
        () => labelOf(one),
        (error) => fail(labelOf(one), [one.created], error),
      )
    ),
  )).flat();
  const isOver = (one: CreatedSession): boolean =>
    created.some((old) => !spared.has(old) && old.instance === one.instance && old.id === one.id);
  if (created.length > 0) {
    await changeCreated(folder, project.path, (now) => now.filter((one) => !isOver(one)));
  }
  printResult(json, { removed, ended }, [
    `removed ${removed} pane(s)`,
    ...ended.map((label) => `ended ${label}`),
  ]);
  for (const failure of failures) reportFailure(failure);
  return failures.length > 0 ? FAILED : 0;
}
