/** A script's way to the wall: one on another machine that shows its pane, one that is open here, or else its own. */

import { localSocket, stateFolder } from "../../state/folders.ts";
import { socketHost } from "../../state/host.ts";
import { LOCAL } from "../../state/host_names.ts";
import { hostFromArgument } from "../../state/hosts_file.ts";
import { isSeparateServer, removeSeparateServer } from "../../state/separate_server.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { ownFolder } from "../../system/inheritance.ts";
import { executablePath } from "../../system/program.ts";
import { toBytes } from "../../term/bytes.ts";
import { DEFAULT_SIZE, type Size } from "../../term/screen/cell.ts";
import { printable } from "../../term/screen/unicode.ts";
import { answerIn, findOpenViewer, type OpenViewer } from "../../wall/app/control/client.ts";
import type { Answer } from "../../wall/commands/command.ts";
import type { Invocation } from "../../wall/config/description.ts";
import type { TmuxWorld } from "../../wall/tmux/context.ts";
import type { TmuxAsker } from "../../wall/tmux/view.ts";
import type { Connection } from "../../wire/connection.ts";
import { dial } from "../../wire/dial.ts";
import { writeOut } from "../report.ts";
import type { OwnWall } from "./own_wall.ts";

type Route = (invocation: Invocation) => Promise<Answer | undefined>;

export class ScriptWorld implements TmuxWorld {
  readonly isSeparate: boolean = isSeparateServer();
  configs: readonly string[] = [];
  #route: Route | undefined;
  #own: OwnWall | undefined;
  #size: Size | undefined = this.isSeparate ? DEFAULT_SIZE : undefined;

  private constructor(readonly daemon: Connection, readonly asker: TmuxAsker) {}

  /** `paneId` is that of the pane that the caller acts for, which a key's shell command has and no session around it. */
  static async open(starts: boolean, paneId: string | undefined): Promise<ScriptWorld> {
    const socket = Deno.env.get("MUX_TMUX_SOCKET") ?? localSocket();
    const daemon = await dial(socketHost(), { start: starts }).catch((error) => {
      throw codeOf(error) === "no daemon" ? new MuxError(`no server running on ${socket}`) : error;
    });
    const uid = Deno.env.get("MUX_SESSION_ID");
    return new ScriptWorld(daemon, {
      uid,
      paneId,
      socket,
      pid: daemon.hello.pid,
      variable: (name) => Deno.env.get(name),
    });
  }

  get folder(): string | undefined {
    return ownFolder();
  }

  async run(name: string, args: Record<string, unknown>): Promise<unknown> {
    const invocation = { name, args };
    if (this.#route) return (await this.#route(invocation))?.json;
    for (const route of [this.#remoteWall, this.#openWall, this.#ownWall]) {
      const answer = await route(invocation);
      if (answer) return this.#route = route, answer.json;
    }
  }

  connect(host: string): Promise<Connection> {
    return host === LOCAL ? Promise.resolve(this.daemon) : dial(hostFromArgument(host));
  }

  print(text: string): void {
    writeOut(toBytes(text));
  }

  warn(text: string): void {
    console.error("%s", printable(text));
  }

  readInput(): Promise<Uint8Array> {
    return new Response(Deno.stdin.readable).bytes();
  }

  async attach(workspace: string): Promise<void> {
    await this[Symbol.asyncDispose]();
    if (!Deno.stdin.isTerminal()) throw new MuxError("open terminal failed: not a terminal");
    await new Deno.Command(executablePath(), { args: ["-w", workspace], stdin: "inherit" }).spawn()
      .status;
  }

  resize(size: Size): void {
    this.#size = size;
  }

  async killServer(): Promise<void> {
    await this[Symbol.asyncDispose]();
    await this.daemon.request("stop", { force: true });
    await this.daemon.closed;
    removeSeparateServer();
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const own = this.#own;
    this.#own = this.#route = undefined;
    await own?.close();
  }

  readonly #remoteWall: Route = async ({ name, args }) => {
    const { uid } = this.asker;
    if (uid === undefined) return undefined;
    const { reply } = await this.daemon.request("wall", { uid, name, args }).catch((error) => {
      if (codeOf(error) !== "no session") throw error;
      return { reply: undefined };
    });
    return reply && answerIn(reply);
  };

  #viewer: OpenViewer | undefined;

  readonly #openWall: Route = async (invocation) => {
    const { uid } = this.asker, caller = uid === undefined ? undefined : { name: "", uid };
    return await (this.#viewer ??= await findOpenViewer(stateFolder(), caller))?.run(
      invocation,
      true,
    );
  };

  readonly #ownWall: Route = async (invocation) => {
    this.#own ??= new (await import("./own_wall.ts")).OwnWall(this.isSeparate);
    return await this.#own.run(invocation, this.#size);
  };
}
