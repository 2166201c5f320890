/** One ssh connection: dialling, logging in, and starting a command. */

import type { Buffer } from "node:buffer";
import { connect, type Socket } from "node:net";
import { delay } from "../../../system/clock.ts";
import { messageOf, MuxError } from "../../../system/errors.ts";
import { declined } from "../../question.ts";
import { Banner } from "../../banner.ts";
import { LOGIN_FAILURES, type SshOptions } from "../client.ts";
import { Attempts } from "./auth.ts";
import { type LoginSettings, settingsFor } from "./config.ts";
import { Dialogue } from "./dialogue.ts";
import { HostCheck } from "./host_check.ts";

// @ts-types="@types/ssh2"
import ssh2, { type ClientChannel, type ExecOptions, type PseudoTtyOptions } from "ssh2";

/** Until the server shows its key. The same as OpenSSH is given. */
const CONNECT_PATIENCE_MS = 10_000;
/** Time for a goodbye to leave, after which a stalled link is cut. */
const GOODBYE_MS = 1000;
/** Four silent rounds notice a dead link within 10 s. Rounds, not the clock, so a sleep is not one. */
const KEEPALIVE_MS = 2000, SILENT_ROUNDS = 4;

const SYMPTOMS: readonly [RegExp, keyof typeof LOGIN_FAILURES][] = [
  [/ECONNREFUSED/, "refused"],
  [/ENOTFOUND|EAI_/, "unknownName"],
  [/ETIMEDOUT/, "timedOut"],
  [/Too many authentication failures/, "rejected"],
];

export interface LoginOptions extends SshOptions {
  /** Probe the server, and fail when it falls silent. For commands with no heartbeat of their own. */
  keepAlive?: boolean;
  /** Print banners, wherever the questions go. */
  printsBanner?: boolean;
}

export interface StartOptions {
  pty?: PseudoTtyOptions;
}

/** A command that runs on the host. */
export interface Running {
  channel: ClientChannel;
  /** Settles once its output has been read: undefined if a signal or a lost link ended it. */
  status: Promise<number | undefined>;
}

function explain(error: Error & { code?: unknown }): MuxError {
  const symptom = SYMPTOMS.find(([pattern]) => pattern.test(`${error.code} ${error.message}`));
  if (symptom) return LOGIN_FAILURES[symptom[1]]();
  return new MuxError(messageOf(error).slice(0, 300), { code: "lost" });
}

/** A connection that has logged in. */
export class Login {
  /** Why the connection is over, once it is. */
  failure: Error | undefined;
  readonly #client = new ssh2.Client();
  readonly #over = Promise.withResolvers<never>();
  /** Resolves when the connection is over. */
  readonly over: Promise<void> = this.#over.promise.catch(() => {});
  readonly #check: HostCheck;
  readonly #socket: Socket;

