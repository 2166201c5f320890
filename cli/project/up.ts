/** `mux up`. */

import { stateFolder } from "../../state/folders.ts";
import { type Host, isSessionName, parseHost } from "../../state/host.ts";
import { flatten, type Rect } from "../../state/layout/geometry.ts";
import { allLeaves, checkLimits, editTree, inOrder, tabNamed } from "../../state/layout/layout.ts";
import {
  keyOf,
  type Leaf,
  type PaneNode,
  replacePane,
  type Tree,
} from "../../state/layout/tree.ts";
import { changeCreated, createdBy } from "../../state/projects.ts";
import { codeOf, FAILED, messageOf } from "../../system/errors.ts";
import { folderOf } from "../../system/paths.ts";
import { DEFAULT_SIZE, type Size } from "../../term/screen/cell.ts";
import { openWall } from "../../tui/open_wall.ts";
import { terminalSize } from "../../tui/tty.ts";
import { shareOut } from "../../wall/viewer/arrangement.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { findOpenViewer } from "../../wall/app/control/client.ts";
import { findOwnSession } from "../../wall/hosts/own_session.ts";
import { creationOf } from "../../wall/panes/session_pane.ts";
import { overflowOf } from "../../wall/model/placement.ts";
import { addProject, missingPanes, type Project, readProject } from "../../wall/model/project.ts";
import { finishSaving, openStore, UNSEEN_SIZE } from "../../wall/app/scripts.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import type { SessionInfo } from "../../wire/protocol.ts";
import { printResult, reportFailure } from "../report.ts";
import { hasTerminal } from "../terminal.ts";
import { dialAmongOthers } from "./logins.ts";

/** What came of one pane's session. */
interface Outcome {
  host: string;
  session: string;
  result: "created" | "exists" | "would create" | "failed";
  error?: string;
}

/** The hosts and sessions of one run. */
class Bringing {
  readonly connections = new Map<Host, Connection>();
  /** The present names of the project's sessions that have been renamed, by their keys in it. */
  readonly renamed = new Map<string, Leaf>();

  constructor(
    readonly project: Project,
    readonly area: Rect,
    readonly isDry: boolean,
    readonly sharesLogin: boolean,
  ) {}

  /** Each session once, however many tabs have it. */
  async run(): Promise<Outcome[]> {
    const sizes = new Map(
      this.project.layout.tabs.flatMap(({ tree }) => flatten(tree, this.area))
        .map(({ key, cols, rows }) => [key, { cols, rows: rows - 1 }]),
    );
    const sessions = Map.groupBy(
      allLeaves(this.project.layout).filter(({ session }) => isSessionName(session)),
      keyOf,
    );
    const leaves = [...sessions.values()].map((twins) =>
      twins.find(({ cwd, run }) => cwd ?? run) ?? twins[0]
    );
    const byHost = [...Map.groupBy(leaves, ({ host }) => host)];
    return (await Promise.all(
      byHost.map(([line, leaves]) => this.#bringHost(parseHost(line), leaves, sizes)),
    )).flat();
  }

  async #bringHost(host: Host, leaves: PaneNode[], sizes: Map<string, Size>): Promise<Outcome[]> {
    const outcome = ({ session }: Leaf, result: Outcome["result"], error?: unknown): Outcome => ({
      host: host.line,
      session,
      result,
      error: error === undefined ? undefined : messageOf(error),
    });
    let connection: Connection | undefined, existing: SessionInfo[] = [];
    try {
      this.connections.set(
        host,
        connection = await dialAmongOthers(host, {
          start: !this.isDry,
          sharesLogin: this.sharesLogin,
        }),
      );
      existing = (await connection.list()).sessions;
    } catch (error) {
      if (!this.isDry || codeOf(error) !== "no daemon") {
        return leaves.map((leaf) => outcome(leaf, "failed", error));
      }
    }
    return Promise.all(leaves.map(async (leaf) => {
      // Its pane follows a rename, so a session under the old name would be a second one.
      const found = existing.find(({ name, former }) =>
        name === leaf.session || former?.includes(leaf.session)
      );
      if (found && found.name !== leaf.session) {
        this.renamed.set(keyOf(leaf), { host: leaf.host, session: found.name });
      }
      if (found) return outcome(leaf, "exists");
      if (this.isDry) return outcome(leaf, "would create");
      return await this.#create(connection!, leaf, sizes.get(keyOf(leaf)) ?? DEFAULT_SIZE).then(
        () => outcome(leaf, "created"),
        (error) =>
          codeOf(error) === "exists" ? outcome(leaf, "exists") : outcome(leaf, "failed", error),
      );
    }));
  }

  async #create(connection: Connection, leaf: PaneNode, size: Size): Promise<void> {
    const cwd = leaf.cwd ?? (connection.isLocal ? folderOf(this.project.path) : undefined);
    const attachment = new Attachment(connection, {
      name: leaf.session,
      create: { ...creationOf(leaf), cwd, size, restore: "history" },
      output: "none",
    });
    const { id } = await attachment.ready;
    attachment.detach();
    const created = { host: leaf.host, instance: connection.hello.instance, id };
    // At once, since a slow host may yet have this run interrupted.
    await changeCreated(stateFolder(), this.project.path, (old) => [...old, created]);
  }
}

