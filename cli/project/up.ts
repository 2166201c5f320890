/** `mux up`. */

import { stateFolder } from "../../state/folders.ts";
import { type Host, isSessionName, parseHost } from "../../state/host.ts";
import type { HostNames } from "../../state/host_names.ts";
import { applyEdits, type Binding, type Edit } from "../../state/layout/edits.ts";
import { flatten, type Rect } from "../../state/layout/geometry.ts";
import { allLeaves, type Layout, type TabLayout } from "../../state/layout/layout.ts";
import { type Leaf, leafName, mapPanes, type PaneNode } from "../../state/layout/tree.ts";
import { changeProjectSessions, type ProjectSession } from "../../state/projects.ts";
import { codeOf, FAILED, messageOf } from "../../system/errors.ts";
import { folderOf } from "../../system/paths.ts";
import { DEFAULT_SIZE, type Size } from "../../term/screen/cell.ts";
import { openWall } from "../../tui/open_wall.ts";
import { terminalSize } from "../../tui/tty.ts";
import { findOpenViewer } from "../../wall/app/control/client.ts";
import { finishSaving, openStore, UNSEEN_SIZE } from "../../wall/app/scripts.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { findOwnSession } from "../../wall/hosts/own_session.ts";
import {
  addProject,
  missingPanes,
  type Project,
  readProject,
  tabsFor,
} from "../../wall/model/project.ts";
import { Wall } from "../../wall/model/wall.ts";
import { creationOf } from "../../wall/panes/session_pane.ts";
import { shareOut } from "../../wall/viewer/arrangement.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import type { DialOptions } from "../../wire/dial.ts";
import type { Creation, Listing, SessionInfo } from "../../wire/protocol.ts";
import { printResult, reportFailure } from "../report.ts";
import { hasTerminal } from "../terminal.ts";
import { getConsent } from "./consent.ts";
import { dialAmongOthers } from "./logins.ts";
import { type Planned, ProjectRecords } from "./sessions.ts";
import { workspaceForProject } from "./workspace.ts";

/** One host of a project, and what is to be done there. */
interface HostPlan {
  host: Host;
  wanted: PaneNode[];
  connection?: Connection;
  running?: SessionInfo[];
  sessions: Planned[];
  failure?: unknown;
}

/** What came of one pane's session. */
interface Outcome {
  host: string;
  session: string;
  result: "created" | "exists" | "would create" | "failed";
  /** The command that it is started with. */
  run?: string;
  error?: string;
}

const NO_SESSIONS: Listing = { revision: 0, sessions: [], saved: [], ended: [] };

/** Asks each host of `project` what it has. Each session comes once, however many tabs have it. */
function planHosts(
  project: Project,
  records: ProjectRecords,
  options: Pick<DialOptions, "start" | "sharesLogin">,
): Promise<HostPlan[]> {
  const twins = Map.groupBy(
    allLeaves(project.layout).filter(({ session }) => isSessionName(session)),
    leafName,
  );
  const leaves = [...twins.values()].map((panes) =>
    panes.find(({ cwd, run }) => cwd ?? run) ?? panes[0]
  );
  return Promise.all([...Map.groupBy(leaves, ({ host }) => host)].map(async ([line, wanted]) => {
    const host = parseHost(line);
    const plan = (listing: Listing, instance: string): Planned[] =>
      wanted.map((one) => records.plan(one, listing, instance));
    try {
      const connection = await dialAmongOthers(host, options);
      const listing = await connection.list(), sessions = plan(listing, connection.hello.instance);
      return { host, wanted, connection, running: listing.sessions, sessions };
    } catch (failure) {
      if (!options.start && codeOf(failure) === "no daemon") {
        return { host, wanted, sessions: plan(NO_SESSIONS, "") };
      }
      return { host, wanted, sessions: [], failure };
    }
  }));
}

