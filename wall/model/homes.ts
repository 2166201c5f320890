/** Keeping this machine's copies of workspaces in step with their homes. */

import { folderIdOf } from "../../state/daemon_places.ts";
import { parseHost } from "../../state/host.ts";
import { recordHostId } from "../../state/host_ids.ts";
import { LOCAL } from "../../state/host_names.ts";
import { MAX_WORKSPACES, workspaceKey } from "../../state/layout/document.ts";
import { effectsOf, HomeCopy } from "../../state/layout/home_copy.ts";
import { HomeDocument, missingDocument } from "../../state/layout/home_document.ts";
import {
  EMPTY_LAYOUT,
  type Layout,
  leavesAndFloats,
  type TabLayout,
} from "../../state/layout/layout.ts";
import type { LayoutStore } from "../../state/layout/store.ts";
import type { WorkspaceName, Workspaces } from "../../state/layout/workspaces.ts";
import { type Clock, waitAtMost } from "../../system/clock.ts";
import { BAD_INPUT, codeOf, messageOf, MuxError } from "../../system/errors.ts";
import { printable } from "../../term/screen/unicode.ts";
import type { Connection } from "../../wire/connection.ts";
import type { Intent, Link } from "../../wire/link.ts";
import type { DaemonHello } from "../../wire/protocol.ts";
import type { Hosts } from "../hosts/hosts.ts";

/** A script waits this long for a home. Its edit is kept either way. */
export const HOME_PATIENCE_MS = 3000;
/** Each conflict means that another machine has got its edit in. */
const MAX_CONFLICTS = 50;

/** What it needs from its wall. */
export interface HomesOwner {
  readonly workspaces: Workspaces;
  readonly hosts: Hosts;
  readonly clock: Clock;
  changed(): void;
  notify(text: string): void;
}

/** What one host has said on its present connection. */
interface Home {
  hello: DaemonHello;
  asked: Promise<void>;
  /** It keeps its workspaces in another folder than this machine's. */
  isApart: boolean;
  documents: Map<string, HomeDocument>;
}

/** A workspace that a host has, and that has not been opened here. */
export interface Offered {
  name: string;
  home: string;
  layout: Layout;
}

function copyOf(store: LayoutStore): HomeCopy | undefined {
  return store.file instanceof HomeCopy ? store.file : undefined;
}

export class Homes {
  readonly #homes = new Map<string, Home>();
  readonly #pushing = new Map<LayoutStore, Promise<void>>();
  readonly #layouts = new WeakMap<HomeDocument, Layout>();
  /** The last thing that has gone wrong with each, which is said once. */
  readonly #troubles = new WeakMap<LayoutStore, string>();

  constructor(readonly owner: HomesOwner) {}

