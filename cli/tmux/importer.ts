/** Turning a tmux config into mux's settings. It reads files, and runs nothing. */

import { DEFAULT_CONFIG } from "../../state/config.ts";
import { MAX_HISTORY_LINES } from "../../state/config_schema.ts";
import { readText } from "../../state/files.ts";
import { configFolder } from "../../state/folders.ts";
import { TMUX_VERSION } from "../../state/shim.ts";
import { BAD_INPUT, codeOf, messageOf, MuxError } from "../../system/errors.ts";
import {
  folderOf,
  homeFolder,
  nameOf,
  namesIn,
  realPathOf,
  statOf,
  withoutTilde,
} from "../../system/paths.ts";
import { formatKey, parseKey } from "../../term/input/keys.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { formatInvocation } from "../../wall/config/arguments.ts";
import { keysOf, makeKeymap } from "../../wall/config/keymap.ts";
import { TMUX_PREFIX } from "../../wall/config/tmux_keys.ts";
import { COPY_ACTIONS } from "../../wall/tmux/copy_actions.ts";
import { expandFormat, globPattern, isTrue } from "../../wall/tmux/formats.ts";
import { SET_IN_CONFIG } from "../../wall/tmux/option_table.ts";
import { fullNameOf, readCommand } from "../../wall/tmux/run.ts";
import { colourNamed } from "../../wall/tmux/styles.ts";
import {
  Flags,
  parseStatements,
  quoteArgument,
  splitCommands,
  type Statement,
} from "../../wall/tmux/syntax.ts";
import {
  CLIPBOARD_PROGRAMS,
  COLOUR_ROLES,
  NEEDLESS_OPTIONS,
  NEEDLESS_PLUGINS,
  OWN_COMMANDS,
  VIM_PROGRAMS,
} from "./import_rules.ts";

const MAX_FILES = 64;

export interface Imported {
  /** The statement's own text. */
  line: string;
  result: "carried" | "needless" | "left";
  reason: string;
}

type Verdict = Omit<Imported, "line">;

const carried = (reason = ""): Verdict => ({ result: "carried", reason });
const needless = (reason = "mux does that already"): Verdict => ({ result: "needless", reason });
const left = (reason: string): Verdict => ({ result: "left", reason });

/** What several commands of one statement come to. */
function together(verdicts: readonly Verdict[]): Verdict {
  return ["left", "carried"].values().map((wanted) =>
    verdicts.find(({ result }) => result === wanted)
  ).find(Boolean) ?? verdicts[0] ?? needless("it is empty");
}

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