/** The tabs of `project`, with the sessions that their panes stand for. */
function boundTabs(
  { layout }: Project,
  plans: readonly Planned[],
  records: ProjectRecords,
): TabLayout[] {
  const byName = new Map(plans.map((one) => [leafName(one.wanted), one]));
  const bind = (pane: PaneNode): PaneNode => {
    const { name = pane.session, uid = records.recordOf(pane)?.uid } = byName.get(leafName(pane)) ??
      {};
    return { ...pane, session: name, uid };
  };
  return layout.tabs.map((tab) => ({ ...tab, tree: mapPanes(tab.tree, bind)! }));
}

/** The wall's panes that are waiting for a session of a name that the project is about to use. */
function successions(
  layout: Layout,
  { host, sessions, running }: HostPlan,
  records: ProjectRecords,
): Binding[] {
  const isWaiting = ({ uid }: Leaf): boolean =>
    !running?.some((one) => one.uid === uid) && !records.isAnothers(uid);
  const waiting = allLeaves(layout).filter((pane) => pane.host === host.line && isWaiting(pane));
  return sessions.flatMap(({ name: session, uid }) =>
    waiting.filter((pane) => pane.session === session && pane.uid !== uid).map((from) => ({
      from,
      to: { session, uid },
    }))
  );
}

function create(
  connection: Connection,
  project: Project,
  { wanted, name, uid }: Planned,
  size: Size,
): Promise<unknown> {
  const cwd = wanted.cwd ?? (connection.isLocal ? folderOf(project.path) : undefined);
  const creation: Creation = { ...creationOf(wanted), cwd, size, restore: "history" };
  const attachment = new Attachment(connection, { name, uid, create: creation, output: "none" });
  return attachment.ready.then(() => attachment.detach());
}

/** Creates the sessions that a host lacks, or with `isDry` only says so. */
function bringHost(
  { host, wanted, connection, sessions, failure }: HostPlan,
  project: Project,
  area: Rect,
  isDry: boolean,
): Promise<Outcome[]> {
  const outcome = (
    session: string,
    result: Outcome["result"],
    more: Partial<Outcome> = {},
  ): Outcome => ({ host: host.line, session, result, ...more });
  if (failure) {
    return Promise.resolve(
      wanted.map(({ session, run }) =>
        outcome(session, "failed", { run, error: messageOf(failure) })
      ),
    );
  }
  const tiles = project.layout.tabs.flatMap(({ tree }) => flatten(tree, area));
  return Promise.all(sessions.map(async (one) => {
    const { name, exists, wanted: { key, run } } = one,
      tile = tiles.find((tile) => tile.key === key);
    if (exists || isDry) {
      return outcome(name, exists ? "exists" : "would create", { run: isDry ? run : undefined });
    }
    return await create(
      connection!,
      project,
      one,
      tile ? { cols: tile.cols, rows: tile.rows - 1 } : DEFAULT_SIZE,
    ).then(
      () => outcome(name, "created"),
      (error) =>
        codeOf(error) === "exists"
          ? outcome(name, "exists")
          : outcome(name, "failed", { error: messageOf(error) }),
    );
  }));
}

/** Notes the sessions before they are created, since the run may yet be interrupted. */
function record({ path }: Project, plans: readonly Planned[]): Promise<void> {
  const fresh = plans.map(({ wanted: { host, session: name }, uid, isAdopted }) => ({
    host,
    name,
    uid,
    isAdopted,
  }));
  const isKept = (old: ProjectSession): boolean =>
    !fresh.some(({ host, name }) => host === old.host && name === old.name);
  return changeProjectSessions(stateFolder(), path, (old) => [...old.filter(isKept), ...fresh]);
}

/** What a dry run says of the file's commands and forwards. */
function describeSteps(project: Project, sessions: readonly Outcome[], names: HostNames): string[] {
  const forwards = project.layout.tabs.flatMap(({ forwards }) => forwards);
  return [
    ...sessions.filter(({ run }) => run !== undefined).map(({ host, session, result, run }) =>
      `${
        result === "exists" ? "is running, so would not" : "would"
      } run in ${host}#${session}: ${run}`
    ),
    ...forwards.map(({ host, port, localPort }) =>
      `would forward localhost:${localPort} to port ${port} of ${names.proper(host)}`
    ),
  ];
}

