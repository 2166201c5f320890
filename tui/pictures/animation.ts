/**
 * Keeping the last frame of an animation on the terminal until the next can be drawn over it. The
 * painter would erase cells whose picture has changed, so theirs is left as it was.
 */

import type { Painter } from "../../term/painting/painter.ts";
import type { ShownRun } from "./patches.ts";

/** A frame that has not been drawn by then never will be. */
const PATIENCE_MS = 1000;

/** A place where pictures of one shape follow each other. */
interface Place {
  /** The picture that the painter's cells hold, the one being drawn, and the newest. */
  held: number;
  drawing: number;
  newest: number;
  since: number;
}

export class Animations {
  #places = new Map<string, Place>();

  /** `seen` with the picture that each is to show now. `isDrawn` says whether the terminal has a run. */
  steady(
    seen: readonly ShownRun[],
    painter: Painter,
    isDrawn: (run: ShownRun) => boolean,
  ): ShownRun[] {
    const before = this.#places, now = performance.now();
    this.#places = new Map();
    const groups = Map.groupBy(
      seen,
      ({ pane, x, y, col, row }) => `${pane.id} ${x - col} ${y - row}`,
    );
    return [...groups].flatMap(([origin, runs]) => {
      const [{ id }] = runs;
      if (runs.some((run) => run.id !== id)) return runs;
      const key = `${origin} ${runs.map(({ x, y, count }) => [x, y, count])}`;
      const place = before.get(key) ?? { held: id, drawing: id, newest: id, since: now };
      const showing = (id: number): ShownRun[] => runs.map((run) => ({ ...run, id }));
      this.#places.set(key, place);
      if (id !== place.held) {
        place.newest = id;
        for (const run of showing(place.held)) painter.edit(run.y).putPicture(run);
      }
      if (
        place.drawing !== place.newest &&
        (showing(place.drawing).every(isDrawn) || now - place.since > PATIENCE_MS)
      ) {
        [place.drawing, place.since] = [place.newest, now];
      }
      return showing(place.drawing);
    });
  }

  /** Some place has a newer frame than the one being drawn. */
  get areBehind(): boolean {
    return this.#places.values().some(({ drawing, newest }) => drawing !== newest);
  }
}
