/** The pointer and the wheel, where they are not the browser's: passed on in cells, as a terminal would. */

import { type Mouse, MOUSE_ALT, NO_BUTTON, WHEEL_DOWN, WHEEL_UP } from "../../term/input/mouse.ts";
import { MAX_SIZE, type Point } from "../../term/screen/cell.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import type { ScreenView } from "./screen.ts";

/** Most programs scroll this far for each notch. */
const ROWS_PER_NOTCH = 3;
/** More notches than one flick of a wheel makes. */
const MAX_NOTCHES = 60;
const LINE_PIXELS = 16;

/** The input for `event` at `cell`. */
export function mouseInput(
  event: MouseEvent,
  action: Mouse["action"],
  cell: Point,
  button?: number,
): ViewerInput {
  const mods = (event.shiftKey ? 4 : 0) | (event.altKey ? MOUSE_ALT : 0) | (event.ctrlKey ? 16 : 0);
  const held = [1, 4, 2].findIndex((bit) => event.buttons & bit);
  button ??= action !== "move" ? Math.min(event.button, 2) : held < 0 ? NO_BUTTON : held;
  const [x, y] = [cell.x, cell.y].map((place) => Math.max(0, Math.min(place, MAX_SIZE.rows * 2)));
  return { kind: "mouse", mouse: { action, button, mods, x, y: Math.min(y, MAX_SIZE.rows) } };
}

/** Passes on a press on `element`, and all that the pointer does until it is let go. */
export function followPress(
  press: PointerEvent,
  element: HTMLElement,
  cellOf: (event: MouseEvent) => Point,
  send: (input: ViewerInput) => void,
): void {
  const over = new AbortController(), { signal } = over;
  let last = `${Object.values(cellOf(press))}`;
  element.setPointerCapture(press.pointerId);
  send(mouseInput(press, "press", cellOf(press)));
  element.addEventListener("pointermove", (event) => {
    if (last !== (last = `${Object.values(cellOf(event))}`)) {
      send(mouseInput(event, "move", cellOf(event)));
    }
  }, { signal });
  for (const name of ["pointerup", "pointercancel"] as const) {
    element.addEventListener(name, (event) => {
      over.abort();
      send(mouseInput(event, "release", cellOf(event), Math.min(press.button, 2)));
    }, { signal });
  }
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