export class Importer {
  readonly #settings: Record<string, unknown> = { keymap: "tmux", tmux_tools: true };
  readonly #outcomes: Imported[] = [];
  readonly #variables = new Map([["HOME", homeFolder()], [
    "XDG_CONFIG_HOME",
    folderOf(configFolder()),
  ]]);
  /** Options that only the bar is made from. */
  readonly #options = new Map<string, string>();
  /** By table, what each key runs. */
  readonly #keys = {
    keys: new Map<string, string>(),
    direct_keys: new Map<string, string>(),
    scrollback_keys: new Map<string, string>(),
  };
  readonly #unbound = new Set<string>();
  readonly #repeating = new Set<string>();
  readonly #passed: Record<string, string[]> = {};
  readonly #colours: Record<string, string | number> = {};
  readonly #read = new Set<string>();

  run(path: string): { settings: Record<string, unknown>; outcomes: Imported[] } {
    this.#readFile(path);
    const settings = { ...this.#settings, ...this.#bar() },
      prefix = settings.prefix as string ?? TMUX_PREFIX;
    const usual = makeKeymap({ ...DEFAULT_CONFIG, keymap: "tmux" }, COMMANDS).chords;
    this.#keys.direct_keys.delete(prefix);
    if (this.#keys.keys.get(prefix) === "send_prefix") this.#keys.keys.delete(prefix);
    for (const [table, keys] of Object.entries(this.#keys)) {
      const lines = new Set([
        ...keys.values(),
        ...table === "keys"
          ? [...this.#unbound].flatMap((key) =>
            usual.has(key) ? formatInvocation(usual.get(key)!) : []
          )
          : [],
      ]);
      // A command that is listed has only the keys that it lists, and in tmux it would keep its others.
      const keptFor = (line: string): string[] =>
        table === "keys"
          ? keysOf(usual, line).filter((key) =>
            !keys.has(key) && !this.#unbound.has(key) && key !== prefix
          )
          : [];
      const entries = [...lines].map((
        line,
      ) => [line, [...keptFor(line), ...keys.keys().filter((key) => keys.get(key) === line)]]);
      if (entries.length > 0) settings[table] = Object.fromEntries(entries);
    }
    for (
      const [name, table] of Object.entries({ pass_keys: this.#passed, colours: this.#colours })
    ) {
      if (Object.keys(table).length > 0) settings[name] = table;
    }
    const repeating = [...this.#repeating].filter((key) => this.#keys.keys.has(key));
    if (repeating.length > 0) settings.repeat_keys = repeating;
    return { settings, outcomes: this.#outcomes };
  }

  #readFile(path: string): void {
    this.#read.add(realPathOf(path) ?? path);
    const skipping: boolean[] = [];
    // A statement at a time, since each may set a variable that the next uses.
    for (const { text } of this.#statementsIn(path)) {
      const [[word, ...rest]] = this.#parse(text), at = this.#outcomes.length;
      let verdict = needless("it only chooses among other lines");
      if (word === "%if") skipping.push(!isTrue(this.#format(rest[0] ?? "")));
      else if (word === "%elif") {
        skipping.push(!skipping.pop() || !isTrue(this.#format(rest[0] ?? "")));
      } else if (word === "%else") skipping.push(!skipping.pop());
      else if (word === "%endif") skipping.pop();
      else {verdict = skipping.includes(true)
          ? needless("its condition does not hold here")
          : this.#all(this.#parse(text), path);}
      this.#outcomes.splice(at, 0, { line: text, ...verdict });
    }
  }

  #statementsIn(path: string): Statement[] {
    try {
      return parseStatements(readText(path), () => "");
    } catch (error) {
      throw new MuxError(
        /^\d+$/.test(codeOf(error))
          ? `${path}:${codeOf(error)}: ${messageOf(error)}`
          : messageOf(error),
        { status: BAD_INPUT },
      );
    }
  }

  #parse(text: string): string[][] {
    return parseStatements(text, (name) => this.#variables.get(name) ?? Deno.env.get(name)).flatMap(
      ({ commands }) => commands,
    );
  }

  #format(text: string): string {
    const variable = (name: string): string | undefined =>
      name === "version" ? TMUX_VERSION : this.#variables.get(name) ?? Deno.env.get(name);
    return expandFormat(text, {
      variable,
      option: (name) => this.#options.get(name),
      each: () => [],
    });
  }

  #all(commands: string[][], path: string): Verdict {
    return together(commands.map((words) => {
      try {
        return this.#one(words, path);
      } catch (error) {
        return left(messageOf(error));
      }
    }));
  }

  #one([word, ...words]: string[], path: string): Verdict {
    const [, variable, value] = /^(\w+)=(.*)$/s.exec(word === "%hidden" ? words[0] : word) ?? [];
    if (variable) {
      return this.#variables.set(variable, value), needless("its value is put in where it is used");
    }
    const name = fullNameOf(word);
    if (name === "bind-key") return this.#bind(new Flags(name, "cnN:rT:t:", words));
    if (name === "unbind-key") return this.#unbind(new Flags(name, "anqT:t:", words));
    if (/^set-(window-)?option$/.test(name)) {
      return this.#set(new Flags(name, "aFgopqst:uUw", words));
    }
    if (name === "source-file") {
      return together(new Flags(name, "Fnqv", words).words.map((one) => this.#source(one, path)));
    }
    if (name === "if-shell") return this.#choose(new Flags(name, "bFt:", words), path);
    if (name === "run-shell" && NEEDLESS_PLUGINS.test(words.join(" "))) {
      return needless("mux needs no plugin for that");
    }
    if (name === "set-environment" && /TMUX_PLUGIN|TMUX_VERSION/.test(words.join(" "))) {
      return needless("only tmux's plugins and versions need it");
    }
    if (name === "new-session" && words.length === 0) {
      return needless("mux makes a session when there is none");
    }
    return name === "display-message"
      ? needless("it only says that the file has been read")
      : left(`mux runs no ${name} as it starts`);
  }

  #source(pattern: string, from: string): Verdict {
    const full = withoutTilde(
      this.#format(pattern.replaceAll("#{d:current_file}", folderOf(from))),
    );
    const path = full.startsWith("/") ? full : `${folderOf(from)}/${full}`, folder = folderOf(path);
    const found = namesIn(folder).filter((name) => globPattern(nameOf(path)).test(name)).sort().map(
      (name) => `${folder}/${name}`,
    );
    if (found.length === 0) return needless("there is no such file here");
    for (const one of found) {
      if (this.#read.size >= MAX_FILES) return left(`at most ${MAX_FILES} files are read`);
      if (!this.#read.has(realPathOf(one) ?? one)) this.#readFile(one);
    }
    return carried("its statements follow");
  }

  /** Only the usual tests can be decided without running them. */
  #choose(flags: Flags, path: string): Verdict {
    const [test = "", ifSo = "", ifNot = ""] = flags.words;
    if (
      NEEDLESS_PLUGINS.test(test + ifSo) ||
      (CLIPBOARD_PROGRAMS.test(test + ifSo) && !/source/.test(ifSo))
    ) return needless();
    const [, isNegated, file] =
      /^(?:test|\[\[?)\s+(!\s+)?-[efdrs]\s+["']?([^\s"']+)["']?\s*(?:\]\]?)?$/.exec(test.trim()) ??
        [];
    const system = /uname|OSTYPE/.test(test)
      ? /darwin|linux/i.exec(test)?.[0].toLowerCase()
      : undefined;
    const version = /tmux -V|_version/i.test(test)
      ? /(<|>|-l[te]|-g[te])/.exec(test.replace(/>\s*\/dev\/null/g, ""))?.[1]
      : undefined;
    const holds = flags.has("F")
      ? isTrue(this.#format(test))
      : file
      ? !statOf(file.replace(/^(~|\$HOME)(?=\/)/, homeFolder)) === !!isNegated
      : system
      ? (system === Deno.build.os) !== /!=|grep -\w*v/.test(test)
      : version
      ? />|g/.test(version)
      : undefined;
    if (holds === undefined) return left("its test would have to be run");
    return (holds ? ifSo : ifNot) === ""
      ? needless("its condition does not hold here")
      : this.#all(this.#parse(holds ? ifSo : ifNot), path);
  }

  #set(flags: Flags): Verdict {
    const [name = "", given = "on"] = flags.words,
      settings = this.#settings,
      isOn = /^(on|1|yes)$/.test(given);
    const value = flags.has("F") ? this.#format(given) : given,
      set = (key: string, to: unknown): Verdict => (settings[key] = to, carried(key));
    const [, part, aspect] = /^(.*)-(style|fg|bg|attr)$/.exec(name) ?? [];
    if (flags.has("u")) return needless("it sets an option back");
    if (name === "@plugin" || name === "@tpm_plugins") {
      if (!value.includes("vim-tmux-navigator")) {
        return NEEDLESS_PLUGINS.test(value)
          ? needless("mux needs no plugin for that")
          : left("mux runs no plugins");
      }
      for (
        const [key, side] of Object.entries({
          "C-h": "left",
          "C-j": "down",
          "C-k": "up",
          "C-l": "right",
        })
      ) {
        this.#keys.direct_keys.set(key, `focus_${side}`);
        this.#passed[key] = VIM_PROGRAMS;
      }
      return carried("pass_keys");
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
        words = aspect === "style" ? this.#format(value) : `${aspect}=${value}`;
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

  #tableOf(flags: Flags): "keys" | "direct_keys" | "scrollback_keys" | undefined {
    const table = flags.get("T") ?? flags.get("t") ?? (flags.has("n") ? "root" : "prefix");
    return table === "prefix"
      ? "keys"
      : table === "root"
      ? "direct_keys"
      : /copy/.test(table)
      ? "scrollback_keys"
      : undefined;
  }

  #unbind(flags: Flags): Verdict {
    const table = this.#tableOf(flags), key = parseKey(flags.words[0] ?? "");
    if (!table || !key) return needless("mux has no such key");
    this.#keys[table].delete(formatKey(key));
    if (table === "keys") this.#unbound.add(formatKey(key));
    return carried(table);
  }

  #bind(flags: Flags): Verdict {
    const [name = "", ...words] = flags.words,
      table = this.#tableOf(flags),
      parsed = parseKey(name.replace(/^\^(?=.$)/, "C-"));
    if (/Mouse|Wheel|Click/.test(name)) {
      return needless("mux's mouse scrolls, selects and copies already");
    }
    if (!table || !parsed) {
      return left(table ? `mux has no key ${name}` : "mux has no key tables of your own");
    }
    const key = formatKey(parsed),
      bound = (line: string): Verdict => (this.#keys[table].set(key, line), carried(table));
    if (table === "keys") this.#repeating[flags.has("r") ? "add" : "delete"](key);
    let commands = words.length === 1 ? this.#parse(words[0]) : splitCommands(words);
    const text = words.join(" ");
    if (table === "scrollback_keys") {
      const action = /\bcopy-(selection|pipe)/.test(text)
        ? "copy"
        : text.split(/[\s"']+/).map((word) => COPY_ACTIONS[word]).find(Boolean);
      if (action) return bound(action);
      return /^select-?p/.test(text)
        ? needless("keys that need no prefix work in the scrollback too")
        : left("the scrollback has no such action");
    }
    if (/^source/.test(text) || /tmux\.conf/.test(text) && /source/.test(text)) {
      return needless("mux reads its config again when it changes");
    }
    if (CLIPBOARD_PROGRAMS.test(text)) {
      return /\bpaste-?b/.test(text)
        ? left("mux never reads the clipboard; paste with your terminal's key")
        : needless("every copy goes to the clipboard");
    }
    if (/^if/.test(text) && /vim|fzf/i.test(text)) {
      const [, ifSo = "", ifNot = ""] = new Flags("if-shell", "bFt:", commands[0].slice(1)).words;
      if (ifSo.startsWith("send") && table === "direct_keys") {
        [this.#passed[key], commands] = [VIM_PROGRAMS, this.#parse(ifNot)];
      }
    }
    const spelled = commands.map(([word, ...rest]) =>
      [fullNameOf(word), ...rest.map(quoteArgument)].join(" ")
    );
    const own = OWN_COMMANDS.find(([pattern]) => pattern.test(spelled[0] ?? ""));
    if (own && spelled.slice(1).every((line) => line.startsWith("display-message"))) {
      return bound(spelled[0].replace(...own));
    }
    for (const words of commands) {
      const { name, flags } = readCommand(words);
      if (
        name.startsWith("set-") && (SET_IN_CONFIG[flags.words[0]] || flags.words[0] === "status")
      ) return left(`a key cannot change ${flags.words[0]}`);
    }
    return spelled.length > 0 ? bound(`tmux ${spelled.join(" ; ")}`) : left("it has no command");
  }
}
