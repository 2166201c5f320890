/** Collecting the options that ssh's config files give one host. */

import fs from "node:fs";
import { type Directive, type Line, LineType, parse } from "ssh-config";
import { readText } from "../../../state/files.ts";
import { messageOf, MuxError } from "../../../system/errors.ts";
import { folderOf } from "../../../system/paths.ts";
import { matchesList } from "./patterns.ts";

/** OpenSSH's own limit, which also ends a file that includes itself. */
export const MAX_INCLUDE_DEPTH = 16;

// ssh2's types bring in those of Node 18, which had no glob.
const { globSync } = fs as unknown as { globSync(pattern: string): string[] };

/** One line of a config file. */
export interface Option {
  /** As the file spells it. */
  name: string;
  words: string[];
  file: string;
  /** The `Match` criterion above it that cannot be judged, so that it may or may not apply. */
  doubt?: string;
}

/** The host whose options are wanted, and who asks. */
export interface Query {
  alias: string;
  /** Given in the destination, so it wins over the files. */
  user: string | undefined;
  localUser: string;
  home: string;
}

/** The failure for something that only OpenSSH can do. */
export function cannotHonour(what: string, file: string): MuxError {
  return new MuxError(`the built-in ssh cannot honour ${what} (in ${file})`, {
    code: "refused",
    hint: "install OpenSSH, and leave MUX_SSH unset",
  });
}

/** The failure for a config that is wrong. */
export function badConfig(file: string, cause: string): MuxError {
  return new MuxError(`${file}: ${cause}`, { code: "refused", hint: "correct that file" });
}

function directivesIn(lines: readonly Line[]): Directive[] {
  return lines.flatMap((line) =>
    line.type !== LineType.DIRECTIVE
      ? []
      : [line, ...("config" in line ? directivesIn([...line.config]) : [])]
  );
}

function optionsIn(file: string): Option[] {
  const text = readText(file);
  try {
    return directivesIn([...parse(text)]).map(({ param, value }) => ({
      name: param,
      words: typeof value === "string" ? [value] : value.map(({ val }) => val),
      file,
    }));
  } catch (error) {
    throw badConfig(file, messageOf(error));
  }
}

/**
 * The options that apply to a host, in the order they were met. The library only parses: its own
 * matching skips `Include`, runs commands, and lets `?` match nothing.
 */
export class HostOptions {
  readonly #options: Option[] = [];
  #finalPass: "unwanted" | "wanted" | "running" = "unwanted";

  constructor(readonly query: Query, files: readonly string[]) {
    for (const file of files) this.#read(file, folderOf(file), 0);
    if (this.#finalPass === "unwanted") return;
    this.#finalPass = "running";
    for (const file of files) this.#read(file, folderOf(file), 0);
  }

  /** Every option called one of `names`, which are in lower case. Throws if one in doubt would count. */
  all(...names: string[]): Option[] {
    const found = this.#options.filter(({ name }) => names.includes(name.toLowerCase()));
    const counted = names.includes("identityfile") ? found : found.slice(0, 1);
    const unsure = counted.find(({ doubt }) => doubt);
    if (unsure) throw cannotHonour(`Match ${unsure.doubt}`, unsure.file);
    return found.filter(({ doubt }) => !doubt);
  }

  /** The value in force: the first one given. */
  value(...names: string[]): string | undefined {
    return this.all(...names)[0]?.words[0];
  }

  get hostName(): string {
    const { alias } = this.query;
    const name = this.value("hostname")?.replace(/%[h%]/g, (token) => token === "%h" ? alias : "%");
    return (name ?? alias).toLowerCase();
  }

  get user(): string {
    return this.query.user ?? this.value("user") ?? this.query.localUser;
  }

  /** Relative includes start from `base`, however deep they are. */
  #read(file: string, base: string, depth: number, outerDoubt?: string): void {
    if (depth > MAX_INCLUDE_DEPTH) throw badConfig(file, "its includes go too deep");
    let applies = true, doubt = outerDoubt;
    for (const option of optionsIn(file)) {
      const name = option.name.toLowerCase();
      if (name === "host") {
        const host = this.#finalPass === "running" ? this.hostName : this.query.alias;
        applies = matchesList(option.words, host);
        doubt = outerDoubt;
      } else if (name === "match") {
        const { holds, unknown } = this.#match(option);
        applies = holds;
        doubt = outerDoubt ?? unknown;
      } else if (applies && name === "include") {
        for (const path of this.#included(option, base)) this.#read(path, base, depth + 1, doubt);
      } else if (applies) this.#options.push({ ...option, doubt });
    }
  }

  #included({ words, file }: Option, base: string): string[] {
    return words.flatMap((word) => {
      if (/%|\$\{|^~[^/]/.test(word)) throw cannotHonour(`Include ${word}`, file);
      const path = word.replace(/^~/, () => this.query.home);
      return globSync(path.startsWith("/") ? path : `${base}/${path}`).sort();
    });
  }

  /** `holds` goes by the criteria that can be judged; `unknown` is the first that cannot. */
  #match({ words }: Option): { holds: boolean; unknown?: string } {
    const rest = words.flatMap((word) => /^(!?[a-z]+)=(.*)$/is.exec(word)?.slice(1) ?? [word]);
    const { alias, localUser } = this.query;
    const subjects = new Map<string, () => string>([
      ["host", () => this.hostName],
      ["originalhost", () => alias.toLowerCase()],
      ["user", () => this.user],
      ["localuser", () => localUser],
      ["tagged", () => this.value("tag") ?? ""],
    ]);
    let holds = true, unknown: string | undefined;
    for (let word; (word = rest.shift()?.toLowerCase());) {
      const criterion = word.replace(/^!/, ""), wanted = criterion === word;
      if (criterion === "final" && this.#finalPass === "unwanted") this.#finalPass = "wanted";
      if (criterion === "all") holds &&= wanted;
      else if (criterion === "final" || criterion === "canonical") {
        holds &&= (this.#finalPass === "running") === wanted;
      } else {
        const list = rest.shift() ?? "", subject = subjects.get(criterion);
        const patterns = (criterion.endsWith("host") ? list.toLowerCase() : list).split(",");
        if (subject === undefined) unknown ??= criterion;
        else holds &&= (subject() ? matchesList(patterns, subject()) : list === "") === wanted;
      }
    }
    return { holds, unknown };
  }
}