/** Puts a project's tabs on the wall, creates their missing sessions, and shows them if it can. */
export async function up(
  file: string,
  { dryRun = false, yes = false, json, workspace }: {
    dryRun?: boolean;
    yes?: boolean;
    json?: boolean;
    workspace?: string;
  },
): Promise<number> {
  const folder = stateFolder(), main = openStore(folder), { names } = main;
  const project = readProject(file, names), records = new ProjectRecords(folder, project.path);
  const wall = new Wall(main, { settings: readSettings(COMMANDS), script: { prompting: "never" } });
  wall.onlyReads = true;
  const store = await workspaceForProject(wall, project, records, workspace);
  const own = await findOwnSession(), viewer = await findOpenViewer(folder, own);
  const opensWall = hasTerminal() && !dryRun && !json && !(own?.isInside && viewer);
  const area = {
    x: 0,
    y: 0,
    ...opensWall ? shareOut(terminalSize(), "bottom").area : viewer?.size ?? UNSEEN_SIZE,
  };
  // A wall that has no room is refused before anything is asked or dialled.
  addProject(store.layout, boundTabs(project, [], records), area);
  if (!dryRun) await getConsent(project, names, yes);

  const hosts = await planHosts(project, records, { start: !dryRun, sharesLogin: opensWall });
  const plans = hosts.flatMap(({ sessions }) => sessions),
    tabs = boundTabs(project, plans, records);
  store.refresh();
  const binding: Edit = {
    do: "bind",
    bindings: hosts.flatMap((host) => successions(store.layout, host, records)),
  };
  const before = applyEdits(store.layout, [binding]);
  if (!dryRun) {
    await record(project, plans);
    store.change([binding], { isSilent: true });
    store.change(addProject(before, tabs, area));
  }
  await wall.close();
  await finishSaving(store);

  const sessions = (await Promise.all(hosts.map((host) => bringHost(host, project, area, dryRun))))
    .flat()
    .map((outcome) => ({ ...outcome, host: names.proper(outcome.host) }));
  const added = tabs.flatMap((tab) =>
    missingPanes(before, tab).map(({ host, session }) => ({
      tab: tab.name,
      host: names.proper(host),
      session,
    }))
  );
  const failures = sessions.flatMap(({ host, session, error }) =>
    error === undefined ? [] : `${host}#${session}: ${error}`
  );
  const done = [
    ...added.map(({ tab, host, session }) =>
      `${dryRun ? "would add" : "added"} ${host}#${session} to tab ${tab}`
    ),
    ...sessions.flatMap(({ host, session, result }) =>
      result === "exists" || result === "failed" ? [] : `${result} ${host}#${session}`
    ),
    ...dryRun ? describeSteps(project, sessions, names) : [],
  ];
  if (!opensWall) {
    printResult(
      json,
      { added, sessions },
      done.length + failures.length > 0 ? done : ["nothing to do"],
    );
  }
  for (const failure of failures) reportFailure(failure);

  const status = failures.length > 0 ? FAILED : 0, [first] = tabsFor(store.layout, tabs[0].name);
  const connections = new Map(
    hosts.flatMap(({ host, connection }) => connection ? [[host, connection] as const] : []),
  );
  if (opensWall) {
    return await openWall({
      workspace: store.file.home ? store.key : `${names.local}:${store.name}`,
      tab: first && `@${first.id}`,
      connections,
      notice: failures.join("; "),
    }) || status;
  }
  if (own?.isInside && first && hasTerminal() && !dryRun) {
    await viewer?.run({ name: "tab", args: { tab: `@${first.id}` } }).catch(() => {});
  }
  await Promise.all(
    connections.values().map((connection) =>
      connection.peer.flushed().then(() => connection.close())
    ),
  );
  return status;
}
