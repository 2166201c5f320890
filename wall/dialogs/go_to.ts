/** Go to: one list of every tab, and every session of every host. */

import { leafOf } from "../../backends/descriptors.ts";
import { countsOf } from "../../backends/offers.ts";
import { sessionKey } from "../../state/layout/tree.ts";
import { describeWork, flagOf, messageIn, progressOf } from "../panes/flags.ts";
import type { Pane } from "../panes/pane.ts";
import { SessionPane } from "../panes/session_pane.ts";
import {
  descriptorOnWall,
  showLeaf,
  showOffer,
  showSession,
  surveyHosts,
} from "../viewer/navigation.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { Menu, type MenuItem } from "./menu.ts";
import { offerId, savedNotes } from "./picker/rows.ts";

interface Destination extends MenuItem {
  /** Its place among the viewer's recent panes, where later is higher. */
  recency: number;
  usedAt: number;
}

/** Nobody goes to where they are, so that comes after even what has never been visited. */
const HERE = -2, UNVISITED = -1;

function recencyOf({ focus }: Viewer, panes: readonly Pane[]): number {
  if (panes.includes(focus.pane!)) return HERE;
  return Math.max(UNVISITED, ...panes.map((pane) => focus.recent.indexOf(pane)));
}

function tabsOf(viewer: Viewer): Destination[] {
  return viewer.wall.tabs.map((tab) => {
    const pane = viewer.focusIn(tab), count = tab.panes.length;
    return {
      id: tab.id,
      label: tab.name,
      notes: [
        tab.workspace === viewer.workspace
          ? "tab"
          : `tab in ${viewer.wall.workspaces.labelOf(tab.workspace)}`,
        count === 1 ? "1 pane" : `${count} panes`,
      ],
      session: pane instanceof SessionPane ? { link: pane.link, uid: pane.leaf.uid } : undefined,
      recency: recencyOf(viewer, [pane]),
      usedAt: pane.info?.usedAt ?? 0,
      choose: () => viewer.showTab(tab),
    };
  });
}

function sessionsOf(viewer: Viewer): Destination[] {
  const { wall } = viewer, placed = Map.groupBy(wall.panesAndFloats, (pane) => pane.sessionKey);
  const describe = (
    key: string,
    label: string,
    notes: (string | undefined)[],
  ): Omit<Destination, "choose"> => {
    const panes = placed.get(key) ?? [],
      tabs = panes.map(({ tabId }) => `in ${wall.tabWithId(tabId)!.name}`);
    placed.delete(key);
    const said = [...notes, ...tabs].filter((note): note is string => Boolean(note));
    return {
      id: key,
      label,
      notes: said,
      flag: flagOf(panes[0]?.attention ?? {}),
      recency: recencyOf(viewer, panes),
      usedAt: 0,
    };
  };
  const listed = [...surveyHosts(wall)].flatMap(([link, { offers }]) => {
    const { host } = link, name = wall.names.label(host.line);
    return [
      ...link.sessions.map((
        { name: session, uid, command, title, folder, usedAt = 0, ...attention },
      ) => ({
        ...describe(sessionKey({ host: host.line, session, uid }), `${name}#${session}`, [
          progressOf(attention),
          messageIn(attention),
          describeWork(attention),
          command || title,
          folder,
        ]),
        flag: flagOf(attention),
        usedAt,
        session: { link, uid },
        choose: () => showSession(viewer, link, { name: session, uid }),
      })),
      ...link.describeSaved().map((saved) => ({
        ...describe(
          sessionKey({ host: host.line, session: saved.name, uid: saved.uid }),
          `${name}#${saved.name}`,
          savedNotes(saved),
        ),
        flag: saved.outcome?.state ?? "",
        session: { link, uid: saved.uid },
        choose: () => showSession(viewer, link, saved),
      })),
      ...offers.map((offer) => {
        const descriptor = descriptorOnWall(wall, offer);
        const key = descriptor ? sessionKey(leafOf(descriptor)) : `${host.line} ${offerId(offer)}`;
        return {
          ...describe(key, `${name}#${offer.kind}:${offer.name}`, countsOf(offer.session ?? {})),
          choose: () => showOffer(viewer, host, offer),
        };
      }),
    ];
  });
  // What is left are the panes whose sessions no host lists.
  const unlisted = [...placed].map(([key, [pane]]) => ({
    ...describe(key, pane.label, [pane.state]),
    choose: () => showLeaf(viewer, pane.leaf),
  }));
  return [...listed, ...unlisted];
}

/** Those that need attention come first, then the most recent. */
export function goTo(viewer: Viewer): Menu {
  const items = (): MenuItem[] =>
    [...tabsOf(viewer), ...sessionsOf(viewer)].sort((a, b) =>
      +!a.flag - +!b.flag || b.recency - a.recency || b.usedAt - a.usedAt
    );
  return new Menu(viewer, { title: "Go to", items, hasPreview: true, empty: "no sessions yet" });
}