  private constructor(readonly settings: LoginSettings) {
    this.#check = new HostCheck(settings);
    const { hostName: host, port, family } = settings;
    this.#socket = connect({ host, port, family }).setNoDelay(true);
    this.#client.on("error", (error) => {
      // A key that cannot sign is not the end: the next one is tried.
      if (error.level !== "agent") this.#fail(explain(error));
    });
    this.#client.on("close", () => {
      this.#fail(new MuxError("the connection was lost", { code: "lost" }));
    });
  }

  /** Logs in to `destination`, and starts `command` there, or a login shell. */
  static async run(
    destination: string,
    command: string | undefined,
    options: LoginOptions & StartOptions,
  ): Promise<Running & { login: Login }> {
    const { signal } = options;
    signal?.throwIfAborted();
    const settings = settingsFor(destination), login = new Login(settings);
    const dialogue = new Dialogue(settings.batchMode ? "never" : options.prompting);
    const banner = new Banner({
      prompting: options.printsBanner ? "terminal" : options.prompting,
      onBanner: options.onBanner,
      onDecline: () => login.#fail(declined()),
    });
    login.#client.on("banner", (text) => login.#check.accepted && banner.add(text, true));
    const abort = (): void => login.#fail(signal?.reason);
    signal?.addEventListener("abort", abort);
    try {
      await login.#logIn(dialogue, options.keepAlive ?? false);
      const forwards = options.forwardAgent && settings.agent && !login.#check.doubtful;
      // A server that refuses the agent still runs the command.
      const withAgent = forwards && await login.start(command, options.pty, true).catch(() => {});
      return { login, ...withAgent || await login.start(command, options.pty, false) };
    } catch (error) {
      login.#fail(error);
      throw login.failure;
    } finally {
      signal?.removeEventListener("abort", abort);
      banner.end();
      await dialogue.end();
    }
  }

  /** Says goodbye. */
  close(): void {
    this.#client.end();
    Deno.unrefTimer(setTimeout(() => this.#socket.destroy(), GOODBYE_MS));
  }

  readonly #fail = (error: unknown): void => {
    this.failure ??= error instanceof Error ? error : new MuxError(messageOf(error));
    this.#over.reject(this.failure);
    this.#socket.destroy();
  };

  async #logIn(dialogue: Dialogue, keepAlive: boolean): Promise<void> {
    const attempts = new Attempts(this.settings, dialogue, this.#fail);
    const timer = setTimeout(() => this.#fail(LOGIN_FAILURES.timedOut()), CONNECT_PATIENCE_MS);
    try {
      const ready = new Promise<void>((resolve) =>
        this.#client.once("ready", () => this.#isVerified() && resolve())
      );
      this.#client.connect({
        sock: this.#socket,
        username: this.settings.user,
        agent: this.settings.agent,
        algorithms: { serverHostKey: this.#check.algorithms, compress: ["none"] },
        readyTimeout: 0,
        keepaliveInterval: keepAlive ? KEEPALIVE_MS : 0,
        // The library counts only replies, which a flood can hold up on a link that is fine.
        keepaliveCountMax: Infinity,
        hostVerifier: (key: Buffer, accept: (accepted: boolean) => void): void => {
          clearTimeout(timer);
          if (this.#check.accepted === key.toString("base64")) return accept(true);
          // On a later turn: promises can run inside the library's key exchange, which then hangs.
          this.#check.verify(key.toString("base64"), dialogue).then(() => delay(0))
            .then(() => this.failure ?? accept(true)).catch(this.#fail);
        },
        authHandler: (offered, _partial, attempt): void => {
          if (!this.#isVerified()) return;
          attempts.next(offered, this.#check.doubtful)
            .then((next) => this.failure ?? attempt(next)).catch(this.#fail);
        },
      });
      await Promise.race([ready, this.#over.promise]);
    } finally {
      clearTimeout(timer);
    }
    if (keepAlive) this.#watchForSilence();
  }

  /** The library hears the server while its key is still in question. One that runs ahead fails. */
  #isVerified(): boolean {
    if (this.#check.accepted === undefined) this.#fail(LOGIN_FAILURES.keyUnknown());
    return this.failure === undefined;
  }

  #watchForSilence(): void {
    let heard = 0, silentRounds = 0;
    const timer = setInterval(() => {
      silentRounds = this.#socket.bytesRead === heard ? silentRounds + 1 : 0;
      heard = this.#socket.bytesRead;
      if (silentRounds >= SILENT_ROUNDS) this.#fail(LOGIN_FAILURES.timedOut());
    }, KEEPALIVE_MS);
    this.over.then(() => clearInterval(timer));
  }

  start(
    command: string | undefined,
    pty: PseudoTtyOptions | undefined,
    agentForward: boolean,
  ): Promise<Running> {
    const started = new Promise<Running>((resolve, reject) => {
      // The exit can arrive with the reply, so the listener cannot wait for a later turn.
      const opened = (error: Error | undefined, channel: ClientChannel): void => {
        if (error) return reject(explain(error));
        channel.on("error", this.#fail);
        const status = new Promise<number | undefined>((settle) =>
          channel.once("close", (code?: number | null) => settle(code ?? undefined))
        );
        resolve({ channel, status });
      };
      // The library takes `agentForward` for both, though its types list it for neither.
      const options = { pty, agentForward } as ExecOptions;
      if (command === undefined) this.#client.shell(pty ?? false, options, opened);
      else this.#client.exec(command, options, opened);
    });
    return Promise.race([started, this.#over.promise]);
  }
}
