/** Deciding whether a server is the host that was meant. */

// @ts-types="@types/ssh2"
import type { ServerHostKeyAlgorithm } from "ssh2";
import { messageOf, MuxError } from "../../../system/errors.ts";
import { folderOf, makeFolder } from "../../../system/paths.ts";
import { LOGIN_FAILURES } from "../client.ts";
import type { LoginSettings } from "./config.ts";
import type { Dialogue } from "./dialogue.ts";
import {
  fingerprint,
  judge,
  keysFor,
  type KnownKey,
  knownLine,
  knownName,
  typeOf,
  type Verdict,
} from "./known_hosts.ts";

/** In OpenSSH's order, and like it without RSA over SHA-1. */
const ALGORITHMS: readonly ServerHostKeyAlgorithm[] = [
  "ssh-ed25519",
  "ecdsa-sha2-nistp256",
  "ecdsa-sha2-nistp384",
  "ecdsa-sha2-nistp521",
  "rsa-sha2-512",
  "rsa-sha2-256",
];

/** These files can be far larger than mux's own, and are often `/dev/null`. */
function readKnownHosts(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound || error instanceof Deno.errors.NotADirectory) {
      return "";
    }
    throw new MuxError(`cannot read ${path}: ${messageOf(error)}`, { code: "refused" });
  }
}

/** The check of one login. */
export class HostCheck {
  /** The key has changed and the config lets that pass: no password or agent may go there. */
  doubtful = false;
  /** The key that has passed. */
  accepted: string | undefined;
  readonly #name: string;
  readonly #text: string;
  readonly #known: KnownKey[];

  constructor(readonly settings: LoginSettings) {
    const { hostKeyAlias, hostName, port, userKnownHosts, globalKnownHosts } = settings;
    this.#name = hostKeyAlias ?? knownName(hostName, port);
    this.#text = [...userKnownHosts, ...globalKnownHosts].map(readKnownHosts).join("\n");
    this.#known = keysFor(this.#text, this.#name);
  }

  /** Known types come first, or a host with several keys would seem to have changed. */
  get algorithms(): ServerHostKeyAlgorithm[] {
    const types = this.#known.filter(({ revoked }) => !revoked).map(({ type }) => type);
    const isKnown = (name: string): number => +types.includes(name.replace(/^rsa-.*/, "ssh-rsa"));
    return ALGORITHMS.toSorted((a, b) => isKnown(b) - isKnown(a));
  }

  /** Resolves if the login may go on. Once a key has passed, any further one is a change. */
  async verify(key: string, dialogue: Dialogue): Promise<void> {
    if (this.accepted !== undefined) throw LOGIN_FAILURES.keyChanged();
    const verdict = this.#judge(key), { strictness } = this.settings;
    if (verdict === "revoked") {
      const hint = "known_hosts marks it @revoked; the host needs a new key";
      throw new MuxError("host key revoked", { code: "refused", hint });
    }
    if (verdict === "changed") {
      if (strictness !== "no") throw LOGIN_FAILURES.keyChanged();
      this.doubtful = true;
    }
    if (verdict === "unknown") {
      const refused = strictness === "yes" ||
        (strictness === "ask" && !await this.#confirm(key, dialogue));
      if (refused) throw LOGIN_FAILURES.keyUnknown();
      this.#record(key);
    }
    this.accepted = key;
  }

  /** As in OpenSSH, a line without a port can vouch for any port, but cannot contradict one. */
  #judge(key: string): Verdict {
    const verdict = judge(this.#known, key), { hostKeyAlias, hostName } = this.settings;
    if (verdict !== "unknown" || hostKeyAlias !== undefined) return verdict;
    const portless = judge(keysFor(this.#text, hostName), key);
    return portless === "changed" ? "unknown" : portless;
  }

  async #confirm(key: string, dialogue: Dialogue): Promise<boolean> {
    if (!dialogue.mayAsk) return false;
    const print = fingerprint(key);
    const text = `${this.#name} is not a known host.\nIts ${typeOf(key)} key is ${print}.\n` +
      "Trust it, and connect (yes/no/[fingerprint])? ";
    for (;;) {
      const answer = (await dialogue.ask("visible", text)).trim();
      if (answer === print || /^yes$/i.test(answer)) return true;
      if (/^(no)?$/i.test(answer)) return false;
    }
  }

  #record(key: string): void {
    const { userKnownHosts: [path], hashKnownHosts } = this.settings;
    if (path === undefined) return;
    try {
      makeFolder(folderOf(path));
      const gap = /[^\n]$/.test(readKnownHosts(path)) ? "\n" : "";
      const line = knownLine(this.#name, key, hashKnownHosts);
      Deno.writeTextFileSync(path, gap + line, { append: true });
    } catch { /* On a read-only home the key holds for this login, as with OpenSSH. */ }
  }
}
