/** What a wall's backend panes share: the saved descriptors, the hosts' logins and the closes. */

import { codeOf, MuxError } from "../../state/errors.ts";
import { type Host, parseHost, socketHost } from "../../state/host.ts";
import { executablePath } from "../../state/program.ts";
import { keyOf } from "../../state/tree.ts";
import { type Descriptor, WorkspaceStore } from "../../state/workspaces.ts";
import { Attachment } from "../attachment.ts";
import type { Connection } from "../connection.ts";
import { dial } from "../dial.ts";
import { requestEnd } from "../ending.ts";
import type { Logins } from "../link.ts";
import { log } from "../log.ts";
import { delay } from "../waiting.ts";
import { BackendHost } from "./backend_host.ts";
import { lastingCarrier } from "./carrier.ts";
import { CloseCoordinator } from "./close_coordinator.ts";
import { isPlain, leafOf } from "./descriptors.ts";
import { identityOf } from "./reference.ts";
import { type Close, REAL_MEANS } from "./terminator.ts";

/** A close over an open login takes a few round trips; a slower one goes on in another process. */
const FAREWELL_MS = 1500;

/** The wall that descriptors have their panes on. */
export interface Panes {
  has(key: string): boolean;
  remove(key: string): void;
}

/** One for each wall, or for each command that deals with backends. */
export class Backends {
  readonly store: WorkspaceStore;
  readonly closes: CloseCoordinator;
  readonly #hosts = new Map<string, BackendHost>();
  #local: Promise<Connection> | undefined;
  #carrierEnds: Promise<unknown> = Promise.resolve();

  constructor(
    folder: string,
    readonly logins: Logins,
    readonly panes: Panes,
    report: (failure: string) => void = log,
  ) {
    this.store = new WorkspaceStore(folder);
    this.closes = new CloseCoordinator(REAL_MEANS, report);
  }

  hostFor(host: Host): BackendHost {
    return this.#hosts.getOrInsertComputed(host.line, () => new BackendHost(host));
  }

  /** The daemon that holds the carriers. Only a new carrier may `start` it. */
  localDaemon({ start = false } = {}): Promise<Connection> {
    const open = (): Promise<Connection> => dial(socketHost(), { start });
    return this.#local = this.#local?.then((last) => last.peer.closed ? open() : last, open) ??
      open();
  }

  async carrierRuns(name: string): Promise<boolean> {
    const daemon = await this.localDaemon().catch((error) => {
      if (codeOf(error) !== "no daemon") throw error;
    });
    if (!daemon) return false;
    const look = new Attachment(daemon, { name, output: "none" });
    return look.ready.then(() => true, () => false).finally(() => look.detach());
  }

  /** Ends a carrier, if it runs. Whatever it was attached to runs on. */
  endCarrier(name: string): void {
    const ending = this.localDaemon().then((daemon) =>
      requestEnd(daemon, { name, confirmed: true })
    );
    this.#carrierEnds = Promise.allSettled([this.#carrierEnds, ending]);
  }

  /** Forgets `descriptor`, and takes its pane away. */
  discard(descriptor: Descriptor): void {
    this.panes.remove(keyOf(leafOf(descriptor)));
    this.store.remove(({ id }) => id === descriptor.id);
  }

  /** Forgets those of `ended`, whose sessions are known to be over, that no pane or carrier needs. */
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
      if (ended.carried) this.endCarrier(lastingCarrier(ended));
      this.discard(ended);
    }
  }

  /** Lets go of everything. Closes that are still under way finish without this process. */
  async close(): Promise<void> {
    const settled = Promise.all([this.closes.drained(), this.#carrierEnds]);
    await Promise.race([settled, delay(FAREWELL_MS)]);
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
