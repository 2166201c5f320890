/** Which workspace a project is in. */

import { sessionNameFrom } from "../../state/host.ts";
import { LOCAL } from "../../state/host_names.ts";
import { isWorkspaceName } from "../../state/layout/document.ts";
import { allLeaves, EMPTY_LAYOUT } from "../../state/layout/layout.ts";
import type { LayoutStore } from "../../state/layout/store.ts";
import { leafName, leavesOf } from "../../state/layout/tree.ts";
import type { Workspaces } from "../../state/layout/workspaces.ts";
import { folderOf, nameOf } from "../../system/paths.ts";
import { type Project, tabsFor } from "../../wall/model/project.ts";
import type { Wall } from "../../wall/model/wall.ts";
import type { ProjectRecords } from "./sessions.ts";

/** The one that has some of the project's panes already. */
export function workspaceWith(
  workspaces: Workspaces,
  project: Project,
  records: ProjectRecords,
): LayoutStore | undefined {
  const created = new Set(records.own.filter(({ isAdopted }) => !isAdopted).map(({ uid }) => uid));
  const hasOwn = ({ layout }: LayoutStore): boolean =>
    allLeaves(layout).some(({ uid }) => uid && created.has(uid));
  const hasAlike = ({ layout }: LayoutStore): boolean =>
    project.layout.tabs.some(({ name, tree }) =>
      tabsFor(layout, name).flatMap((tab) => leavesOf(tab.tree)).some((pane) =>
        !records.isAnothers(pane.uid) &&
        leavesOf(tree).some((wanted) => leafName(wanted) === leafName(pane))
      )
    );
  const { inUse } = workspaces;
  return inUse.find((one) => hasOwn(one) && hasAlike(one)) ?? inUse.find(hasOwn) ??
    inUse.find(hasAlike);
}

/** That, or the one that is `named`, or else one named after its folder that no other project has. */
export async function workspaceForProject(
  wall: Wall,
  project: Project,
  records: ProjectRecords,
  named: string | undefined,
): Promise<LayoutStore> {
  const { workspaces } = wall;
  if (named !== undefined) return await wall.workspaceFor(workspaces.parse(named));
  const known = workspaceWith(workspaces, project, records),
    folder = nameOf(folderOf(project.path));
  if (known) return known;
  const stem = isWorkspaceName(folder) ? folder : sessionNameFrom(folder);
  const isAnothers = (name: string): boolean =>
    allLeaves(workspaces.find({ name })?.layout ?? EMPTY_LAYOUT).some(({ uid }) =>
      records.isAnothers(uid)
    );
  let name = stem;
  for (let number = 2; isAnothers(name); number++) name = `${stem}-${number}`;
  // No host is dialled before the user has agreed to the file.
  const { home } = wall.config;
  return workspaces.find({ name }) ??
    workspaces.open({ name, home: home ? workspaces.homeFor(home) : LOCAL });
}
