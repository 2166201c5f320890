/** One subject in a fresh home, with a client on it, and the steps that suites share. */

import { dirname } from "node:path";
import { toText } from "../../term/bytes.ts";
import { Client, SIZE } from "./client.ts";
import { Markers, printing, PROMPT } from "./markers.ts";
import { Family } from "./processes.ts";
import { BARE, EXECUTABLE, OLDER, type Subject } from "./subjects.ts";

export const HISTORY_LINES = 10_000;
/** For the work that follows a first paint or a split to finish. */
const SETTLE_MS = 500;
/** A slow subject gives fewer samples, and does not hold up the run. */
const ECHO_BUDGET_MS = 10_000;

export interface RigOptions {
  history?: number;
  env?: Record<string, string>;
  /** Set when the client's traffic passes through a relay in this process. */
  relayed?: boolean;
}

/** Disposing of it ends every process that was started since it was made. */
export class Rig implements Disposable {
  readonly home: string;
  readonly env: Record<string, string>;
  readonly family: Family = new Family();
  readonly markers: Markers = new Markers();
  /** The newest client. */
  client!: Client;
  readonly #clients: Client[] = [];

  constructor(readonly subject: Subject, folder: string, readonly options: RigOptions = {}) {
    const home = this.home = Deno.makeTempDirSync({ dir: folder });
    this.env = {
      PATH: Deno.env.get("PATH")!,
      HOME: home,
      TERM: "xterm-256color",
      COLORTERM: "truecolor",
      LANG: "C.UTF-8",
      SHELL: "/bin/sh",
      ENV: `${home}/shrc`,
      TMPDIR: home,
      XDG_RUNTIME_DIR: home,
      XDG_CACHE_HOME: `${folder}/cache`,
      MUX_SOCK: `${home}/mux.sock`,
      ZELLIJ_SOCKET_DIR: `${home}/zellij`,
      ZELLIJ_CONFIG_DIR: `${home}/.config/zellij`,
      ...options.env,
    };
    const files = {
      shrc: `PS1='${PROMPT} '\n`,
      ...subject.files(options.history ?? HISTORY_LINES),
    };
    for (const [name, text] of Object.entries(files)) {
      Deno.mkdirSync(dirname(`${home}/${name}`), { recursive: true });
      Deno.writeTextFileSync(`${home}/${name}`, text);
    }
  }

  /** Starts another client. */
  open(command: readonly string[] = this.subject.command, env = {}): Client {
    this.#clients.push(new Client(command, { ...this.env, ...env }, this.options.relayed));
    return this.client = this.#clients.at(-1)!;
  }

  /** Starts the first client, and waits until its shell is ready. */
  async start(): Promise<void> {
    await this.open().expect(PROMPT);
    await this.client.pause(SETTLE_MS);
  }

  /** Runs a shell command: the time from Enter until its end shows, and the bytes sent meanwhile. */
  async run(command: string): Promise<{ ms: number; bytes: number; marker: string }> {
    const { client } = this, marker = this.markers.next();
    client.type(`${command} && ${printing(marker)}`);
    await client.pause(150);
    const before = client.received, ms = await client.time("\r", marker);
    return { ms, bytes: client.received - before, marker };
  }

  /** Opens a pane to the right, and checks that it has the keyboard. The bare pty stays whole. */
  async split(): Promise<void> {
    if (this.subject === BARE) return;
    await this.client.press(this.subject.split);
    await this.client.pause(SETTLE_MS);
    await this.run(`[ $(stty size | cut -d' ' -f2) -le ${SIZE.cols / 2} ]`);
  }

  /** The output of a mux command that has to succeed. */
  async mux(...args: string[]): Promise<string> {
    const options = { args, env: this.env, clearEnv: true, cwd: this.home };
    const { success, stdout, stderr } = await new Deno.Command(
      this.subject.name === OLDER ? this.subject.command[0] : EXECUTABLE,
      options,
    ).output();
    if (!success) throw new Error(toText(stderr));
    return toText(stdout);
  }

  async detach(): Promise<void> {
    await this.client.press(this.subject.detach);
    await this.client.exited();
  }

  /** The milliseconds until each of `count` keys is echoed, typed at the shell's prompt. */
  async echoTimes(count: number): Promise<number[]> {
    const { client } = this, times = [], deadline = performance.now() + ECHO_BUDGET_MS;
    for (let i = 0; i < count && performance.now() < deadline; i++) {
      // Uneven gaps, so that keys do not fall into step with a frame timer.
      await client.pause(6 + i * 7 % 11);
      const key = this.markers.next();
      times.push(await client.time(key, key));
    }
    client.type("\x15");
    return times;
  }

  [Symbol.dispose](): void {
    for (const client of this.#clients) client.close();
    this.family.end();
  }
}
