/** Turning a tmux config into mux's settings. It reads files, and runs nothing. */

import { readText } from "../../../state/files.ts";
import { configFolder } from "../../../state/folders.ts";
import { TMUX_VERSION } from "../../../state/shim.ts";
import { BAD_INPUT, codeOf, messageOf, MuxError } from "../../../system/errors.ts";
import {
  folderOf,
  homeFolder,
  nameOf,
  namesIn,
  realPathOf,
  statOf,
  withoutTilde,
} from "../../../system/paths.ts";
import { TMUX_PREFIX } from "../../../wall/config/tmux_keys.ts";
import { expandFormat, globPattern, isTrue } from "../../../wall/tmux/formats.ts";
import { fullNameOf } from "../../../wall/tmux/run.ts";
import { Flags, parseStatements, type Statement } from "../../../wall/tmux/syntax.ts";
import { ImportedKeys } from "./keys.ts";
import { ImportedOptions } from "./options.ts";
import { CLIPBOARD_PROGRAMS, NEEDLESS_PLUGINS } from "./rules.ts";
import { carried, type Imported, left, needless, together, type Verdict } from "./verdict.ts";

const MAX_FILES = 64;

export class Importer {
  readonly #outcomes: Imported[] = [];
  readonly #variables = new Map([["HOME", homeFolder()], [
    "XDG_CONFIG_HOME",
    folderOf(configFolder()),
  ]]);
  readonly #read = new Set<string>();
  readonly #keys = new ImportedKeys((text) => this.#parse(text));
  readonly #options = new ImportedOptions((text) => this.#format(text), this.#keys);

  run(path: string): { settings: Record<string, unknown>; outcomes: Imported[] } {
    this.#readFile(path);
    const options = this.#options.settings();
    const settings = {
      ...options,
      ...this.#keys.settings(options.prefix as string ?? TMUX_PREFIX),
    };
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
    if (name === "bind-key") return this.#keys.bind(new Flags(name, "cnN:rT:t:", words));
    if (name === "unbind-key") return this.#keys.unbind(new Flags(name, "anqT:t:", words));
    if (/^set-(window-)?option$/.test(name)) {
      return this.#options.set(new Flags(name, "aFgopqst:uUw", words));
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
}
