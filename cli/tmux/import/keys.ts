/** Turning tmux's bindings into mux's tables of keys. */

import { DEFAULT_CONFIG } from "../../../state/config.ts";
import { formatKey, parseKey } from "../../../term/input/keys.ts";
import { COMMANDS } from "../../../wall/commands/table.ts";
import { formatInvocation } from "../../../wall/config/arguments.ts";
import { keysOf, makeKeymap } from "../../../wall/config/keymap.ts";
import { COPY_ACTIONS } from "../../../wall/tmux/copy_actions.ts";
import { SET_IN_CONFIG } from "../../../wall/tmux/option_table.ts";
import { readCommand, spellTmuxCommand } from "../../../wall/tmux/run.ts";
import { Flags, splitCommands } from "../../../wall/tmux/syntax.ts";
import { CLIPBOARD_PROGRAMS, NAVIGATOR_KEYS, OWN_COMMANDS, VIM_PROGRAMS } from "./rules.ts";
import { carried, left, needless, type Verdict } from "./verdict.ts";

export class ImportedKeys {
  /** By table, what each key runs. */
  readonly #keys = {
    keys: new Map<string, string>(),
    direct_keys: new Map<string, string>(),
    scrollback_keys: new Map<string, string>(),
  };
  readonly #unbound = new Set<string>();
  readonly #repeating = new Set<string>();
  readonly #passed: Record<string, string[]> = {};

  /** `parse` reads a line of tmux's commands. */
  constructor(readonly parse: (text: string) => string[][]) {}

  settings(prefix: string): Record<string, unknown> {
    const settings: Record<string, unknown> = {};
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
    if (Object.keys(this.#passed).length > 0) settings.pass_keys = this.#passed;
    const repeating = [...this.#repeating].filter((key) => this.#keys.keys.has(key));
    if (repeating.length > 0) settings.repeat_keys = repeating;
    return settings;
  }

  /** Those of the plugin vim-tmux-navigator. */
  addNavigator(): Verdict {
    for (const [key, side] of Object.entries(NAVIGATOR_KEYS)) {
      this.#keys.direct_keys.set(key, `focus_${side}`);
      this.#passed[key] = VIM_PROGRAMS;
    }
    return carried("pass_keys");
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

  unbind(flags: Flags): Verdict {
    const table = this.#tableOf(flags), key = parseKey(flags.words[0] ?? "");
    if (!table || !key) return needless("mux has no such key");
    this.#keys[table].delete(formatKey(key));
    if (table === "keys") this.#unbound.add(formatKey(key));
    return carried(table);
  }

  bind(flags: Flags): Verdict {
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
    let commands = words.length === 1 ? this.parse(words[0]) : splitCommands(words);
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
        [this.#passed[key], commands] = [VIM_PROGRAMS, this.parse(ifNot)];
      }
    }
    const spelled = commands.map(spellTmuxCommand);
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
