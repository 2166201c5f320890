/** Light and dark: the system's choice, until the user makes another. */

import type { ITerminalOptions, ITheme } from "@xterm/xterm";

const COLOURS = ["black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"];

function palette(background: string, foreground: string, plain: string, bright: string): ITheme {
  const named = (list: string, name: (colour: string) => string): string[][] =>
    list.split(" ").map((hex, i) => [name(COLOURS[i]), `#${hex}`]);
  return {
    background,
    foreground,
    cursor: foreground,
    cursorAccent: background,
    selectionBackground: "#3b8eea66",
    ...Object.fromEntries([
      ...named(plain, (colour) => colour),
      ...named(bright, (colour) => `bright${colour[0].toUpperCase()}${colour.slice(1)}`),
    ]),
  };
}

const LIGHT = palette(
  "#ffffff",
  "#1f2328",
  "1f2328 c0262d 17752f 8a5a00 0b5fcc 8a3fc2 0f747c b4bcc5",
  "626b75 d9373e 1e8c3a a06c00 2a76de a056d6 178a94 e8ecf0",
);
const DARK = palette(
  "#14171c",
  "#d8dee6",
  "20252d e8646a 6cc27a e0b552 5a9cf0 c584e8 4fc1c9 c3cad3",
  "6b7684 f78a8e 8fdb9b f2cf78 85b9f7 d9a6f5 7adae0 ffffff",
);

const system = matchMedia("(prefers-color-scheme: dark)");

/** Applies the theme to the page and returns the terminals' part of it. */
export function applyTheme(): ITerminalOptions {
  const isDark = system.matches !== (localStorage.getItem("opposite-theme") === "true");
  document.documentElement.classList.toggle("dark", isDark);
  // Most programs pick their colours for a dark background.
  return { theme: isDark ? DARK : LIGHT, minimumContrastRatio: isDark ? 1 : 4.5 };
}

/** Calls `changed` when the system's theme changes or `toggle` is pressed. */
export function watchTheme(toggle: HTMLElement, changed: () => void): void {
  system.onchange = changed;
  toggle.onclick = () => {
    localStorage.setItem("opposite-theme", `${localStorage.getItem("opposite-theme") !== "true"}`);
    changed();
  };
}