  get offered(): Offered[] {
    const { workspaces } = this.owner, { folder, names } = workspaces.main;
    return [...this.#homes].filter(([home, { isApart }]) => isApart && names.lines.includes(home))
      .flatMap(([home, { documents }]) =>
        [...documents.values()].filter(({ name }) => !workspaces.find({ name, home })).map(
          (document) => {
            const layout = this.#layouts.getOrInsertComputed(document, () => {
              try {
                return new HomeCopy(folder, document.name, home).parse(document, names);
              } catch {
                // The cause is for whoever opens it.
                return EMPTY_LAYOUT;
              }
            });
            return { name: document.name, home, layout };
          },
        )
      ).filter(({ name, home, layout }) =>
        layout.tabs.length > 0 && !workspaces.withKey(workspaceKey({ name, home }))
      );
  }

  /** `link` has listed its sessions. A host that runs no daemon tells of nothing by itself, and is asked each time. */
  heard(link: Link): void {
    const { connection, host: { kind, line } } = link, known = this.#homes.get(line);
    if (!connection || (kind !== "ssh" && kind !== "quic")) return;
    const { hello } = connection, isNew = known?.hello !== hello;
    if (!isNew && hello.instance !== "") return;
    const home = isNew
      ? { hello, isApart: false, documents: new Map(), asked: Promise.resolve() }
      : known;
    this.#homes.set(line, home);
    home.asked = this.#subscribe(line, connection, home).catch(() => {});
  }

  take({ host: { line } }: Link, document: HomeDocument): void {
    const home = this.#homes.get(line);
    if (!home || home.documents.size > MAX_WORKSPACES) return;
    home.documents.set(document.name, document);
    if (home.isApart) this.#receive(line, document).then(() => this.owner.changed());
  }

  /** Asks `lines`, by default every host, what they have, and waits briefly. */
  async ask(
    lines: readonly string[] = this.owner.workspaces.main.names.lines,
    intent: Intent = {},
  ): Promise<void> {
    const { hosts, clock } = this.owner;
    const links = lines.map((line) => hosts.to(parseHost(line))).filter(({ host }) =>
      host.kind !== "sock"
    );
    const answers = Promise.allSettled(links.map(async (link) => {
      await link.reach(intent);
      this.heard(link);
      await this.#homes.get(link.host.line)?.asked;
    }));
    await (intent.prompt ? answers : waitAtMost(HOME_PATIENCE_MS, answers, clock));
  }

  /** The workspace that `wanted` means. The hosts are asked for one that is not known. */
  async find(wanted: WorkspaceName): Promise<LayoutStore | undefined> {
    const { workspaces } = this.owner, { name, home } = wanted;
    const offered = (): string | undefined =>
      [...this.#homes].find(([line, { isApart, documents }]) =>
        isApart && line === (home ?? line) && documents.has(name) &&
        // One that has been emptied is a heading and no more.
        !/^mux-layout [1-3]\s*$/.test(documents.get(name)!.text)
      )?.[0];
    if (workspaces.find(wanted) || home === LOCAL) return workspaces.find(wanted);
    if (!offered()) await this.ask(home === undefined ? undefined : [home]);
    const line = offered();
    if (line === undefined) return workspaces.find(wanted);
    await workspaces.main.recordHosts([line]);
    const store = workspaces.open({ name, home: line });
    await copyOf(store)!.receive(this.#homes.get(line)!.documents.get(name)!).catch((error) => {
      throw new MuxError(`workspace ${store.key} is refused: ${messageOf(error)}`, {
        status: BAD_INPUT,
      });
    });
    store.refresh();
    return workspaces.find({ name, home: line });
  }

  /** Whether `line` has answered, and can be a home. */
  canStore(line: string): boolean {
    return this.#homes.get(line)?.isApart === true && !!this.owner.hosts.get(line)?.connection;
  }

  /** Sends the edits that wait, to those homes that are connected. */
  async push(): Promise<void> {
    await Promise.all(this.owner.workspaces.all.map((store) => {
      const copy = copyOf(store);
      if (!copy) return;
      copy.goBack = (prepare) => this.#undo(store, copy, prepare);
      if (!copy.hasWaiting || !this.canStore(copy.home) || store.savingOff !== undefined) return;
      return this.#pushing.getOrInsertComputed(
        store,
        () => this.#send(store, copy).finally(() => this.#pushing.delete(store)),
      );
    }));
  }

  /** For whoever is about to exit. */
  async finish(): Promise<void> {
    const waiting = this.owner.workspaces.all.flatMap((store) =>
      copyOf(store)?.hasWaiting ? store.file.home! : []
    );
    if (waiting.length === 0) return;
    await waitAtMost(HOME_PATIENCE_MS, this.ask(waiting).then(() => this.push()), this.owner.clock);
  }

  async #subscribe(line: string, connection: Connection, home: Home): Promise<void> {
    const { workspaces } = this.owner, { folder } = workspaces.main, { hostId } = connection.hello;
    const [{ folderId, names }] = await Promise.all([
      connection.request("documents", {}),
      hostId && recordHostId(folder, line, hostId),
    ]);
    const wasApart = home.isApart;
    if (!(home.isApart = folderId !== folderIdOf(folder)) || wasApart) return await this.push();
    workspaces.refresh();
    for (const { name } of workspaces.all.filter(({ file }) => file.home === line)) {
      const missing = missingDocument(name, Date.now() + connection.skewMs);
      const document = names.includes(name) ? home.documents.get(name) : missing;
      if (document) await this.#receive(line, document);
    }
    this.owner.changed();
    await this.push();
  }

  async #receive(home: string, document: HomeDocument): Promise<boolean> {
    const store = this.owner.workspaces.withKey(workspaceKey({ name: document.name, home }));
    try {
      if (store) await this.#followPanes(store, document);
      await (store && copyOf(store))?.receive(document);
    } catch (error) {
      this.#report(store!, `is refused, and its last good copy stays: ${messageOf(error)}`);
      return false;
    }
    store?.refresh();
    return true;
  }

  /** Opens the workspaces that panes of `store` have moved to, as in a rename, before they leave it. */
  async #followPanes(store: LayoutStore, document: HomeDocument): Promise<void> {
    const leaving = store.layout.tabs.flatMap(leavesAndFloats).filter(({ key }) =>
      !document.text.includes(key)
    );
    for (const { name, home, layout } of leaving.length > 0 ? this.offered : []) {
      const keys = new Set(layout.tabs.flatMap(leavesAndFloats).map(({ key }) => key));
      if (leaving.some(({ key }) => keys.has(key))) await this.find({ name, home });
    }
  }

  async #send(store: LayoutStore, copy: HomeCopy): Promise<void> {
    try {
      for (let left = MAX_CONFLICTS, outgoing; left > 0 && (outgoing = copy.outgoing()); left--) {
        const document = await this.owner.hosts.get(copy.home)?.connection?.request(
          "put",
          outgoing,
        );
        if (!document || !await this.#receive(copy.home, { ...document, name: copy.name })) return;
      }
      this.#troubles.delete(store);
    } catch (error) {
      if (codeOf(error) !== "lost") {
        this.#report(store, `is not saved at its home yet: ${messageOf(error)}`);
      }
    }
  }

  async #undo(
    store: LayoutStore,
    copy: HomeCopy,
    prepare: (restored: Layout) => Promise<unknown>,
  ): Promise<void> {
    const { name, home } = copy;
    await this.ask([home]);
    await this.push();
    const connection = this.owner.hosts.get(home)?.connection;
    if (!connection || copy.outgoing()) {
      throw new MuxError(`nothing undone - ${home} is unreachable`);
    }
    await prepare(
      copy.parse(await connection.request("undo", { name, isTrial: true }), store.names),
    );
    await this.#receive(home, { ...await connection.request("undo", { name }), name });
  }

  #report(store: LayoutStore, trouble: string): void {
    if (this.#troubles.get(store) !== trouble) {
      this.owner.notify(printable(`workspace ${store.key} ${trouble}`));
    }
    this.#troubles.set(store, trouble);
  }
}

/** What the workspace of `store` would run or forward that its user here has not agreed to. */
export function unallowedIn(
  store: LayoutStore,
  tabs: readonly TabLayout[] = store.layout.tabs,
): string[] {
  const copy = copyOf(store);
  return copy ? [...new Set(effectsOf(tabs))].filter((effect) => !copy.allowed.has(effect)) : [];
}
