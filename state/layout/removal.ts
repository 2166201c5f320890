/** Taking panes off the wall, for a command that has no wall of its own. */

import { allLeaves } from "./layout.ts";
import { LayoutStore } from "./store.ts";
import { leafName } from "./tree.ts";
import { Workspaces } from "./workspaces.ts";

/** Each of `names` is `HOST#SESSION`, and goes from every workspace of `folder`. */
export async function removeLeaves(folder: string, names: readonly string[]): Promise<void> {
  const workspaces = new Workspaces(new LayoutStore(folder));
  for (const store of workspaces.inUse) {
    const panes = allLeaves(store.layout).filter((leaf) => names.includes(leafName(leaf)));
    if (panes.length > 0) store.change(panes.map(({ key }) => ({ do: "remove", key })));
  }
  await workspaces.saved();
}