/** Puts a project's tabs on the wall, creates their missing sessions, and shows them if it can. */
export async function up(
  file = "mux.layout",
  { dryRun = false, json }: { dryRun?: boolean; json?: boolean },
): Promise<number> {
  const folder = stateFolder(),
    store = openStore(folder),
    { names } = store,
    project = readProject(file, names);
  readSettings(COMMANDS);
  createdBy(folder, project.path);
  const ownSession = await findOwnSession(), viewer = await findOpenViewer(folder);
  const opensWall = hasTerminal() && !dryRun && !json && !(ownSession && viewer);
  const area = {
    x: 0,
    y: 0,
    ...opensWall ? shareOut(terminalSize(), "bottom").area : viewer?.size ?? UNSEEN_SIZE,
  };
  const edit = addProject(project, area), [first] = project.layout.tabs;
  const before = store.layout;
  checkLimits(edit(store.layout));
  if (!dryRun) store.change(edit);
  await finishSaving(store);

  const bringing = new Bringing(project, area, dryRun, opensWall),
    { connections, renamed } = bringing;
  const sessions = (await bringing.run()).map((outcome) => ({
    ...outcome,
    host: names.proper(outcome.host),
  }));
  const follow = (tree: Tree): Tree =>
    [...renamed].reduce((tree, [key, leaf]) => replacePane(tree, key, leaf), tree);
  if (!dryRun && renamed.size > 0) {
    store.change(inOrder(...store.layout.tabs.map(({ name }) => editTree(name, follow))), {
      isSilent: true,
    });
    await finishSaving(store);
  }
  const added = project.layout.tabs.flatMap((tab) =>
    missingPanes(before, { ...tab, tree: follow(tab.tree)! }).map(({ host, session }) => ({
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
  ];
  if (!opensWall) {
    printResult(
      json,
      { added, sessions },
      done.length + failures.length > 0 ? done : ["nothing to do"],
    );
  }
  for (const failure of failures) reportFailure(failure);
  const status = failures.length > 0 ? FAILED : 0;
  if (opensWall) {
    const tab = overflowOf(store.layout, first.name).find((name) => tabNamed(store.layout, name));
    return await openWall({ tab, connections, notice: failures.join("; ") }) || status;
  }
  if (ownSession && hasTerminal() && !dryRun) {
    await viewer?.run({ name: "tab", args: { tab: first.name } }).catch(() => {});
  }
  await Promise.all(
    connections.values().map((connection) =>
      connection.peer.flushed().then(() => connection.close())
    ),
  );
  return status;
}
