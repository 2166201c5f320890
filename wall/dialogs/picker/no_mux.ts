/** What the picker offers for a new session on a host that has no mux. */

import type { Link } from "../../../wire/link.ts";
import { showDescriptor } from "../../viewer/navigation.ts";
import type { Viewer } from "../../viewer/viewer.ts";
import { Menu, type MenuItem } from "../menu.ts";

/** Installing mux and then calling `create`, or a session of a backend that the host has. */
export function offerWithoutMux(viewer: Viewer, link: Link, create: () => Promise<void>): void {
  const { wall } = viewer, { host } = link;
  const items = (): MenuItem[] => [
    {
      id: "mux",
      label: "Install it there",
      notes: ["as ~/.local/bin/mux"],
      choose: () => wall.install(host).then(create),
    },
    ...wall.catalogue.survey(host, true).found.map((backend): MenuItem => ({
      id: backend,
      label: `Create a ${backend} session`,
      notes: [],
      choose: () => showDescriptor(viewer, wall.catalogue.fresh(host, backend), true),
    })),
  ];
  const title = `There is no mux on ${wall.names.label(host.line)}`;
  viewer.popups.open(new Menu(viewer, { title, items }));
}
