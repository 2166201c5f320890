/** Mouse events, and their encodings for a program. */

import { toBytes } from "../bytes.ts";
import type { Point } from "../screen/cell.ts";
import {
  MOUSE_DRAG,
  MOUSE_MOTION,
  MOUSE_PRESS,
  MOUSE_SGR,
  MOUSE_TRACKING,
  MOUSE_URXVT,
  MOUSE_UTF8,
} from "../screen/modes.ts";

export const LEFT_BUTTON = 0;
export const NO_BUTTON = 3;
export const WHEEL_UP = 64;
export const WHEEL_DOWN = 65;
/** Shift, Alt and Ctrl within a button code. */
export const MOUSE_MODS = 4 | 8 | 16;
export const MOUSE_ALT = 8;
export const MOVED = 32;

/** A mouse event at a cell. */
export interface Mouse extends Point {
  action: "press" | "release" | "move";
  button: number;
  mods: number;
}

/** The report that a program with `modes` wants for `mouse`; empty if it wants none. */
export function encodeMouse({ x, y, action, button, mods }: Mouse, modes: number): Uint8Array {
  const moves = button === NO_BUTTON ? MOUSE_MOTION : MOUSE_MOTION | MOUSE_DRAG;
  const wanted = { press: MOUSE_TRACKING, release: MOUSE_TRACKING & ~MOUSE_PRESS, move: moves };
  if (!(modes & wanted[action])) return new Uint8Array(0);
  const flags = (modes & MOUSE_PRESS ? 0 : mods) | (action === "move" ? MOVED : 0);
  if (modes & MOUSE_SGR) {
    return toBytes(`\x1b[<${button | flags};${x + 1};${y + 1}${action === "release" ? "m" : "M"}`);
  }
  const code = 32 + ((action === "release" ? NO_BUTTON : button) | flags);
  if (modes & MOUSE_URXVT) return toBytes(`\x1b[${code};${x + 1};${y + 1}M`);
  if (modes & MOUSE_UTF8) return toBytes(`\x1b[M${String.fromCharCode(code, x + 33, y + 33)}`);
  return Uint8Array.of(0x1b, 0x5b, 0x4d, code, Math.min(x + 33, 255), Math.min(y + 33, 255));
}
