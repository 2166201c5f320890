/** One person in the soak: a real wall of two sessions, over a link that can be cut. */

import { strictEqual as equal } from "node:assert";
import type { Size } from "../../term/screen/cell.ts";
import type { Desk } from "../support/desk.ts";
import type { Screen } from "../support/laptop.ts";
import { becomes, paneOf } from "../support/panes.ts";
import type { TcpRelay } from "../support/relay.ts";
import { countLive, ESCAPE, PREFIX, untilLive } from "../support/remote.ts";
import { Hub } from "../support/web.ts";
import type { Printer } from "./printer.ts";

export class Member {
  wall: Screen | undefined;
  readonly #state: string;

  constructor(
    readonly desk: Desk,
    readonly socket: string,
    readonly link: TcpRelay,
    readonly printers: readonly Printer[],
  ) {
    this.#state = `${socket}.state`;
    const panes = printers.map(({ name }) => `  pane --sock ${socket}#${name}\n`).join("");
    desk.write(desk.configPath, 'predict = "always"\n');
    desk.write(`${this.#state}/mux/hosts`, `--sock ${socket}\n`);
    desk.write(`${this.#state}/mux/layout`, `mux-layout 1\nbeside\n${panes}`);
  }

  async attach(size: Size): Promise<void> {
    this.wall = this.desk.open([], { size, env: { XDG_STATE_HOME: this.#state } });
    await untilLive(this.wall, this.printers.length);
  }

  async leave(how: "detach" | "kill"): Promise<void> {
    const wall = this.wall!;
    this.wall = undefined;
    if (how === "kill") Deno.kill(wall.pid, "SIGKILL");
    else wall.type(`${PREFIX}d`);
    equal(await wall.exited(), how === "kill" ? 137 : 0, wall.text());
    await wall.close();
  }

  async cutLink(): Promise<void> {
    this.link.cut();
    await this.wall!.waitFor((text) =>
      /\[(connecting|unreachable)\]/.test(text) && countLive(text) === 0
    );
    this.link.restore();
    await untilLive(this.wall!, this.printers.length);
  }

  /** Moves a pane to a tab of its own, looks into three popups, and undoes that. */
  async wander(): Promise<void> {
    const wall = this.wall!;
    wall.type(`${PREFIX}!`);
    await untilLive(wall, 1);
    for (const [key, title] of [["i", "Inbox"], ["f", "Go to"], [":", "Commands"]]) {
      wall.type(PREFIX + key);
      await wall.waitFor(title);
      wall.type(ESCAPE);
    }
    wall.type(`${PREFIX}u`);
    await untilLive(wall, this.printers.length);
  }

  /** Moves its tab to another workspace, and back. */
  async travel(): Promise<void> {
    const options = { env: { XDG_STATE_HOME: this.#state } };
    for (const name of ["away", "default"]) {
      const { code, stderr } = await this.desk.run(
        ["w", "move_tab_to", name, "--tab", "main"],
        options,
      );
      equal(code, 0, stderr);
      await this.wall!.waitFor((text) => / away │/.test(text) === (name === "away"));
    }
  }

  /** Starts a hub on its wall, and reads that as a guest. */
  async share(): Promise<void> {
    const env = { XDG_STATE_HOME: this.#state };
    await using hub = await Hub.start({ spawn: (args) => this.desk.spawn(args, { env }) });
    await hub.shows(this.printers.map(({ name }) => `${name}:live`).join(" "));
    const address = new URL((await this.desk.run(["web", "--share", "main"], { env })).stdout);
    equal(
      (await hub.ask("GET", "/tiles", address.searchParams.get("token")!)).body.length,
      this.printers.length,
    );
  }

  /** Types `word` into a pane, and checks that its program gets exactly that. */
  async type(pane: number, word: string): Promise<void> {
    this.wall!.type(`${PREFIX}${pane + 1}${word}`);
    await this.printers[pane].probe.receives(word);
  }

  /** Checks that each pane has its session's size, and shows what the model says. */
  async check(): Promise<number> {
    const wall = this.wall;
    if (!wall) return 0;
    for (const printer of this.printers) {
      const seen = async (): Promise<string[]> => {
        const pane = paneOf(wall, printer.name), session = await this.desk.session(printer.name);
        const wanted = `${session.cols}x${session.rows}\n${printer.screen(session)}`;
        const shown = `${pane?.cols}x${pane?.rows}\n${pane?.text}`;
        return shown === wanted ? [] : [wanted, wall.text()];
      };
      await becomes(seen, []);
    }
    return this.printers.length;
  }
}
