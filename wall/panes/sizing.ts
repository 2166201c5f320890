/** The size that a pane wants for its session, out of the room that each viewer has for it. */

import { isSameSize, type Size } from "../../term/screen/cell.ts";
import type { Presence } from "../../wire/attachment.ts";

/** One viewer's sight of a pane. */
interface Showing {
  size: Size;
  /** The session is to have this size. */
  claims: boolean;
}

/** A cell's size may be learnt after the rest. */
function isUnchanged(a: Size | undefined, b: Size | undefined): boolean {
  return isSameSize(a, b) && !a?.cell === !b?.cell;
}

export class Sizing {
  /** What the session's daemon is to know. Its size stays when the pane is hidden. */
  presence: Presence = { hidden: true };
  /** By viewer; the last to claim the size is last. */
  readonly #showings = new Map<object, Showing>();

  /** `changed` is called when the presence has. */
  constructor(readonly changed: () => void) {}

  get viewers(): number {
    return this.#showings.size;
  }

  /** Whether a viewer wants the session to have the pane's size. */
  get isClaimed(): boolean {
    return !this.presence.hidden && !this.presence.passive;
  }

  /** Says what is new about `viewer`'s room, if anything. */
  show(
    viewer: object,
    size: Size,
    passive: boolean,
    sessionSize: Size,
  ): "shown" | "resized" | undefined {
    const old = this.#showings.get(viewer);
    if (old && isUnchanged(old.size, size) && (passive || old.claims)) return undefined;
    // A passive viewer that has typed keeps the size only until another client takes it.
    const claims = !passive || (old?.claims === true && isSameSize(old.size, sessionSize));
    if (!passive) this.#showings.delete(viewer);
    this.#showings.set(viewer, { size, claims });
    this.#update();
    return old ? "resized" : "shown";
  }

  /** `viewer` has typed in the pane. */
  claim(viewer: object): void {
    const showing = this.#showings.get(viewer);
    if (!showing || (showing.claims && this.#showings.size === 1)) return;
    this.#showings.delete(viewer);
    this.#showings.set(viewer, { ...showing, claims: true });
    this.#update();
  }

  hide(viewer: object): void {
    if (this.#showings.delete(viewer)) this.#update();
  }

  /** Forgets its viewers, and tells nobody. */
  close(): void {
    this.#showings.clear();
  }

  #update(): void {
    const showings = [...this.#showings.values()], before = this.presence;
    const claim = showings.findLast(({ claims }) => claims);
    const size = (claim ?? showings.at(-1))?.size ?? before.size;
    const now = this.presence = { hidden: showings.length === 0, passive: !claim, size };
    const isSame = now.hidden === before.hidden && now.passive === before.passive &&
      isUnchanged(size, before.size);
    if (!isSame) this.changed();
  }
}
