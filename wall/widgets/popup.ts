/** Popups as view models, which the terminal and the page each draw in their own way. */

import type { Key } from "../../term/input/keys.ts";
import type { Hint } from "../config/key_list.ts";
import type { LineTarget } from "./line_target.ts";
import type { Preview } from "./preview.ts";

export interface ListRow {
  label: string;
  notes: readonly string[];
  /** Why it wants attention. */
  flag?: string;
}

interface Framed {
  title: string;
  hints: readonly Hint[];
  /** What has been typed, if anything is to be. */
  field?: { label: string; text: string; isSecret?: boolean };
}

export type PopupView =
  | Framed & { kind: "dialog"; lines: readonly string[] }
  /** `top` is the first of the entries in each column that is in view. */
  | Framed & { kind: "keys"; entries: readonly Hint[]; top: number }
  | Framed & {
    kind: "list";
    rows: readonly ListRow[];
    selected: number;
    /** Shown when there are no rows. */
    empty: string;
    /** It takes the whole viewer, rather than floating over the panes. */
    fills: boolean;
    /** It keeps room for a session's screen. */
    hasPreview: boolean;
    /** Keys go to that session. */
    isInbox?: boolean;
  };

/** Something that lies over the panes and takes every key while it is open. */
export interface Popup {
  /** Panes do not paint under it. */
  readonly freezesPanes?: boolean;
  /** Tells one receiver of its keys from the next, if it has several. */
  readonly aim?: string | number;
  /** Set if it takes a whole line. */
  readonly lineTarget?: LineTarget;
  /** The screen to show in its preview. */
  readonly preview?: Preview;
  /** It only reads: all that dials or attaches is done in {@link update}. */
  view(): PopupView;
  /** It has opened, or the wall has changed. */
  update?(): void;
  key(key: Key): void;
  paste?(text: string): void;
  /** `key` is for the session in its preview. */
  answer?(key: Key): void;
  /** That session has had its whole answer, with no Enter. */
  answered?(): void;
  /** Row `index` of its list has been clicked. */
  pick?(index: number): void;
  closed?(): void;
}

/** The popups that one viewer has open. */
export class Popups {
  /** The one in front is last. */
  #open: Popup[] = [];

  constructor(readonly changed: () => void) {}

  get front(): Popup | undefined {
    return this.#open.at(-1);
  }

  open(popup: Popup): void {
    this.#open.push(popup);
    popup.update?.();
    this.changed();
  }

  close(popup: Popup): void {
    this.#open = this.#open.filter((open) => open !== popup);
    popup.closed?.();
    this.changed();
  }

  closeAll(): void {
    for (const popup of this.#open) this.close(popup);
  }
}
