/** Selecting a screen's text by its cells, with a mouse or a long press. The browser's own selection would run across panes. */

import type { Point } from "../../term/screen/cell.ts";
import type { Row } from "../../term/screen/row.ts";
import { wordAround } from "../../wall/widgets/scrollback/motions.ts";
import { endsOf, textOfSelection } from "../../wall/widgets/scrollback/selection.ts";
import { followDrag } from "./pointing.ts";
import { copy } from "./reading.ts";
import type { ScreenView } from "./screen.ts";

const MULTI_CLICK_MS = 400;
const LONG_PRESS_MS = 450;
/** A finger that moves this far before then is scrolling. */
const SLIP_PIXELS = 8;
/** Past the top or the bottom, the view moves this often, unless the pointer is let go first. */
const SCROLL_MS = 60, FIRST_SCROLL_MS = 250;

async function* rowsOf(screen: ScreenView, from: number, to: number): AsyncGenerator<Row> {
  const drawn = Array.from({ length: Math.min(to - from, 1000) }, (_, i) => screen.rowAt(from + i));
  const isAtHand = drawn.length === to - from && drawn.every(Boolean);
  yield* isAtHand || !screen.frozen
    ? drawn.filter((row) => row !== undefined)
    : screen.frozen.stream(from, to);
}

/** The selected text as it was printed, however much of it has scrolled out of the document. */
export function selectedText(screen: ScreenView): Promise<string> | undefined {
  const { selection } = screen;
  if (!selection) return undefined;
  const [start, end] = endsOf(selection);
  return textOfSelection(selection, rowsOf(screen, start.y, end.y + 1));
}

/** One screen's presses. What is selected at the end of one is copied. */
export class Selector {
  #click = { x: -1, y: -1, at: 0, count: 0 };
  #isFingerDown = false;

  constructor(readonly screen: ScreenView, readonly notify: (text: string) => void) {
    screen.box.addEventListener("touchmove", (event) => {
      if (!this.#isFingerDown || !event.cancelable) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    }, { passive: false });
  }

  press(event: PointerEvent): void {
    const { clientX: x, clientY: y, timeStamp: at } = event, last = this.#click;
    this.screen.select(undefined);
    if (event.pointerType === "touch") return this.#awaitLongPress(event);
    const isAgain = at - last.at < MULTI_CLICK_MS &&
      Math.hypot(x - last.x, y - last.y) < SLIP_PIXELS;
    this.#click = { x, y, at, count: isAgain ? last.count % 3 + 1 : 1 };
    this.#follow(event, this.#click.count);
  }

  #awaitLongPress(press: PointerEvent): void {
    const stop = followDrag(press, this.screen.box, {
      moved: ({ clientX, clientY }) =>
        Math.hypot(clientX - press.clientX, clientY - press.clientY) > SLIP_PIXELS &&
        clearTimeout(timer),
      ended: () => clearTimeout(timer),
    });
    const timer = setTimeout(() => {
      stop();
      this.#isFingerDown = true;
      this.#follow(press, 2);
    }, LONG_PRESS_MS);
  }

  /** The rows hold still from the press on. */
  #follow(press: PointerEvent, clicks: number): void {
    const { screen } = this, { box } = screen;
    screen.hold();
    screen.isPressed = true;
    // Rows are numbered anew once the hub has frozen them.
    const first = screen.cellInView(press), shift = screen.shift;
    const moved = ({ x, y }: Point): Point => ({ x, y: y + screen.shift - shift });
    let unit: [Point, Point] = [first, first], pointer = press, isBegun = clicks > 1;
    const extend = (): void => {
      const head = screen.cellInView(pointer), [start, end] = unit.map(moved);
      isBegun ||= head.x !== start.x || head.y !== start.y;
      if (!isBegun) return;
      const isBefore = (head.y - start.y || head.x - start.x) < 0;
      const isInside = !isBefore && (head.y - end.y || head.x - end.x) <= 0;
      const kind = press.altKey ? "block" : "characters";
      screen.select({ kind, anchor: isBefore ? end : start, head: isInside ? end : head });
    };
    const rowAt = (y: number): Row | undefined => screen.rowAt(y + screen.shift - shift);
    const isReady = (async () => {
      if (clicks === 2) unit = await wordAround((y) => Promise.resolve(rowAt(y)), first);
      if (clicks === 3) unit = lineAround(rowAt, first.y);
      extend();
    })();
    let outsideSince = Infinity;
    const scrolling = setInterval(() => {
      const { top, bottom } = box.getBoundingClientRect(), y = pointer.clientY;
      const past = y < top ? y - top : y > bottom ? y - bottom : 0;
      outsideSince = past === 0 ? Infinity : Math.min(outsideSince, performance.now());
      if (performance.now() - outsideSince < FIRST_SCROLL_MS) return;
      box.scrollTop += Math.sign(past) * Math.ceil(Math.abs(past) / screen.rowHeight) *
        screen.rowHeight;
      extend();
    }, SCROLL_MS);
    followDrag(press, box, {
      moved: (event) => (pointer = event, extend()),
      ended: async () => {
        clearInterval(scrolling);
        this.#isFingerDown = false;
        await isReady;
        const text = selectedText(screen);
        if (text) {
          await copy(text).then(
            () => press.pointerType === "touch" && this.notify("copied"),
            () => this.notify("the browser did not allow the copy"),
          );
        }
        screen.isPressed = false;
        screen.releaseIfDone();
      },
    });
  }
}

/** The ends of the line that row `y` is part of. */
function lineAround(rowAt: (y: number) => Row | undefined, y: number): [Point, Point] {
  let first = y, last = y;
  while (rowAt(first - 1)?.wrapped) first--;
  while (rowAt(last)?.wrapped && rowAt(last + 1)) last++;
  return [{ x: 0, y: first }, { x: (rowAt(last)?.cols ?? 1) - 1, y: last }];
}
