/** Bringing a session before a viewer, as an entry, the picker and go to do. */

import type { Survey } from "../../backends/catalogue.ts";
import { leafOf } from "../../backends/descriptors.ts";
import { type Offer, prefersBackend } from "../../backends/offers.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import type { Host } from "../../state/host.ts";
import { MAIN_TAB } from "../../state/layout/layout.ts";
import { newTab, placeUsably, tabOrNew } from "../../state/layout/placement.ts";
import { type Leaf, newPane, sessionKey } from "../../state/layout/tree.ts";
import type { Link } from "../../wire/link.ts";
import type { PastSession } from "../../wire/protocol.ts";
import { ownSessionError } from "../hosts/own_session.ts";
import { addBackendPane, type Arrival } from "../model/creation.ts";
import type { Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import type { Viewer } from "./viewer.ts";

/** Next to the viewer's focus where a pane has room to be used and no guest sees it, and then with the focus. */
export function arrivalFor(viewer: Viewer, zoom?: boolean): Arrival {
  return {
    add(node): Pane {
      const { wall, tab, focus, arrangement: { area } } = viewer;
      const { key, layout } = viewer.workspace,
        spot = { tab: tabOrNew(tab, MAIN_TAB, key), anchor: focus.pane?.key };
      const usual = placeUsably(layout, node, spot, area);
      wall.readShares();
      const isSeen = wall.shares.has(usual.tab.id);
      const pane = wall.add(
        node,
        isSeen ? { tab: newTab(wall.names.label(node.host), key) } : usual,
      );
      viewer.focusOn(pane, zoom);
      return pane;
    },
  };
}

/** Those of the wall's panes that `isWanted` picks: in the viewer's tab, then the last used, then the rest. */
function nearestPanes(viewer: Viewer, isWanted: (pane: Pane) => boolean): Pane[] {
  const { tab, focus: { recent }, wall } = viewer;
  const isHere = ({ tabId }: Pane): boolean =>
    wall.tabWithId(tabId)?.workspace === viewer.workspace;
  return [
    ...new Set([
      ...tab?.panes ?? [],
      ...recent.toReversed().filter(isHere),
      ...wall.panesAndFloats.filter(isHere),
      ...recent.toReversed(),
      ...wall.panesAndFloats,
    ]),
  ].filter(
    isWanted,
  );
}

/** Goes to a pane of `leaf`, which is added if there is none. It creates no session. */
export function showLeaf(viewer: Viewer, leaf: Leaf, zoom?: boolean): Pane {
  const [known] = nearestPanes(viewer, (pane) => pane.sessionKey === sessionKey(leaf));
  if (!known) {
    return arrivalFor(viewer, zoom).add(
      newPane({ host: leaf.host, session: leaf.session, uid: leaf.uid }),
    );
  }
  viewer.focusOn(known, zoom);
  return known;
}

export function showSession(
  viewer: Viewer,
  link: Link,
  { name, uid }: PastSession,
  zoom?: boolean,
): void {
  if (viewer.wall.isOwnSession(link, link.sessionWith(uid))) throw ownSessionError(name);
  showLeaf(viewer, { host: link.host.line, session: name, uid }, zoom);
}

/** Goes to the pane of a backend's `descriptor`, which is saved if it is new. */
export function showDescriptor(viewer: Viewer, descriptor: Descriptor, zoom?: boolean): void {
  const { wall } = viewer, leaf = leafOf(descriptor);
  if (wall.panes.some((pane) => pane.sessionKey === sessionKey(leaf))) showLeaf(viewer, leaf, zoom);
  else addBackendPane(wall, descriptor, arrivalFor(viewer, zoom));
}

/** The descriptor by which `offer` is on the wall, if it is. */
export function descriptorOnWall(wall: Wall, { saved }: Offer): Descriptor | undefined {
  return saved.find((descriptor) =>
    wall.panes.some((pane) => pane.sessionKey === sessionKey(leafOf(descriptor)))
  );
}

export async function showOffer(
  viewer: Viewer,
  host: Host,
  offer: Offer,
  zoom?: boolean,
): Promise<void> {
  const { wall } = viewer;
  showDescriptor(
    viewer,
    descriptorOnWall(wall, offer) ?? await wall.catalogue.descriptorOf(host, offer),
    zoom,
  );
}

/** Has every host say what it holds, from now on. It is for whoever is about to list them. */
export function surveyHosts(wall: Wall, except?: string): Map<Link, Survey> {
  return new Map(
    wall.hosts.all.filter(({ host }) => host.line !== except).map((link) => {
      if (!prefersBackend(wall.config, link.host)) link.start(0);
      return [link, wall.catalogue.survey(link.host, link.lacksMux)];
    }),
  );
}
