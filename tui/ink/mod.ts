/** Every Ink view, by name. Importing this file loads Ink, so the wall does it only on demand. */

import { type ComponentProps, createElement, type FunctionComponent } from "react";
import type { Row } from "../../term/screen/row.ts";
import { Card, EmptyWall } from "./cards.tsx";
import { Chooser, Dialog, KeyList, List } from "./popups.tsx";
import { renderRows } from "./render.ts";

const VIEWS = { Card, Chooser, Dialog, EmptyWall, KeyList, List };

export type ViewName = keyof typeof VIEWS;
export type ViewProps<N extends ViewName> = ComponentProps<typeof VIEWS[N]>;

/** The view `name` as rows. */
export function renderView<N extends ViewName>(name: N, props: ViewProps<N>, cols: number): Row[] {
  return renderRows(createElement(VIEWS[name] as FunctionComponent<object>, props), cols);
}
