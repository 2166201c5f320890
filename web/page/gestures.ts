/** The wheel and a dragging finger, as one kind of movement. */

/** Where the pointer or the finger is. */
export type Spot = Pick<MouseEvent, "clientX" | "clientY">;

/** Below this, a finger's direction is not known yet. */
const SLOP_PIXELS = 4;
/** For a wheel that counts in lines. */
const LINE_PIXELS = 16;

/**
 * Calls `scroll` with the pixels moved down over `area`. Panning sideways and zooming are left to
 * the browser. xterm.js hears none of it, because it would type arrow keys.
 */
export function watchScrolling(
  area: HTMLElement,
  scroll: (pixels: number, at: Spot) => void,
): void {
  const listen = <K extends keyof HTMLElementEventMap>(
    name: K,
    listener: (event: HTMLElementEventMap[K]) => void,
  ): void =>
    area.addEventListener(name, (event) => {
      event.stopPropagation();
      if (!(event.target as Element).closest(".card")) listener(event);
    }, { capture: true, passive: false });

  listen("wheel", (event) => {
    const { ctrlKey, shiftKey, deltaX, deltaY, deltaMode } = event;
    if (ctrlKey || shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) return;
    event.preventDefault();
    scroll(deltaY * (deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : LINE_PIXELS), event);
  });

  let last: Spot, isUpright: boolean | undefined;
  listen("touchstart", ({ touches }) => {
    last = touches[0];
    isUpright = touches.length === 1 ? undefined : false;
  });
  listen("touchmove", (event) => {
    const finger = event.touches[0];
    const across = last.clientX - finger.clientX, down = last.clientY - finger.clientY;
    if (Math.hypot(across, down) >= SLOP_PIXELS) isUpright ??= Math.abs(down) > Math.abs(across);
    if (!isUpright || !event.cancelable) return;
    event.preventDefault();
    scroll(down, last = finger);
  });
}
