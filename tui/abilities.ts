/** What the real terminal can do: guessed from the environment, then corrected by its answers. */

import type { StyleSupport } from "../term/parsing/sgr.ts";
import { MAX_CELL_SIZE, type PixelSize } from "../term/screen/cell.ts";
import { type NotificationForm, notificationFormOf } from "./notifications.ts";

export interface Abilities {
  support: StyleSupport;
  sideMargins: boolean;
  notifications: NotificationForm;
  pictures: "kitty" | "sixel" | "blocks";
  /** A cell's pixels, as the terminal answers a query. `TIOCGWINSZ` may count the window's border in. */
  cell?: PixelSize;
  /** Its colours, by the OSC question that asks for them. */
  colours: Record<string, string>;
}

const PALETTE_QUERIES = Array.from({ length: 16 }, (_, i) => `\x1b]4;${i};?\x1b\\`).join("");

/** The background comes last: programs are told when that changes, and then ask for the rest. */
export const COLOUR_QUERIES: string = `${PALETTE_QUERIES}\x1b]10;?\x1b\\\x1b]11;?\x1b\\`;

/** Whether `answer` says that the terminal has turned dark or light. */
export function isSchemeChange(answer: string): boolean {
  return /^\[\?997;[12]n$/.test(answer);
}

export const CELL_QUERY = "\x1b[16t";

/** Asked once. Every terminal answers the last, so its answer means that no more will come. */
export const QUERIES: string = `${COLOUR_QUERIES}\x1b[?69$p\x1b[>0q\x1b]99;i=mux:p=?;\x1b\\` +
  CELL_QUERY + "\x1b_Gi=1,a=q,s=1,v=1,f=24;AAAA\x1b\\" +
  "\x1b[38;2;1;2;3m\x1bP$qm\x1b\\\x1b[0m\x1b[c";

/** Whether `answer` is the one to the last of the {@link QUERIES}. */
export function isLastAnswer(answer: string): boolean {
  return /^\[\?[\d;]*c$/.test(answer);
}

/** The abilities that the environment suggests. */
export function guessAbilities(env: (name: string) => string | undefined): Abilities {
  const term = env("TERM") ?? "";
  // tmux reduces colours for its own terminal.
  const isModern = /direct|kitty|ghostty|alacritty|wezterm|foot|^tmux/.test(term);
  const depth = isModern || /^(truecolor|24bit)$/.test(env("COLORTERM") ?? "")
    ? 24
    : term.includes("256")
    ? 8
    : 4;
  const styledUnderlines = depth > 4 && env("TERM_PROGRAM") !== "Apple_Terminal" && !env("STY");
  const notifications = notificationFormOf(
    [term, env("TERM_PROGRAM"), env("LC_TERMINAL")].join(" "),
  );
  return {
    support: { depth, styledUnderlines },
    notifications,
    pictures: "blocks",
    sideMargins: false,
    colours: {},
  };
}

/** Undefined if that is no size for a cell. */
export function cellOf(across: number, down: number): PixelSize | undefined {
  const width = Math.floor(across), height = Math.floor(down);
  return width >= 2 && height >= 2 && width <= MAX_CELL_SIZE.width && height <= MAX_CELL_SIZE.height
    ? { width, height }
    : undefined;
}

/** `abilities`, with what `answer` adds. */
export function learn(abilities: Abilities, answer: string): Abilities {
  const colour = /^\](1[01]|4;\d{1,3});(rgb:[0-9a-f/]{5,14})/i.exec(answer);
  if (colour) return { ...abilities, colours: { ...abilities.colours, [colour[1]]: colour[2] } };
  if (/^\[\?69;[12]\$y/.test(answer)) return { ...abilities, sideMargins: true };
  if (answer.startsWith("_Gi=1;OK")) return { ...abilities, pictures: "kitty" };
  if (/^\[\?\d+(;\d+)*;4[;c]/.test(answer) && abilities.pictures === "blocks") {
    return { ...abilities, pictures: "sixel" };
  }
  const [, height, width] = /^\[6;(\d+);(\d+)t$/.exec(answer) ?? [];
  if (height) return { ...abilities, cell: cellOf(+width, +height) };
  if (answer.startsWith("]99;")) return { ...abilities, notifications: "osc99" };
  if (answer.startsWith("P>|") && abilities.notifications === "bell") {
    return { ...abilities, notifications: notificationFormOf(answer.slice(3)) };
  }
  if (/^P1\$r.*38[:;]2[:;].*1[:;]2[:;]3/.test(answer)) {
    return { ...abilities, support: { ...abilities.support, depth: 24 } };
  }
  return abilities;
}
