/** The modes that the wall sets on the real terminal, and the sequences that change them. */

import {
  CURSOR_BLINKS,
  CURSOR_KEYS,
  KEYPAD,
  MOUSE_DRAG,
  MOUSE_MOTION,
  MOUSE_TRACKING,
} from "../screen/modes.ts";
import { formatRgb } from "../screen/palette.ts";
import type { Mirror } from "../sync/screen_sync.ts";

/** The real terminal's settings, as far as they follow the focused pane. */
export interface OuterModes {
  cursorVisible: boolean;
  cursorShape: number;
  cursorBlinks: boolean;
  /** A colour word. */
  cursorColour: number;
  cursorKeys: boolean;
  keypad: boolean;
  /** The tracking mode's number, or 0. */
  mouse: number;
  kittyFlags: number;
  otherKeys: number;
}

/** A terminal as a shell leaves it. */
export const PLAIN_MODES: OuterModes = {
  cursorVisible: true,
  cursorShape: 0,
  cursorBlinks: false,
  cursorColour: 0,
  cursorKeys: false,
  keypad: false,
  mouse: 0,
  kittyFlags: 0,
  otherKeys: 0,
};

/** The modes for the focused `program`, or for the wall itself when keys go to none. */
export function outerModesFor(
  program: Mirror | undefined,
  cursorVisible: boolean,
  ownsMouse: boolean,
): OuterModes {
  const { modes = 0, cursorShape = 0, kittyFlags = 0, otherKeys = 0 } = program ?? {};
  return {
    cursorVisible,
    cursorShape,
    cursorBlinks: (modes & CURSOR_BLINKS) !== 0,
    cursorColour: program?.cursorColour ?? 0,
    cursorKeys: (modes & CURSOR_KEYS) !== 0,
    keypad: (modes & KEYPAD) !== 0,
    mouse: modes & MOUSE_MOTION
      ? 1003
      : ownsMouse || modes & MOUSE_DRAG
      ? 1002
      : modes & MOUSE_TRACKING
      ? 1000
      : 0,
    // Some terminals have only the kitty protocol; its keys are translated for the program.
    kittyFlags: kittyFlags || (otherKeys ? 1 : 0),
    otherKeys,
  };
}

function toggle(mode: number | string, on: boolean): string {
  return `\x1b[?${mode}${on ? "h" : "l"}`;
}

/** The sequences that undo what `from` set and `to` does not, then set the rest. */
export function formatModeChange(from: OuterModes, to: OuterModes): string {
  let out = "";
  if (from.mouse !== to.mouse) {
    if (from.mouse) out += toggle(from.mouse, false);
    out += (to.mouse ? toggle(to.mouse, true) : "") + toggle(1006, to.mouse !== 0);
  }
  if (from.kittyFlags !== to.kittyFlags) {
    out += (from.kittyFlags ? "\x1b[<u" : "") + (to.kittyFlags ? `\x1b[>${to.kittyFlags}u` : "");
  }
  if (from.otherKeys !== to.otherKeys) out += `\x1b[>4;${to.otherKeys}m`;
  if (from.cursorKeys !== to.cursorKeys) out += toggle(1, to.cursorKeys);
  if (from.keypad !== to.keypad) out += to.keypad ? "\x1b=" : "\x1b>";
  if (from.cursorShape !== to.cursorShape) out += `\x1b[${to.cursorShape} q`;
  if (from.cursorBlinks !== to.cursorBlinks) out += toggle(12, to.cursorBlinks);
  if (from.cursorColour !== to.cursorColour) {
    out += to.cursorColour
      ? `\x1b]12;${formatRgb(to.cursorColour & 0xffffff)}\x07`
      : "\x1b]112\x07";
  }
  if (from.cursorVisible !== to.cursorVisible) out += toggle(25, to.cursorVisible);
  return out;
}

/**
 * The alternate screen, no autowrap, and always paste brackets: a pasted prefix is not a chord. The
 * title is put aside.
 */
export const ENTER_WALL: string = toggle(1049, true) + toggle(7, false) + toggle(2004, true) +
  toggle(1004, true) + toggle(2031, true) + "\x1b[22;2t";

/** Undoes {@link ENTER_WALL}. A terminal that cannot put a title back is left with none. */
export const LEAVE_WALL: string = `\x1b]2;\x07\x1b[23;2t\x1b[0m${toggle(1004, false)}` +
  toggle(2031, false) + toggle(2004, false) + toggle(7, true) + toggle(1049, false);
