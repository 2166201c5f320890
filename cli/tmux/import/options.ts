/** Turning tmux's options into mux's settings, colours and bar. */

import { MAX_HISTORY_LINES } from "../../../state/config_schema.ts";
import { formatKey, parseKey } from "../../../term/input/keys.ts";
import { colourNamed } from "../../../wall/tmux/styles.ts";
import type { Flags } from "../../../wall/tmux/syntax.ts";
import type { ImportedKeys } from "./keys.ts";
import { CLIPBOARD_PROGRAMS, COLOUR_ROLES, NEEDLESS_OPTIONS, NEEDLESS_PLUGINS } from "./rules.ts";
import { carried, left, needless, type Verdict } from "./verdict.ts";

function configColour(name: string): string | number | undefined {
  const word = colourNamed(name);
  return word === undefined
    ? undefined
    : word === 0
    ? "default"
    : name.startsWith("#")
    ? name
    : word & 255;
}

export class ImportedOptions {
  readonly #settings: Record<string, unknown> = { keymap: "tmux", tmux_tools: true };
  readonly #colours: Record<string, string | number> = {};
  /** Options that only the bar is made from. */
  readonly #options = new Map<string, string>();

  /** `format` expands one of tmux's formats. */
  constructor(readonly format: (text: string) => string, readonly keys: ImportedKeys) {}

  settings(): Record<string, unknown> {
    const colours = this.#colours;
    return { ...this.#settings, ...this.#bar(), ...Object.keys(colours).length > 0 && { colours } };
  }

  get(name: string): string | undefined {
    return this.#options.get(name);
  }

  set(flags: Flags): Verdict {
    const [name = "", given = "on"] = flags.words,
      settings = this.#settings,
      isOn = /^(on|1|yes)$/.test(given);
    const value = flags.has("F") ? this.format(given) : given,
      set = (key: string, to: unknown): Verdict => (settings[key] = to, carried(key));
    const [, part, aspect] = /^(.*)-(style|fg|bg|attr)$/.exec(name) ?? [];
    if (flags.has("u")) return needless("it sets an option back");
    if (name === "@plugin" || name === "@tpm_plugins") {
      if (value.includes("vim-tmux-navigator")) return this.keys.addNavigator();
      return NEEDLESS_PLUGINS.test(value)
        ? needless("mux needs no plugin for that")
        : left("mux runs no plugins");
    }
    if (NEEDLESS_OPTIONS.test(name.replace(/\[\d+\]$/, ""))) {
      return needless("mux has its own way, with no setting");
    }
    if (name === "prefix") {
      return parseKey(value)
        ? set("prefix", formatKey(parseKey(value)!))
        : left("mux needs a prefix");
    }
    if (name === "base-index") {
      return Number(value) <= 1 ? set("first_tab", Number(value)) : left("tabs count from 0 or 1");
    }
    if (name === "history-limit" && /^\d+$/.test(value)) {
      return set("history", Math.min(Number(value), MAX_HISTORY_LINES));
    }
    if (name === "mouse" || name === "mode-mouse") return set("mouse", isOn);
    if (name === "mode-keys") return set("copy_keys", value === "vi" ? "vi" : "emacs");
    if (/^default-(shell|command)$/.test(name)) {
      return CLIPBOARD_PROGRAMS.test(value) || value === Deno.env.get("SHELL") ||
          !/^[\w./-]+( -l)?$/.test(value)
        ? needless("mux starts your login shell")
        : set("shell", value);
    }
    if (name === "status") {
      return isOn || /^\d$/.test(value) && value !== "0" ? needless() : set("bar", "off");
    }
    if (name === "status-position") return set("bar", value === "top" ? "top" : "bottom");
    if (name === "status-interval" && /^\d+$/.test(value)) {
      return set("bar_interval", Math.min(Number(value), 86_400));
    }
    if (name === "status-justify") {
      return value === "left" ? needless() : left("mux's tabs start at the left");
    }
    if (COLOUR_ROLES[part]) {
      const [role, side] = COLOUR_ROLES[part],
        words = aspect === "style" ? this.format(value) : `${aspect}=${value}`;
      // mux draws such a colour behind the terminal's own background colour, where black cannot be read.
      const [colour] = (side === "bg" ? ["bg", "fg"] : ["fg"])
        .map((one) => new RegExp(`${one}=([#\\w]+)`).exec(words.toLowerCase())?.[1] ?? "")
        .filter((name) =>
          side === "fg" ||
          !/^(black|default|terminal|colou?r(0|16|23[2-9])|#[0-3].[0-3].[0-3].)$/.test(name)
        )
        .map(configColour).filter((one) => one !== undefined);
      return colour === undefined
        ? needless("mux draws that in one colour")
        : (this.#colours[role] = colour, carried(`colours.${role}`));
    }
    if (/^(status(-left|-right)?|window-status(-current)?)$/.test(part ?? "")) {
      const key = `${part}-style`,
        kept = aspect !== "style" || flags.has("a") ? this.#options.get(key) ?? "" : "";
      return this.#options.set(
        key,
        `${kept},${/fg|bg/.test(aspect) ? `${aspect}=` : ""}${value}`.replace(/^,/, ""),
      ),
        carried("the bar");
    }
    if (!/^(@|status-(left|right)$|window-status-(separator|(current-)?format)$)/.test(name)) {
      return left(`mux has nothing like ${name}`);
    }
    this.#options.set(name, (flags.has("a") ? this.#options.get(name) ?? "" : "") + value);
    return name.startsWith("@")
      ? needless("its value is put in where it is used")
      : carried("the bar");
  }

  /** The bar's formats, with the values of the options that they use. */
  #bar(): Record<string, string> {
    const options = this.#options,
      inline = (text: string, depth = 0): string =>
        depth > 8 || text.length > 20_000
          ? text
          : text.replace(/#\{(?:[ET]:)?(@[\w-]+)\}/g, (_, name) =>
            inline(options.get(name) ?? "", depth + 1));
    const separator = options.get("window-status-separator") ?? " ";
    const parts = {
      bar_left: "status-left",
      bar_right: "status-right",
      bar_tab: "window-status",
      bar_tab_current: "window-status-current",
    };
    const formats = Object.entries(parts).flatMap(([setting, name]) => {
      const isTab = name.startsWith("window"), style = options.get(`${name}-style`);
      const format = options.get(isTab ? `${name}-format` : name) ??
        (isTab && style ? "#I:#W#F" : undefined);
      return format === undefined ? [] : [[
        setting,
        inline(`${style ? `#[${style}]` : ""}${format}${isTab ? `#[default]${separator}` : ""}`),
      ]];
    });
    return Object.fromEntries([
      ...formats,
      ...options.has("status-style") ? [["bar_style", inline(options.get("status-style")!)]] : [],
    ]);
  }
}
