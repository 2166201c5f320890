/** A daemon with a limit on processes. That does not bind root, who runs it as a user of its own. */

import { strictEqual as equal } from "node:assert";
import { DEFAULT_SIZE } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { Desk } from "./desk.ts";
import { MUX, until } from "./laptop.ts";
import { copyProgram } from "./programs.ts";
import { stateFile } from "./remote.ts";

export class Tenant implements AsyncDisposable {
  readonly #desk = new Desk();
  readonly #prefix: string[] = [];

  /** It may start about `room` more processes and threads. */
  static async start(room: number): Promise<Tenant> {
    const tenant = new Tenant(), desk = tenant.#desk;
    let used = 0;
    if (Deno.uid() === 0) {
      const id = 50_000 + Deno.pid % 10_000;
      copyProgram(MUX, `${desk.home}/mux`);
      Deno.chownSync(desk.home, id, id);
      Object.assign(desk.env, {
        XDG_CACHE_HOME: `${desk.home}/cache`,
        PATH: `${desk.home}:/usr/bin:/bin`,
      });
      tenant.#prefix.push("setpriv", `--reuid=${id}`, `--regid=${id}`, "--clear-groups");
    } else {
      const { stdout } = await desk.run(["-L", "-u", `${Deno.uid()}`], { program: "ps" });
      used = stdout.split("\n").length;
    }
    const { code, stderr } = await tenant.#run(
      "prlimit",
      `--nproc=${used + room}`,
      "mux",
      "d",
      "start",
    );
    equal(code, 0, stderr);
    return tenant;
  }

  mux(...args: string[]) {
    return this.#run("mux", ...args);
  }

  connect(): Promise<Connection> {
    return this.#desk.connect();
  }

  log(): string {
    return stateFile(this.#desk, "daemon.log");
  }

  /** Starts a session that takes every process that there is, and each that becomes free. */
  async exhaust(connection: Connection): Promise<void> {
    // The count is a guard, should the limit not bind.
    const program =
      '$| = 1; while ($n < 400) { $n++ if $p = fork; if (!defined $p) { print "full\\n"; ' +
      "select undef, undef, undef, 0.05 } elsif (!$p) { sleep 600; exit } }";
    const create = { size: DEFAULT_SIZE, command: ["perl", "-e", program] };
    const hog = new Attachment(connection, { name: "hog", create, output: "screen" });
    await until(() => hog.mirror.lines[0]?.text() === "full", "the limit");
    hog.detach();
  }

  #run(...words: string[]) {
    const [program, ...args] = [...this.#prefix, ...words];
    return this.#desk.run(args, { program });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.mux("d", "stop", "--force");
    await this.#desk[Symbol.asyncDispose]();
  }
}
