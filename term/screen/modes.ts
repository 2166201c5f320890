/** The switches that a program can set, as bits of one number. Clients receive it with each frame. */

export const CURSOR_KEYS = 1 << 0;
export const KEYPAD = 1 << 1;
export const CURSOR_VISIBLE = 1 << 2;
export const AUTOWRAP = 1 << 3;
export const ORIGIN = 1 << 4;
export const INSERT = 1 << 5;
export const NEWLINE = 1 << 6;
export const REVERSE_VIDEO = 1 << 7;
export const REVERSE_WRAP = 1 << 8;
export const BRACKETED_PASTE = 1 << 9;
export const FOCUS_EVENTS = 1 << 10;
export const SYNCHRONISED = 1 << 11;
export const ALTERNATE_SCREEN = 1 << 12;
export const MOUSE_PRESS = 1 << 13;
export const MOUSE_CLICK = 1 << 14;
export const MOUSE_DRAG = 1 << 15;
export const MOUSE_MOTION = 1 << 16;
export const MOUSE_UTF8 = 1 << 17;
export const MOUSE_SGR = 1 << 18;
export const MOUSE_URXVT = 1 << 19;
export const ALTERNATE_SCROLL = 1 << 20;
export const SIDE_MARGINS = 1 << 21;
/** Reverse wrap that also crosses line ends, and the top of the screen. */
export const REVERSE_WRAP_ALL = 1 << 22;
export const CURSOR_BLINKS = 1 << 23;
export const SCHEME_REPORTS = 1 << 24;
export const SIZE_REPORTS = 1 << 25;
/** DECSACE: a change of attributes takes a rectangle, and not the text between two places. */
export const EXACT_RECTANGLES = 1 << 26;
/** DECNCSM. */
export const KEEPS_ON_DECCOLM = 1 << 27;

export const MOUSE_TRACKING = MOUSE_PRESS | MOUSE_CLICK | MOUSE_DRAG | MOUSE_MOTION;
export const MOUSE_ENCODING = MOUSE_UTF8 | MOUSE_SGR | MOUSE_URXVT;
export const DEFAULT_MODES = CURSOR_VISIBLE | AUTOWRAP | ALTERNATE_SCROLL;

/** `CSI n h` by number. */
export const ANSI_MODES: ReadonlyMap<number, number> = new Map([[4, INSERT], [20, NEWLINE]]);

/** `CSI ? n h` by number. */
export const PRIVATE_MODES: ReadonlyMap<number, number> = new Map([
  [1, CURSOR_KEYS],
  [5, REVERSE_VIDEO],
  [6, ORIGIN],
  [7, AUTOWRAP],
  [9, MOUSE_PRESS],
  [12, CURSOR_BLINKS],
  [25, CURSOR_VISIBLE],
  [45, REVERSE_WRAP],
  [47, ALTERNATE_SCREEN],
  [66, KEYPAD],
  [69, SIDE_MARGINS],
  [95, KEEPS_ON_DECCOLM],
  [1000, MOUSE_CLICK],
  [1002, MOUSE_DRAG],
  [1003, MOUSE_MOTION],
  [1004, FOCUS_EVENTS],
  [1005, MOUSE_UTF8],
  [1006, MOUSE_SGR],
  [1007, ALTERNATE_SCROLL],
  [1015, MOUSE_URXVT],
  [1045, REVERSE_WRAP_ALL],
  [1047, ALTERNATE_SCREEN],
  [1049, ALTERNATE_SCREEN],
  [2004, BRACKETED_PASTE],
  [2026, SYNCHRONISED],
  [2031, SCHEME_REPORTS],
  [2048, SIZE_REPORTS],
]);

/** Everything that decides how keys, pastes and the mouse are encoded for a program. */
export interface InputModes {
  modes: number;
  /** The kitty keyboard protocol's flags. */
  kittyFlags: number;
  /** xterm's modifyOtherKeys level. */
  otherKeys: number;
}
