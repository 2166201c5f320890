/** The client's machine in tests: a private home, and terminals that run mux. */

import unicode11 from "@xterm/addon-unicode11";
import xterm from "@xterm/headless";
import { libc } from "../../daemon/os/libc.ts";
import { type Exit, Pty } from "../../daemon/os/pty.ts";
import { C } from "../../system/platform.ts";
import { concatBytes, toBytes, toText } from "../../term/bytes.ts";
import type { Size } from "../../term/screen/cell.ts";
import { WholeFrames } from "./frames.ts";

const DIST = new URL("../../dist", import.meta.url).pathname;
export const MUX = `${DIST}/mux`;
const SIZE = { cols: 150, rows: 31 };
/** Enough for a loaded machine. The variable makes a failing test fail sooner. */
export const PATIENCE_MS = Number(Deno.env.get("MUX_TEST_PATIENCE_MS") ?? 30_000);

type Env = Record<string, string>;

/** Resolves once `holds` does. */
export async function until(holds: () => boolean | Promise<boolean>, what: string): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !await holds();) {
    if (performance.now() > deadline) throw new Error(`timed out waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** How a terminal differs from the usual one. */
export interface ScreenOptions {
  size?: Size;
  cwd?: string;
  /** It answers no queries, which leaves that to the test. */
  mute?: boolean;
}

/** A program on a pty, as xterm.js shows it. */
export class Screen {
  readonly terminal: xterm.Terminal;
  /** Each text that has been copied with OSC 52. */
  readonly copies: string[] = [];
  /** While set, nothing is read, as on a terminal that has frozen. */
  paused = false;
  readonly #chunks: Uint8Array[] = [];
  readonly #pty: Pty;
  #isDrained = false;
  /** Input that the program has had no room for yet. */
  readonly #unsent: Uint8Array[] = [];
  #open = true;
  #exit: Exit | undefined;
  #onOutput = (_: Uint8Array): void => {};

  constructor(argv: string[], env: Env, { size = SIZE, cwd = env.HOME, mute }: ScreenOptions = {}) {
    this.terminal = new xterm.Terminal({ ...size, allowProposedApi: true, logLevel: "off" });
    this.terminal.loadAddon(new unicode11.Unicode11Addon());
    this.terminal.unicode.activeVersion = "11";
    this.terminal.parser.registerOscHandler(52, (body) => {
      this.copies.push(toText(Uint8Array.fromBase64(body.split(";")[1])));
      return true;
    });
    this.#pty = Pty.spawn({ path: "/usr/bin/env", argv: ["env", ...argv], env, cwd }, size);
    if (!mute) this.terminal.onData((reply) => this.type(reply));
    this.#drain().then(() => this.#isDrained = true);
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** Types `text`, however long it is. */
  type(text: string): void {
    if (this.#unsent.push(toBytes(text)) === 1) this.#send();
  }

  /** Pastes `text`, in brackets if the program has asked for them. */
  paste(text: string): void {
    this.type(this.terminal.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text);
  }

  resize(size: Size): void {
    this.terminal.resize(size.cols, size.rows);
    this.#pty.resize(size);
  }

  /** The exit status (128 + N for signal N), once all that the program wrote is on the screen. */
  async exited(): Promise<number> {
    await until(() => this.#hasExited(), "the program to exit");
    await until(() => this.#isDrained, "the end of the program's output");
    let isParsed = false;
    this.terminal.write("", () => isParsed = true);
    await until(() => isParsed, "the output to be parsed");
    return this.#exit!.signal ? 128 + this.#exit!.signal : this.#exit!.code;
  }

  /** Types the ASCII character `key`, and resolves as its echo is read, before that is parsed. */
  echo(key: string): Promise<void> {
    return new Promise((resolve) => {
      this.#onOutput = (bytes) => void (bytes.includes(key.charCodeAt(0)) && resolve());
      this.type(key);
    });
  }

  text(): string {
    const buffer = this.terminal.buffer.active;
    const line = (y: number) => buffer.getLine(buffer.baseY + y)!.translateToString(true);
    return Array.from({ length: this.terminal.rows }, (_, y) => line(y)).join("\n");
  }

  /** Everything that the program has written. */
  written(): string {
    return toText(concatBytes(this.#chunks));
  }

  /** Resolves as soon as the screen shows `wanted`, or satisfies it. */
  async waitFor(wanted: string | RegExp | ((text: string) => boolean)): Promise<void> {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    const check = (): void => {
      const text = this.text();
      if (typeof wanted === "function") wanted(text) && resolve();
      else if (typeof wanted === "string" ? text.includes(wanted) : wanted.test(text)) resolve();
    };
    const watch = this.terminal.onWriteParsed(check);
    const timer = setTimeout(
      () => reject(new Error(`no ${wanted} in\n${this.text()}`)),
      PATIENCE_MS,
    );
    check();
    await promise.finally(() => (clearTimeout(timer), watch.dispose()));
  }

  async close(): Promise<void> {
    if (!this.#open) return;
    this.#open = false;
    this.paused = false;
    if (!this.#hasExited()) this.#pty.signal(1);
    await this.exited();
    this.#pty.close();
  }

  #hasExited(): boolean {
    return (this.#exit ??= this.#pty.reap()) !== undefined;
  }

  async #send(): Promise<void> {
    while (this.#open && this.#unsent.length > 0) {
      const bytes = this.#unsent[0], count = this.#pty.write(bytes);
      if (count < 0 || count === bytes.length) this.#unsent.shift();
      else if (count > 0) this.#unsent[0] = bytes.subarray(count);
      else await libc.pollOnThread(new Int32Array([this.#pty.fd, C.POLLOUT]), 1, 100);
    }
  }

  async #drain(): Promise<void> {
    const buffer = new Uint8Array(64 * 1024), readable = new Int32Array([this.#pty.fd, C.POLLIN]);
    const frames = new WholeFrames((bytes) => this.terminal.write(bytes));
    for (let count; (count = this.#pty.read(buffer)) >= 0;) {
      if (count > 0) {
        const bytes = buffer.slice(0, count);
        this.#chunks.push(bytes);
        this.#onOutput(bytes);
        frames.write(bytes);
      } else if (!this.#open) await new Promise((resolve) => setTimeout(resolve, 5));
      await libc.pollOnThread(readable, 1, 100);
      while (this.paused) await new Promise((resolve) => setTimeout(resolve, 5));
    }
    frames.flush();
  }
}

/** What to run, where, and with which further variables. */
export interface RunOptions {
  program?: string;
  cwd?: string;
  env?: Env;
}

/** Its ssh reads the given `Host` blocks and nothing else; any other name leads nowhere. */
export class Laptop implements AsyncDisposable {
  readonly home: string = Deno.realPathSync(Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-" }));
  readonly env: Env = {
    HOME: this.home,
    PATH: `${DIST}:${Deno.env.get("PATH")}`,
    SHELL: "/bin/sh",
    TERM: "xterm-256color",
    MUX_SOCK: `${this.home}/mux.sock`,
    MUX_SSH: `ssh -F ${this.home}/ssh_config`,
    XDG_STATE_HOME: `${this.home}/state`,
    XDG_CONFIG_HOME: `${this.home}/config`,
    XDG_CACHE_HOME: `${DIST}/cache`,
  };
  readonly #screens: Screen[] = [];

  constructor(...hosts: string[]) {
    const rest = "Host *\n  HostName 127.0.0.1\n  Port 1\n";
    Deno.writeTextFileSync(`${this.home}/ssh_config`, hosts.join("") + rest);
  }

  /** Starts mux, or another `program`, with no terminal. */
  spawn(
    args: string[],
    { env = {}, cwd = this.home, program = MUX }: RunOptions = {},
  ): Deno.ChildProcess {
    return new Deno.Command(program, {
      args,
      env: { ...this.env, ...env },
      clearEnv: true,
      cwd,
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
  }

  /** Runs mux with no terminal. */
  async run(args: string[], { stdin = "", ...options }: RunOptions & { stdin?: string } = {}) {
    const child = this.spawn(args, options);
    await new Blob([stdin]).stream().pipeTo(child.stdin);
    // A command that hangs fails its test, and not the whole run.
    const timer = setTimeout(() => child.kill(), 3 * PATIENCE_MS);
    const { code, stdout, stderr } = await child.output().finally(() => clearTimeout(timer));
    return { code, stdout: toText(stdout), stderr: toText(stderr) };
  }

  /** Runs mux, or another `program`, on a terminal. */
  open(
    args: string[],
    { env, program = "mux", ...options }: RunOptions & ScreenOptions = {},
  ): Screen {
    this.#screens.push(new Screen([program, ...args], { ...this.env, ...env }, options));
    return this.#screens.at(-1)!;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#screens.map((screen) => screen.close()));
    await this.run(["d", "stop", "--force"]);
    await Deno.remove(this.home, { recursive: true });
  }
}
