/** The hosts file. Edits work on its raw lines, so comments and even bad lines survive them. */

import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { encodingFault, readBytes, readText, replaceFile, splitLines, withLock } from "./files.ts";
import { stateFolder } from "./folders.ts";
import { type Host, isAway, parseHost } from "./host.ts";
import { HostNames } from "./host_names.ts";

/** Each host may cost a process and a poll a second. */
export const MAX_HOSTS = 256;

function namesHost(trimmed: string): boolean {
  return trimmed !== "" && !trimmed.startsWith("#");
}

/** The hosts in `text`, in order and without repeats. `path` is for the error. */
export function parseHosts(text: string, path: string): Host[] {
  const hosts = new Map<string, Host>();
  splitLines(text).forEach((raw, index) => {
    const line = raw.trim();
    if (!namesHost(line)) return;
    try {
      const fault = encodingFault(line);
      if (fault) throw new Error(fault);
      hosts.set(line, parseHost(line));
      if (hosts.size > MAX_HOSTS) throw new Error(`the limit is ${MAX_HOSTS} hosts`);
    } catch (error) {
      throw new MuxError(`${path}:${index + 1}: ${line.slice(0, 200)}: ${messageOf(error)}`, {
        status: BAD_INPUT,
        hint: "correct that line, or remove it with `mux hosts rm LINE`",
      });
    }
  });
  return [...hosts.values()];
}

/** The hosts file of one state folder. Its edits are for whoever holds that folder's lock. */
export class HostsFile {
  readonly path: string;

  constructor(readonly folder: string) {
    this.path = `${folder}/hosts`;
  }

  /** The hosts; throws at the first bad line. */
  load(): Host[] {
    return parseHosts(readText(this.path), this.path);
  }

  /** Every line that is not blank or a comment, good or bad, trimmed and without repeats. */
  lines(): string[] {
    return [...new Set(this.#raw().map((line) => line.trim()).filter(namesHost))];
  }

  /** How its hosts are named. */
  names(): HostNames {
    return new HostNames(this.lines());
  }

  /** Appends those of `lines` that are missing. */
  async record(lines: readonly string[]): Promise<void> {
    const known = this.lines();
    const missing = [...new Set(lines)].filter((line) => !known.includes(line) && !isAway(line));
    if (missing.length === 0) return;
    if (known.length + missing.length > MAX_HOSTS) {
      throw new MuxError(`${this.path} is full: the limit is ${MAX_HOSTS} hosts`);
    }
    const raw = this.#raw();
    // Rewriting text that was misread would destroy it.
    const fault = encodingFault(raw.join(""));
    if (fault) throw new MuxError(`${this.path}: ${fault}`, { status: BAD_INPUT });
    await replaceFile(this.path, [...raw, ...missing].map((line) => `${line}\n`).join(""));
  }

  /** Removes every copy of `line`. */
  async remove(line: string): Promise<void> {
    // A character for each byte, so that lines that are not UTF-8 are written back as they were.
    const chars = Array.from(readBytes(this.path) ?? [], (byte) => String.fromCharCode(byte));
    const encode = (raw: string) => Uint8Array.from(raw, (char) => char.charCodeAt(0));
    const kept = splitLines(chars.join(""))
      .filter((raw) => new TextDecoder().decode(encode(raw)).trim() !== line);
    await replaceFile(this.path, encode(kept.map((raw) => `${raw}\n`).join("")));
  }

  #raw(): string[] {
    return splitLines(readText(this.path));
  }
}

/** Adds those of `lines` that the hosts file of `folder` lacks. */
export function recordHosts(
  lines: readonly string[],
  folder: string = stateFolder(),
): Promise<void> {
  return withLock(folder, () => new HostsFile(folder).record(lines));
}

/** The host that `text` means on this user's command line. */
export function hostFromArgument(text: string): Host {
  return new HostsFile(stateFolder()).names().parse(text);
}
