/** Choosing each attempt to log in. */

import type { Buffer } from "node:buffer";
// @ts-types="@types/ssh2"
import ssh2, {
  type AnyAuthMethod,
  type IdentityCallback,
  type ParsedKey,
  type Prompt,
  type SignCallback,
  type SigningRequestOptions,
} from "ssh2";
import { LOGIN_FAILURES } from "../client.ts";
import type { LoginSettings, Method } from "./config.ts";
import type { Dialogue } from "./dialogue.ts";
import { identities, MAX_TRIES, type SigningKey } from "./identities.ts";

/** One key in the shape of an agent, which is how the library lets a signature take its time. */
class OneKey extends ssh2.BaseAgent<ParsedKey> {
  signed = false;

  constructor(readonly identity: SigningKey, readonly fail: (error: unknown) => void) {
    super();
  }

  getIdentities(done: IdentityCallback<ParsedKey>): void {
    done(undefined, [this.identity.key]);
  }

  sign(
    _key: ParsedKey,
    data: Buffer,
    options: SigningRequestOptions | SignCallback,
    done?: SignCallback,
  ): void {
    this.identity.sign(data, options as SigningRequestOptions).then((signature) => {
      this.signed = signature !== undefined;
      done?.(signature ? undefined : new Error("the key cannot sign"), signature);
    }).catch(this.fail);
  }
}

/** The attempts of one login. `fail` ends it from inside an attempt. */
export class Attempts {
  readonly #identities: AsyncGenerator<SigningKey>;
  readonly #tries = { "keyboard-interactive": 0, password: 0 };
  #lastKey: OneKey | undefined;
  #wantedToAsk = false;

  constructor(
    readonly settings: LoginSettings,
    readonly dialogue: Dialogue,
    readonly fail: (error: unknown) => void,
  ) {
    this.#identities = identities(
      settings,
      async (path) =>
        this.#mayAsk() ? await dialogue.ask("secret", `Passphrase for ${path}: `) : undefined,
    );
  }

  /**
   * The next attempt among the methods that the server has `offered`; rejects when none is left.
   * A `doubtful` host is sent no typed secret.
   */
  async next(offered: readonly string[] | null, doubtful: boolean): Promise<AnyAuthMethod> {
    // A key may have been only the first factor, and the library does not pass on what is left.
    const stale = this.#lastKey?.signed;
    this.#lastKey = undefined;
    if (offered === null || stale) return { type: "none", username: this.settings.user };
    for (const method of this.settings.methods) {
      if (!offered.includes(method) || (doubtful && method !== "publickey")) continue;
      const attempt = await this.#attempt(method);
      if (attempt) return attempt;
    }
    if (this.#wantedToAsk) throw LOGIN_FAILURES.needsAnswer();
    throw doubtful ? LOGIN_FAILURES.keyChanged() : LOGIN_FAILURES.rejected();
  }

  async #attempt(type: Method): Promise<AnyAuthMethod | undefined> {
    const { user: username, hostName } = this.settings, account = `${username}@${hostName}`;
    if (type === "publickey") {
      const { done, value } = await this.#identities.next();
      if (done) return undefined;
      return { type: "agent", username, agent: this.#lastKey = new OneKey(value, this.fail) };
    }
    if (!this.#mayAsk() || this.#tries[type]++ >= MAX_TRIES) return undefined;
    if (type === "password") {
      const password = await this.dialogue.ask("secret", `Password for ${account}: `);
      return { type, username, password };
    }
    // A server that fails without asking anything would only do so again.
    const tries = this.#tries[type];
    this.#tries[type] = MAX_TRIES;
    return {
      type,
      username,
      prompt: (name, instructions, _language, prompts, finish) => {
        this.#tries[type] = tries;
        this.#answer(account, [name, instructions], prompts).then(finish).catch(this.fail);
      },
    };
  }

  /** The server words these, so each carries the account, lest it pass for a local passphrase. */
  async #answer(account: string, heading: string[], prompts: Prompt[]): Promise<string[]> {
    const answers: string[] = [];
    for (const { prompt, echo } of prompts) {
      const text = [...heading.splice(0).filter(Boolean), prompt].join("\n");
      answers.push(await this.dialogue.ask(echo ? "visible" : "secret", `(${account}) ${text}`));
    }
    return answers;
  }

  #mayAsk(): boolean {
    this.#wantedToAsk ||= !this.dialogue.mayAsk;
    return this.dialogue.mayAsk;
  }
}
