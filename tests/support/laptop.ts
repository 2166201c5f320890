/** The client's machine in tests of remote hosts: a private home, and terminals that run mux. */

import xterm from "@xterm/headless";
import { libc } from "../../daemon/libc.ts";
import { C } from "../../daemon/platform.ts";
import { Pty } from "../../daemon/pty.ts";
import { concatBytes, toBytes, toText } from "../../term/bytes.ts";

const DIST = new URL("../../dist", import.meta.url).pathname;
const SIZE = { cols: 150, rows: 30 };
const PATIENCE_MS = 30_000;

type Env = Record<string, string>;

/** Resolves once `holds` does. */
export async function until(holds: () => boolean | Promise<boolean>, what: string): Promise<void> {
  for (const deadline = performance.now() + PATIENCE_MS; !await holds();) {
    if (performance.now() > deadline) throw new Error(`timed out waiting for ${what}`);
    await new Promise((resolve) => setTimeout(resolve, 10));
  }
}

/** A program on a pty, as xterm.js shows it. */
export class Screen {
  readonly #terminal = new xterm.Terminal({ ...SIZE, allowProposedApi: true, logLevel: "off" });
  readonly #chunks: Uint8Array[] = [];
  readonly #pty: Pty;
  readonly #drained: Promise<void>;
  #open = true;
  #onOutput = (_: Uint8Array): void => {};

  constructor(argv: string[], env: Env) {
    this.#pty = Pty.spawn(
      { path: "/usr/bin/env", argv: ["env", ...argv], env, cwd: env.HOME },
      SIZE,
    );
    this.#terminal.onData((reply) => this.type(reply));
    this.#drained = this.#drain();
  }

  type(text: string): void {
    if (this.#open) this.#pty.write(toBytes(text));
  }

  /** Types the ASCII character `key`, and resolves as its echo is read, before that is parsed. */
  echo(key: string): Promise<void> {
    return new Promise((resolve) => {
      this.#onOutput = (bytes) => void (bytes.includes(key.charCodeAt(0)) && resolve());
      this.type(key);
    });
  }

  text(): string {
    const buffer = this.#terminal.buffer.active;
    const line = (y: number) => buffer.getLine(buffer.baseY + y)!.translateToString(true);
    return Array.from({ length: SIZE.rows }, (_, y) => line(y)).join("\n");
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
    const watch = this.#terminal.onWriteParsed(check);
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
    this.#pty.signal(1);
    await until(() => this.#pty.reap() !== undefined, "the program to exit");
    await this.#drained;
    this.#pty.close();
  }

  async #drain(): Promise<void> {
    const buffer = new Uint8Array(64 * 1024), readable = new Int32Array([this.#pty.fd, C.POLLIN]);
    for (let count; (count = this.#pty.read(buffer)) >= 0;) {
      if (count > 0) {
        const bytes = buffer.slice(0, count);
        this.#chunks.push(bytes);
        this.#onOutput(bytes);
        this.#terminal.write(bytes);
      } else if (!this.#open) await new Promise((resolve) => setTimeout(resolve, 5));
      await libc.pollOnThread(readable, 1, 100);
    }
  }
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

  /** Runs mux with no terminal. */
  async run(args: string[], { stdin = "" } = {}) {
    const child = new Deno.Command(`${DIST}/mux`, {
      args,
      env: this.env,
      clearEnv: true,
      cwd: this.home,
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    await new Blob([stdin]).stream().pipeTo(child.stdin);
    const { code, stdout, stderr } = await child.output();
    return { code, stdout: toText(stdout), stderr: toText(stderr) };
  }

  /** Runs mux, or another `program`, on a terminal. */
  open(args: string[], { env = {} as Env, program = "mux" } = {}): Screen {
    this.#screens.push(new Screen([program, ...args], { ...this.env, ...env }));
    return this.#screens.at(-1)!;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await Promise.all(this.#screens.map((screen) => screen.close()));
    await this.run(["d", "stop", "--force"]);
    await Deno.remove(this.home, { recursive: true });
  }
}
