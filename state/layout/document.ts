/** Where one workspace is kept: a file here, or a copy of the one at its home. */

import type { Clock } from "../../system/clock.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { toBytes } from "../../term/bytes.ts";
import type { HostNames } from "../host_names.ts";
import type { Edit } from "./edits.ts";
import type { Layout } from "./layout.ts";
import type { LayoutError } from "./text.ts";

/** The workspace whose file is `layout`. */
export const DEFAULT_WORKSPACE = "default";
export const MAX_WORKSPACES = 256;

/** It goes into the ids that a file's panes lack, so a home and its copies must agree on it. */
export function saltOf(name: string): string {
  return name === DEFAULT_WORKSPACE ? "" : `${name}:`;
}

/** Whether `name` can name a workspace, and so a file. */
export function isWorkspaceName(name: string): boolean {
  return /^[^\s.\-/:\p{C}]([^/:\p{C}]*[^\s/:\p{C}])?$/u.test(name) && toBytes(name).length <= 128;
}

export function checkWorkspaceName(name: string): string {
  if (isWorkspaceName(name)) return name;
  throw new MuxError(`bad workspace name ${JSON.stringify(name.slice(0, 80))}`, {
    status: BAD_INPUT,
    hint:
      "use up to 128 bytes of printable text with no `/` or `:`, and do not start with `.` or `-`",
  });
}

/** The document as it was read. With a refusal, or when it is missing or blank, there is no layout. */
export interface Reading {
  text: string;
  names: HostNames;
  layout?: Layout;
  refusal?: LayoutError;
}

/** A layout on the way from what the document holds to what it is to hold. */
export interface LayoutStep {
  layout: Layout;
  /** What has led to it. */
  edits?: readonly Edit[];
  /** Undo passes over it, as it must over a session's new name. */
  isSilent?: boolean;
  forgot?: string;
}

/** Writing is for whoever holds the state folder's lock. */
export interface LayoutDocument {
  readonly folder: string;
  readonly path: string;
  readonly name: string;
  /** The line of its home, unless that is this machine. */
  readonly home?: string;
  read(): Reading;
  /** Replaces what `reading` found by the last of `steps`. */
  write(reading: Reading, steps: readonly LayoutStep[]): Promise<void>;
  /** Copies it aside, under a name that is not in use. */
  keepRejected(): Promise<void>;
  /** Goes back one step, after giving `prepare` the layout that it will go back to. It takes the lock itself. */
  goBack(prepare: (restored: Layout) => Promise<unknown>, clock: Clock): Promise<void>;
}

export function workspaceKey({ name, home }: { name: string; home?: string }): string {
  return home === undefined ? name : `${home}:${name}`;
}
