/** What a wall's backend panes share: the saved descriptors, the hosts' logins and the closes. */

import { BackendStore, type Descriptor } from "../state/backend_store.ts";
import { type Host, parseHost, socketHost } from "../state/host.ts";
import { keyOf } from "../state/layout/tree.ts";
import { delay } from "../system/clock.ts";
import { codeOf, MuxError } from "../system/errors.ts";
import { log } from "../system/log.ts";
import { executablePath } from "../system/program.ts";
import { Attachment } from "../wire/attachment.ts";
import type { Connection } from "../wire/connection.ts";
import { dial } from "../wire/dial.ts";
import { requestEnd } from "../wire/ending.ts";
import type { Logins } from "../wire/link.ts";
import { lastingProcessName } from "./attach_process.ts";
import { BackendHost } from "./backend_host.ts";
import { CloseCoordinator } from "./closing/close_coordinator.ts";
import { type Close, REAL_MEANS } from "./closing/terminator.ts";
import { isPlain, leafOf } from "./descriptors.ts";
import { identityOf } from "./reference.ts";

/** A close over an open login takes a few round trips; a slower one goes on in another process. */
const FAREWELL_MS = 1500;

/** The wall that descriptors have their panes on. */
export interface Panes {
  has(key: string): boolean;
  remove(key: string): void;
}

/** One for each wall, or for each command that deals with backends. */
export class Backends {
  readonly store: BackendStore;
  readonly closes: CloseCoordinator;
  readonly #hosts = new Map<string, BackendHost>();
  #local: Promise<Connection> | undefined;
  #processEnds: Promise<unknown> = Promise.resolve();

  constructor(
    folder: string,
    readonly logins: Logins,
    readonly panes: Panes,
    report: (failure: string) => void = log,
  ) {
    this.store = new BackendStore(folder);
    this.closes = new CloseCoordinator(REAL_MEANS, report);
  }

  hostFor(host: Host): BackendHost {
    return this.#hosts.getOrInsertComputed(
      host.line,
      () => new BackendHost(host, this.logins.lends, this.logins.forwardsAgent(host)),
    );
  }

  /** The daemon that holds the attach processes. Only a new attach process may `start` it. */
  localDaemon({ start = false } = {}): Promise<Connection> {
    const open = (): Promise<Connection> => dial(socketHost(), { start });
    return this.#local = this.#local?.then((last) => last.peer.closed ? open() : last, open) ??
      open();
  }

  async attachProcessRuns(name: string): Promise<boolean> {
    const daemon = await this.localDaemon().catch((error) => {
      if (codeOf(error) !== "no daemon") throw error;
    });
    if (!daemon) return false;
    const look = new Attachment(daemon, { name, output: "none" });
    return look.ready.then(() => true, () => false).finally(() => look.detach());
  }

  /** Ends an attach process, if it runs. Whatever it was attached to runs on. */
  endAttachProcess(name: string): void {
    const ending = this.localDaemon().then((daemon) =>
      requestEnd(daemon, { name, confirmed: true })
    );
    this.#processEnds = Promise.allSettled([this.#processEnds, ending]);
  }

  /** Forgets `descriptor`, and takes its pane away. */
  discard(descriptor: Descriptor): void {
    this.panes.remove(keyOf(leafOf(descriptor)));
    this.store.remove(({ id }) => id === descriptor.id);
  }

  /** Forgets those of `ended`, whose sessions are known to be over, that no pane or attach process needs. */
  prune(ended: readonly Descriptor[]): void {
    const unused = ended.filter((d) => !d.carried && !this.panes.has(keyOf(leafOf(d))));
    if (unused.length > 0) this.store.remove(({ id }) => unused.some((d) => d.id === id));
  }

  /** The explicit close. It returns at once, or throws if mux did not create the session. */
  end(descriptor: Descriptor): void {
    const { reference, host, transport } = descriptor;
    const refusal = `nothing ended - mux did not create ${descriptor.name ?? "this session"}`;
    if (!reference && !isPlain(descriptor)) {
      throw new MuxError("nothing ended - there is no session");
    }
    const twins = this.store.descriptors().filter((other) =>
      reference && other.reference && identityOf(other.reference) === identityOf(reference)
    );
    if (reference) {
      const endpoint = { address: reference.endpoint, user: reference.user };
      const connection = transport === "ssh"
        ? this.hostFor(parseHost(host)).lease(endpoint)
        : undefined;
      const hostId = this.store.knownHostId(host);
      if (!this.closes.submit({ reference, host, hostId, intent: "end", connection })) {
        throw new MuxError(refusal);
      }
    }
    for (const ended of [descriptor, ...twins.filter(({ id }) => id !== descriptor.id)]) {
      if (ended.carried) this.endAttachProcess(lastingProcessName(ended));
      this.discard(ended);
    }
  }

  /** Lets go of everything. Closes that are still under way finish without this process. */
  async close(): Promise<void> {
    const settled = Promise.all([this.closes.drained(), this.#processEnds]);
    await Promise.race([settled, delay(FAREWELL_MS)]);
    await this.store.saved();
    const unfinished = this.closes.cancelAll();
    if (unfinished.length > 0) await handOver(unfinished);
    for (const host of this.#hosts.values()) host.close();
    const daemon = await this.#local?.catch(() => undefined);
    await daemon?.peer.flushed();
    daemon?.close();
  }
}

async function handOver(closes: Close[]): Promise<void> {
  const child = new Deno.Command(executablePath(), {
    args: ["d", "finish-closes"],
    stdin: "piped",
    stdout: "null",
    stderr: "null",
    detached: true,
  }).spawn();
  await new Blob([JSON.stringify(closes)]).stream().pipeTo(child.stdin);
  child.unref();
}

/** Is the process that a leaving wall hands its closes to. */
export async function finishCloses(): Promise<void> {
  const coordinator = new CloseCoordinator(REAL_MEANS, log);
  const closes: Close[] = await new Response(Deno.stdin.readable).json();
  for (const close of closes) coordinator.submit({ ...close, intent: "end" });
  await coordinator.drained();
}
