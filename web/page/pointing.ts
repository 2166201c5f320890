/** The pointer and the wheel, where they are not the browser's: passed on in cells, as a terminal would. */

import { type Mouse, MOUSE_ALT, NO_BUTTON, WHEEL_DOWN, WHEEL_UP } from "../../term/input/mouse.ts";
import { MAX_SIZE, type Point } from "../../term/screen/cell.ts";
import type { ScreenView } from "./screen.ts";

/** Most programs scroll this far for each notch. */
const ROWS_PER_NOTCH = 3;
/** More notches than one flick of a wheel makes. */
const MAX_NOTCHES = 60;
const LINE_PIXELS = 16;

/** `event`, at `cell`. */
export function mouseAt(
  event: MouseEvent,
  action: Mouse["action"],
  cell: Point,
  button?: number,
): Mouse {
  const mods = (event.shiftKey ? 4 : 0) | (event.altKey ? MOUSE_ALT : 0) | (event.ctrlKey ? 16 : 0);
  const held = [1, 4, 2].findIndex((bit) => event.buttons & bit);
  button ??= action !== "move" ? Math.min(event.button, 2) : held < 0 ? NO_BUTTON : held;
  const within = (place: number, most: number): number => Math.max(0, Math.min(place, most));
  return {
    action,
    button,
    mods,
    x: within(cell.x, MAX_SIZE.cols),
    y: within(cell.y, MAX_SIZE.rows),
  };
}

/** Every drag goes through here: until it is let go, the pointer is `element`'s alone. Returns a way to stop listening. */
export function followDrag(
  press: PointerEvent,
  element: HTMLElement,
  { moved, ended }: Record<"moved" | "ended", (event: PointerEvent) => unknown>,
): () => void {
  const over = new AbortController(), { signal } = over;
  element.setPointerCapture(press.pointerId);
  element.addEventListener("pointermove", moved, { signal });
  for (const name of ["pointerup", "pointercancel"] as const) {
    element.addEventListener(name, (event) => (over.abort(), ended(event)), { signal });
  }
  return () => over.abort();
}

/** Passes on a press on `element`, and all that the pointer does until it is let go. */
export function followPress(
  press: PointerEvent,
  element: HTMLElement,
  cellOf: (event: MouseEvent) => Point,
  send: (mouse: Mouse) => void,
): void {
  let last = `${Object.values(cellOf(press))}`;
  send(mouseAt(press, "press", cellOf(press)));
  followDrag(press, element, {
    moved: (event) =>
      last !== (last = `${Object.values(cellOf(event))}`) &&
      send(mouseAt(event, "move", cellOf(event))),
    ended: (event) => send(mouseAt(event, "release", cellOf(event), Math.min(press.button, 2))),
  });
}

/** Calls `notch` for each notch's worth of the wheel, or of a finger, over a program that scrolls itself. */
export function watchNotches(
  screen: ScreenView,
  notch: (button: number, at: MouseEvent) => void,
): void {
  const { box } = screen;
  let pixels = 0, finger = 0;
  const move = (down: number, event: Event, at: Pick<MouseEvent, "clientX" | "clientY">): void => {
    // A session that is too tall for its box is panned first.
    const canPan = down > 0
      ? box.scrollTop < -1
      : box.scrollHeight - box.clientHeight + box.scrollTop > 1;
    if (!screen.takesWheel || canPan || !event.cancelable) return;
    event.preventDefault();
    const step = ROWS_PER_NOTCH * screen.rowHeight, notches = Math.trunc((pixels += down) / step);
    pixels -= notches * step;
    const { clientX, clientY } = at, spot = new MouseEvent("wheel", { clientX, clientY });
    for (let left = Math.min(Math.abs(notches), MAX_NOTCHES); left > 0; left--) {
      notch(notches < 0 ? WHEEL_UP : WHEEL_DOWN, spot);
    }
  };
  box.addEventListener("wheel", (event) => {
    const { ctrlKey, deltaX, deltaY, deltaMode } = event;
    if (!ctrlKey && Math.abs(deltaY) > Math.abs(deltaX)) {
      move(deltaY * (deltaMode ? LINE_PIXELS : 1), event, event);
    }
  }, { passive: false });
  box.addEventListener("touchstart", ({ touches }) => finger = touches[0].clientY, {
    passive: true,
  });
  box.addEventListener("touchmove", (event) => {
    const [touch, second] = event.touches, down = finger - touch.clientY;
    finger = touch.clientY;
    if (!second && down !== 0) move(down, event, touch);
  }, { passive: false });
}

const DOUBLE_CLICK_MS = 500, DOUBLE_CLICK_PIXELS = 6;

/** A command's button moves things under the pointer, so the second click of a double one goes nowhere. */
export function ignoreSecondClicks(): void {
  let last: MouseEvent | undefined;
  for (const name of ["pointerdown", "click", "dblclick"] as const) {
    addEventListener(name, (event) => {
      const isSecond = last && event.timeStamp - last.timeStamp < DOUBLE_CLICK_MS &&
        Math.hypot(event.clientX - last.clientX, event.clientY - last.clientY) <
          DOUBLE_CLICK_PIXELS;
      if (isSecond) return event.stopPropagation();
      const isCommand = name === "click" && (event.target as Element).closest("[data-command]");
      if (isCommand && event.detail > 0) last = event;
    }, true);
  }
}
