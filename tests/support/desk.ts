/** A laptop set up for tests of local daemons: a plain prompt, state files, and probes. */

import { doesNotMatch, match, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { folderOf } from "../../system/paths.ts";
import { toBytes } from "../../term/bytes.ts";
import { Connection } from "../../wire/connection.ts";
import type { Result, SessionInfo } from "../../wire/protocol.ts";
import { Laptop, type RunOptions, type Screen, type ScreenOptions, until } from "./laptop.ts";
import { saveWall, script, untilLive } from "./remote.ts";

/** A session whose program prints what the test says, and keeps all of its input. */
export class Probe {
  constructor(readonly path: string) {}

  /** The terminal is raw, so a line ends with CR LF. */
  print(output: string | Uint8Array): Promise<void> {
    return Deno.writeFile(
      `${this.path}.out`,
      typeof output === "string" ? toBytes(output) : output,
    );
  }

  input(): string {
    return Deno.readTextFileSync(`${this.path}.in`);
  }

  #checked = 0;

  /** Checks that `wanted` is exactly what has arrived since the last call. */
  async receives(wanted: string): Promise<void> {
    const fresh = (): string => this.input().slice(this.#checked);
    await until(() => fresh().length >= wanted.length, "input").catch(() => {});
    equal(fresh(), wanted);
    this.#checked += wanted.length;
  }
}

/** Sessions are set up and inspected over the wire, which spares a process for each look. */
export class Desk extends Laptop {
  readonly socket: string = this.env.MUX_SOCK;
  /** For a second daemon. */
  readonly otherSocket: string = `${this.home}/other.sock`;
  readonly local: string = `--sock ${this.socket}`;
  readonly other: string = `--sock ${this.otherSocket}`;
  readonly layoutPath: string = `${this.env.XDG_STATE_HOME}/mux/layout`;
  readonly hostsPath: string = `${this.env.XDG_STATE_HOME}/mux/hosts`;
  readonly configPath: string = `${this.env.XDG_CONFIG_HOME}/mux/config.toml`;

  constructor(...hosts: string[]) {
    super(...hosts);
    this.env.LANG = "C.UTF-8";
    this.write(`${this.home}/.profile`, `PS1='$ ' PATH='${this.env.PATH}'\n`);
  }

  /** Replaces a file in one step, as an editor does. */
  write(path: string, content: string | Uint8Array): void {
    Deno.mkdirSync(folderOf(path), { recursive: true });
    Deno.writeFileSync(`${path}~`, typeof content === "string" ? toBytes(content) : content);
    Deno.renameSync(`${path}~`, path);
  }

  layout(): string {
    return readText(this.layoutPath);
  }

  /** The session names in the layout file. */
  saved(): string[] {
    return [...this.layout().matchAll(/^\s*pane .*#(.*)$/gm)].map((leaf) => leaf[1]);
  }

  /** The layout file without its ids. */
  shape(): string {
    return this.layout().replace(/^ *id .*\n/gm, "");
  }

  /** Waits until a wall has written the ids of the sessions that the file named. */
  untilBound(): Promise<void> {
    return until(() => /^ *id \w+ \w+/m.test(this.layout()), "ids in the layout");
  }

  /** The output of a command that has to succeed. */
  async mux(...args: string[]): Promise<string> {
    const { code, stdout, stderr } = await this.run(args);
    equal(code, 0, `mux ${args.join(" ")}: ${stderr}`);
    return stdout;
  }

  /** Checks that a command fails with `status` and a message for people. */
  async refuses(args: string[], status: number, message: RegExp): Promise<void> {
    const { code, stderr } = await this.run(args);
    match(stderr, /^mux: /);
    match(stderr, message);
    doesNotMatch(stderr, /\n\s+at /);
    equal(code, status, stderr);
  }

  async connect(path: string = this.socket): Promise<Connection> {
    const stream = await Deno.connect({ transport: "unix", path });
    return Connection.open(stream, false, new AbortController().signal);
  }

  async list(socket: string = this.socket): Promise<SessionInfo[]> {
    const connection = await this.connect(socket);
    return (await connection.list(true).finally(() => connection.close())).sessions;
  }

  async names(socket: string = this.socket): Promise<string[]> {
    return (await this.list(socket)).map(({ name }) => name).sort();
  }

  async session(name: string): Promise<SessionInfo> {
    return (await this.list()).find((session) => session.name === name)!;
  }

  /** Waits until the session has a size that is spelled `COLSxROWS`. */
  async sized(name: string, wanted: string): Promise<void> {
    await until(async () => {
      const { cols, rows } = await this.session(name);
      return `${cols}x${rows}` === wanted;
    }, `${name} to be ${wanted}`);
  }

  async daemonPid(socket: string = this.socket): Promise<number> {
    const connection = await this.connect(socket);
    connection.close();
    return connection.hello.pid;
  }

  async gauges(reset = false): Promise<Result<"status">> {
    const connection = await this.connect();
    return connection.request("status", { reset }).finally(() => connection.close());
  }

  /** Waits until the sessions have `count` attachments between them. */
  untilAttached(count: number): Promise<void> {
    return until(async () => (await this.gauges()).attachments === count, `${count} attachments`);
  }

  /** Creates a session of 80x24, and starts the daemon if need be. */
  async create(name: string, command?: string[], socket: string = this.socket): Promise<void> {
    const connection = await this.connect(socket).catch(async () => {
      await this.mux("d", "start", "--sock", socket);
      return this.connect(socket);
    });
    const create = { size: { cols: 80, rows: 24 }, command, env: this.env, cwd: this.home };
    await connection.request("attach", { name, create, output: "none" })
      .finally(() => connection.close());
  }

  async probe(name: string): Promise<Probe> {
    const path = `${this.home}/probe-${name}`;
    const body = `stty raw -echo; mkfifo $1.out; cat <> $1.out & exec cat > $1.in`;
    await this.create(name, [script(this, body), path]);
    await until(() => existsSync(`${path}.in`), "the probe to start");
    return new Probe(path);
  }

  /** Opens a wall of local sessions side by side. Those that do not exist yet are shells. */
  async wall(names: string[], options: RunOptions & ScreenOptions = {}): Promise<Screen> {
    const existing = await this.names().catch((): string[] => []);
    for (const name of names) if (!existing.includes(name)) await this.create(name);
    saveWall(this, names.map((name) => `${this.local}#${name}`));
    const wall = this.open([], options);
    await untilLive(wall, names.length);
    await this.untilBound();
    return wall;
  }

  override async [Symbol.asyncDispose](): Promise<void> {
    if (existsSync(this.otherSocket)) {
      await this.run(["d", "stop", "--force", "--sock", this.otherSocket]);
    }
    await super[Symbol.asyncDispose]();
  }
}
