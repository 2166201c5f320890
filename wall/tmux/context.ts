/** What tmux's commands run against. They change the wall only through mux's own commands. */

import { LOCAL } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import type { Size } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import type { PaneFacts, Position, WallFacts } from "./facts.ts";
import { expandFormat, type FormatTerms, isTrue } from "./formats.ts";
import type { Flags } from "./syntax.ts";
import { findTmuxTarget, type TargetKind } from "./targets.ts";
import { type TmuxAsker, TmuxView } from "./view.ts";

/** A script's way to the wall, or a key's. */
export interface TmuxWorld {
  readonly asker: TmuxAsker;
  /** It is a set of workspaces of its own, and not the person's wall. */
  readonly isSeparate: boolean;
  /** The files whose options a separate server starts with. */
  readonly configs?: readonly string[];
  /** Where a script was run. A key has no folder, and its new panes take their neighbour's. */
  readonly folder?: string;
  run(name: string, args: Record<string, unknown>): Promise<unknown>;
  connect(host: string): Promise<Connection>;
  print(text: string): void;
  warn?(text: string): void;
  readInput(): Promise<Uint8Array>;
  /** Shows a workspace on the caller's terminal, until they leave. */
  attach(key: string): Promise<void>;
  /** The size of tabs that nobody looks at. */
  resize(size: Size): void;
  killServer(): Promise<void>;
  /** Resolves to undefined if the person declines. Only a key can ask. */
  ask?(question: string): Promise<string | undefined>;
}

export interface TmuxCommand {
  alias?: string;
  /** As {@link Flags} takes them. One that mux lacks is left out, and so is refused by name. */
  flags: string;
  /** It works with no session. */
  startsServer?: true;
  /** It may return an exit status. */
  run(context: TmuxContext, flags: Flags): Promise<number | void> | void;
}

export type TmuxCommands = Record<string, TmuxCommand>;

export class TmuxContext {
  readonly view: TmuxView;
  /** The current pane, where a hook, a condition or an earlier command of the line has set one. */
  focus: string | undefined;
  /** The key of the pane that the last command has named or made, where its hooks run. */
  subject: string | undefined;
  /** Runs a line of tmux's commands. */
  runLine!: (line: string, at?: Position) => Promise<void>;
  /** A line of tmux's commands as tmux prints it. Throws if it cannot be run. */
  normalise!: (line: string) => string;
  #connections = new Map<string, Promise<Connection>>();

  constructor(readonly world: TmuxWorld, facts: WallFacts) {
    this.view = new TmuxView(facts, new Map(), world.asker);
  }

  connect(host: string = LOCAL): Promise<Connection> {
    return this.#connections.getOrInsertComputed(host, () => this.world.connect(host));
  }

  /** Writes `changes`, where null deletes, and reads all the notes again. They are this host's daemon's. */
  async note(changes: Record<string, string | null> = {}, withBuffers = false): Promise<void> {
    const { notes } = await (await this.connect()).request("notebook", {
      changes: Object.entries(changes),
      withBuffers,
    });
    this.view.notes.clear();
    for (const [key, value] of notes) this.view.notes.set(key, value);
  }

  /** Runs one of mux's commands, and looks at the wall again. */
  async mux(name: string, args: Record<string, unknown> = {}): Promise<unknown> {
    const answer = await this.world.run(name, args);
    await this.look();
    return answer;
  }

  async look(): Promise<void> {
    this.view.facts = await this.world.run("describe", {}) as WallFacts;
  }

  target(kind: TargetKind, flags: Flags, letter = "t"): Position {
    const at = findTmuxTarget(
      this.view,
      kind,
      flags.get(letter) ?? (letter === "t" ? this.focus : undefined),
    );
    if (letter === "t") this.subject = at.pane.key;
    return at;
  }

  /** Where the pane `key` is now. */
  find(key: string): Position | undefined {
    return this.view.positions.find(({ pane }) => pane.key === key.replace(/^@/, ""));
  }

  expand(
    format: string,
    at: Position | undefined,
    terms: FormatTerms = {},
    more?: Record<string, string | number>,
  ): string {
    return expandFormat(format, this.view.scope(at, more), terms);
  }

  /** Prints a line for each of `all` that passes `-f`, by `-F` or else `usual`. */
  list(flags: Flags, all: readonly Position[], usual: string): void {
    const filter = flags.get("f"),
      kept = all.filter((at) => filter === undefined || isTrue(this.expand(filter, at)));
    this.world.print(
      kept.map((at) => `${this.expand(flags.get("F") ?? usual, at, {}, { line: all.length })}\n`)
        .join(""),
    );
  }

  /** Runs `use` on an attachment that holds and sizes nothing. */
  async withScreen<T>(
    { host, name, uid, isDead }: PaneFacts,
    use: (attachment: Attachment) => Promise<T>,
  ): Promise<T> {
    if (uid === undefined) throw new MuxError("mux does not do that in a backend's pane");
    const drawn = Promise.withResolvers<void>(),
      params = { name, uid, saved: isDead, output: "screen" } as const;
    const attachment = new Attachment(await this.connect(host), params, { screen: drawn.resolve });
    await attachment.ready.then(() => drawn.promise);
    return await use(attachment).finally(() => attachment.detach());
  }

  /** Has a pane's terminal take `text` as if its program had printed it. */
  async feed({ host, name, uid }: PaneFacts, text: string): Promise<void> {
    await (await this.connect(host)).request("feed", { name, uid, text });
  }

  /** The variables that have been set for the sessions of `at`. */
  variablesFor(at: Position | undefined): Record<string, string> {
    const owners = ["global", ...at ? [this.view.sessionId(at.workspace)] : []];
    const noted = owners.flatMap((owner) => this.view.notesUnder(`variable ${owner} `));
    return Object.fromEntries(
      noted.filter(([, value]) => value[0] === "=").map(([name, value]) => [name, value.slice(1)]),
    );
  }

  /** Runs the commands of the hook `name`. */
  async fire(name: string, at: Position | undefined): Promise<void> {
    const lines = this.view.ownersOf(at).map((owner) =>
      this.view.notesUnder(`hook ${owner} ${name}[`)
    ).find(({ length }) => length > 0);
    for (const [, line] of lines?.sort(([a], [b]) => parseInt(a) - parseInt(b)) ?? []) {
      await this.runLine(line, at);
    }
  }
}

/** How mux's commands name the pane of `at`. */
export function paneOf({ pane }: Position): { pane: string } {
  return { pane: `@${pane.key}` };
}

export function tabOf({ tab }: Position): { tab: string } {
  return { tab: `@${tab.id}` };
}

/** The cells that `text` means, which may be in hundredths of `whole`. */
export function cellsIn(text: string, whole: number, what: string): number {
  if (!/^\d+%?$/.test(text)) throw new MuxError(`${what} invalid`);
  return text.endsWith("%") ? Math.floor(whole * parseInt(text) / 100) : Number(text);
}
