/** What a wall's backend panes share: the saved descriptors, the hosts' logins and the closes. */

import { BackendStore, type Descriptor } from "../state/backend_store.ts";
import { type Host, parseHost, socketHost } from "../state/host.ts";
import { leafName } from "../state/layout/tree.ts";
import { delay } from "../system/clock.ts";
import { codeOf, messageOf, MuxError } from "../system/errors.ts";
import { log } from "../system/log.ts";
import { executablePath } from "../system/program.ts";
import { Attachment } from "../wire/attachment.ts";
import type { Connection } from "../wire/connection.ts";
import { dial } from "../wire/dial.ts";
import { requestEnd } from "../wire/end_request.ts";
import type { Logins } from "../wire/link.ts";
import type { Result } from "../wire/protocol.ts";
import { lastingProcessName } from "./attach_process.ts";
import { BackendHost } from "./backend_host.ts";
import { CloseCoordinator } from "./closing/close_coordinator.ts";
import { type OwnHold, takeCensus } from "./closing/holders.ts";
import { type Close, REAL_MEANS } from "./closing/terminator.ts";
import { isPlain, leafOf, ONCE_ENDED } from "./descriptors.ts";
import { hangUpOn } from "./eternal_terminal.ts";
import { identityOf } from "./reference.ts";

/** A close over an open login takes a few round trips; a slower one goes on in another process. */
const FAREWELL_MS = 1500;

/** How many names of ended sessions are remembered, so that `create` does not make them again unasked. */
const KEPT_ENDED = 20;

/** The wall that descriptors have their panes on. */
export interface Panes {
  has(key: string): boolean;
  remove(key: string): void;
}

/** One for each wall, or for each command that deals with backends. */
export class Backends {
  readonly store: BackendStore;
  readonly closes: CloseCoordinator;
  /** The line of the host whose chooser has just been cancelled, which is not to be dialled for that. */
  cancelled: string | undefined;
  readonly #hosts = new Map<string, BackendHost>();
  #local: Promise<Connection> | undefined;
  #processEnds: Promise<unknown> = Promise.resolve();
  #deciding: Promise<unknown> = Promise.resolve();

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
      () => new BackendHost(host, this.logins.sharesLogin, this.logins.forwardsAgent(host)),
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
    return look.ready.then(() => true, (error) => {
      if (codeOf(error) !== "no session") throw error;
      return false;
    }).finally(() => look.detach());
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
    this.panes.remove(leafName(leafOf(descriptor)));
    this.store.remove(({ id }) => id === descriptor.id);
  }

  /** Whether no pane or attach process needs `descriptor`. */
  isIdle(descriptor: Descriptor): boolean {
    return !descriptor.carried && !this.panes.has(leafName(leafOf(descriptor)));
  }

  /** Clears the references of `ended`, whose sessions are known to be over. Only their names stay. */
  prune(ended: readonly Descriptor[]): void {
    if (ended.length === 0) return;
    for (const { id } of ended) this.store.update(id, ONCE_ENDED);
    const old = this.store.descriptors()
      .filter((saved) => saved.mustChoose && this.isIdle(saved)).slice(0, -KEPT_ENDED);
    if (old.length > 0) this.store.remove(({ id }) => old.some((saved) => saved.id === id));
  }

  /**
   * The explicit close, which goes on after this has returned. Unless it is `confirmed`, it is
   * refused while others hold the session. Throws if mux did not create that.
   */
  end(descriptor: Descriptor, confirmed: boolean, own?: OwnHold): Promise<Result<"end">> {
    const ending = this.#end(descriptor, confirmed, own);
    this.#deciding = Promise.allSettled([this.#deciding, ending]);
    return ending;
  }

  /** Resolves when each close that has been asked for is accepted or refused. */
  async decided(): Promise<void> {
    await this.#deciding;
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

  async #end(descriptor: Descriptor, confirmed: boolean, own?: OwnHold): Promise<Result<"end">> {
    const { reference, host, transport, name = "this session" } = descriptor;
    if (!reference && !isPlain(descriptor)) {
      throw new MuxError("nothing ended - there is no session");
    }
    if (reference && !reference.token) {
      throw new MuxError(`nothing ended - mux did not create ${name}`);
    }
    const twins = this.store.descriptors().filter((other) =>
      other.id !== descriptor.id && reference && other.reference &&
      identityOf(other.reference) === identityOf(reference)
    );
    const all = [descriptor, ...twins], backendHost = this.hostFor(parseHost(host));
    const census = reference && await takeCensus(backendHost, reference);
    // Only a pane that has attached by itself is known to show what its user means.
    const isAttachedAfresh = own !== undefined && !own.descriptor.carried;
    if (census && !isAttachedAfresh && census.session.name !== descriptor.name) {
      await this.store.update(descriptor.id, { name: census.session.name });
      throw new MuxError(`nothing ended - ${name} is now called ${census.session.name}`);
    }
    const attachProcesses: string[] = [];
    for (const name of all.filter(({ carried }) => carried).map(lastingProcessName)) {
      if (await this.attachProcessRuns(name)) attachProcesses.push(name);
    }
    // A Mosh or ET client is nobody in itself. The walls that show it count, and its daemon knows those.
    const ours = attachProcesses.length + (isAttachedAfresh ? 1 : 0);
    const others = Math.max(0, (census?.clients ?? 0) - ours);
    if (others > 0 && !confirmed) return { accepted: false, others };
    for (const name of attachProcesses) {
      const params = { name, confirmed, own: own?.channel };
      const result = await requestEnd(await this.localDaemon(), params);
      if (!result.accepted) return result;
    }
    if (reference) {
      const endpoint = { address: reference.endpoint, user: reference.user };
      this.closes.submit({
        reference,
        host,
        hostId: this.store.knownHostId(host),
        mostClients: confirmed || census ? undefined : ours,
        intent: "end",
        connection: transport === "ssh" ? backendHost.lease(endpoint) : undefined,
      });
    }
    if (!reference && transport === "et" && backendHost.host.kind === "ssh") {
      const hangingUp = hangUpOn(backendHost.host, descriptor.id).catch((error) =>
        this.closes.report(`cannot end a shell on ${host}: ${messageOf(error)}`)
      );
      this.#processEnds = Promise.allSettled([this.#processEnds, hangingUp]);
    }
    for (const ended of all) this.discard(ended);
    return { accepted: true, others };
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
