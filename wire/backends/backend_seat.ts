/** A pane that shows a backend's session, or a plain shell, through a carrier in the local daemon. */

import { codeOf, messageOf, MuxError } from "../../state/errors.ts";
import type { Host } from "../../state/host.ts";
import { parseBackendLeaf } from "../../state/layout_text.ts";
import type { Leaf } from "../../state/tree.ts";
import type { Descriptor, Reference } from "../../state/workspaces.ts";
import { plainText } from "../../term/dump.ts";
import { AskpassServer, NEVER_ASK } from "../askpass/server.ts";
import { lastLine } from "../child.ts";
import type { Creation, DaemonNote } from "../protocol.ts";
import { type Card, Seat, type SeatOwner, type SeatState } from "../seat.ts";
import type { BackendHost } from "./backend_host.ts";
import type { Backends } from "./backends.ts";
import { cardFor, SEAT_STATES } from "./cards.ts";
import { carrierCommand, lastingCarrier } from "./carrier.ts";
import type { Backend, BackendSession, Probe } from "./contract.ts";
import { descriptorFor, leafOf, newId, PLAIN } from "./descriptors.ts";
import { type Match, match, newToken, referTo, type Whereabouts } from "./reference.ts";
import { backendNamed } from "./registry.ts";
import {
  advance,
  DORMANT,
  type Effect,
  type Lookup,
  type Startup,
  type StartupEvent,
} from "./startup.ts";

/** Polls that must lack the session before a carrier that still runs is taken to show another. */
const STRAY_POLLS = 3;

type Outcome = StartupEvent | void;

/** It connects when it is first shown, not before. */
export class BackendSeat extends Seat {
  /** The session whose directory a new one starts in. */
  beside: BackendSession | undefined;
  /** The session that it is attached to, as last listed. */
  session: BackendSession | undefined;
  descriptor: Descriptor | undefined;
  #startup: Startup = DORMANT;
  #listed: { probe: Probe; now: Whereabouts & { hostId: string } } | undefined;
  /** A creation whose outcome is not known yet. The same request again looks for its token first. */
  #creation: { request: string; token: string } | undefined;
  #carrier: { name: string; generation: number } | undefined;
  #askpass: AskpassServer | undefined;
  #release: (() => Promise<void>) | undefined;
  #misses = 0;

  constructor(leaf: Leaf, host: Host, owner: SeatOwner, readonly backends: Backends) {
    super(leaf, host, owner);
    try {
      this.descriptor = descriptorFor(backends.store, leaf, host);
    } catch (error) {
      this.#startup = {
        generation: 0,
        phase: { kind: "failed", reason: messageOf(error), final: true },
      };
    }
  }

  get state(): SeatState {
    const { kind } = this.#startup.phase;
    return kind === "attached" && !this.attachment?.open ? "connecting" : SEAT_STATES[kind];
  }

  override get name(): string {
    const { kind, id } = parseBackendLeaf(this.leaf.session)!;
    return `${kind}:${kind !== PLAIN && this.descriptor?.name || id}`;
  }

  get card(): Card | undefined {
    return cardFor(this.#startup, this.name, this.host, this.descriptor);
  }

  override show(): void {
    this.#send({ kind: "shown" });
  }

  revive(): Promise<void> {
    return Promise.resolve(this.#send({ kind: "enter" }));
  }

  override choose(generation: number, index: number): void {
    const { phase } = this.#startup, choice = phase.kind === "choosing" && phase.choices[index];
    if (choice) this.#send({ kind: "chose", choice }, generation);
  }

  rename(): Promise<void> {
    return Promise.reject(new MuxError("rename it with its own program; the pane follows"));
  }

  /** The explicit close: ends a managed session or a plain shell, and takes the pane away. */
  end(): void {
    if (!this.descriptor) throw new MuxError("nothing ended - the pane has no session");
    this.backends.end(this.descriptor);
  }

  /** The descriptor stays for as long as it leads anywhere. */
  override removed(): void {
    const { descriptor, state } = this;
    if (descriptor && !descriptor.reference && (!descriptor.carried || state === "failed")) {
      this.backends.discard(descriptor);
    }
  }

  override close(): void {
    this.#startup = { generation: this.#startup.generation + 1, phase: { kind: "over" } };
    super.close();
    this.#askpass?.close();
    this.#letGo();
  }

  protected override noted(note: DaemonNote): void {
    if (note.kind !== "exited") return super.noted(note);
    this.#exited(note.status, lastLine(this.mirror.lines.map(plainText).join("\n")) ?? "");
  }

  /** The local daemon was upgraded or has gone; only in the first case is the carrier still there. */
  protected override lost(): void {
    const { name, generation } = this.#carrier!;
    if (generation === this.#startup.generation) this.#run(generation, () => this.#resume(name));
  }

  get #backend(): Backend {
    return backendNamed(this.descriptor!.backend!);
  }

  get #backendHost(): BackendHost {
    return this.backends.hostFor(this.host);
  }

  #send(event: StartupEvent, generation: number = this.#startup.generation): void {
    if (!this.descriptor) return;
    const [next, effects] = advance(this.#startup, generation, event, this.descriptor);
    if (next === this.#startup) return;
    this.#startup = next;
    if (this.state !== "connecting") this.forgetTyping();
    for (const effect of effects) this.#run(next.generation, () => this.#carryOut(effect));
    this.owner.changed(this);
  }

  /** Runs `work` for the phase `generation`, and passes on the event that comes of it. */
  async #run(generation: number, work: () => Outcome | Promise<Outcome>): Promise<void> {
    let event: Outcome;
    try {
      event = await work();
    } catch (error) {
      event = { kind: "failed", reason: messageOf(error) };
    }
    if (event) this.#send(event, generation);
  }

  #carryOut(effect: Effect): Outcome | Promise<Outcome> {
    switch (effect.kind) {
      case "look up":
        return this.#lookUp(effect.dial).then((lookup) => ({ kind: "looked", lookup }));
      case "create":
        return this.#create();
      case "attach":
        return this.#attachTo(effect.session);
      case "plain":
        this.#replaceReference({ onConnect: "plain", name: undefined });
        this.#letGo();
        return this.#launch();
      case "resume":
        if (this.descriptor!.reference) this.#holdHost();
        return this.#resume(lastingCarrier(this.descriptor!));
      case "mark detached":
        return this.#save({ detached: true });
      case "clear reference":
        return this.#save({ reference: undefined, detached: undefined, mustChoose: true });
      case "cancel":
        return this.#cancel();
      case "leave":
        return this.backends.discard(this.descriptor!);
    }
  }

  #save(changes: Partial<Descriptor>): void {
    this.backends.store.put(this.descriptor = { ...this.descriptor!, ...changes });
  }

  /** A reference that is still good for something is kept, under another id. */
  #replaceReference(changes: Partial<Descriptor>): void {
    const old = this.descriptor!;
    if (old.reference) this.backends.store.put({ ...old, id: newId(), carried: undefined });
    this.#save({ reference: undefined, mustChoose: undefined, carried: undefined, ...changes });
    const { session } = leafOf(this.descriptor!);
    if (session !== this.leaf.session) this.owner.renamed(this, session);
  }

  #holdHost(): void {
    this.#release ??= this.#backendHost.hold({
      backends: [this.#backend],
      prompting: this.backends.logins.promptingFor(this.host),
      heard: () => this.#run(this.#startup.generation, () => this.#hearPoll()),
    });
  }

  async #letGo(): Promise<void> {
    const release = this.#release;
    this.#release = undefined;
    await release?.();
  }

  async #lookUp(dial: boolean): Promise<Lookup> {
    this.#holdHost();
    const prompting = dial ? this.backends.logins.promptingFor(this.host) : undefined;
    // Read first, so that none of these can be newer than the listing.
    const { store } = this.backends, saved = store.descriptors();
    const answer = await this.#backendHost.ask(this.#backend, prompting);
    if (answer.kind !== "listed") return answer;
    const { sessions, probe, endpoint } = answer;
    // Another wall may have moved it on meanwhile.
    const { reference } = this.descriptor = store.find(this.descriptor!.id) ?? this.descriptor!;
    const now = { ...endpoint, hostId: store.hostId(this.host.line) };
    this.#listed = { probe, now };
    const find = (wanted?: Reference): Match | undefined =>
      wanted && match(wanted, this.#backend.name, now, sessions);
    this.backends.prune(saved.filter((other) => find(other.reference)?.kind === "absent"));
    return { kind: "listed", sessions, match: find(reference) };
  }

  #hearPoll(): void {
    const answer = this.#backendHost.answers.get(this.#backend), { kind } = this.#startup.phase;
    if (kind === "unreachable" && answer && answer.kind !== "unreachable") {
      return this.#send({ kind: "host returned" });
    }
    const reference = this.descriptor!.reference;
    if (kind !== "attached" || answer?.kind !== "listed" || !reference) return;
    const now = { ...answer.endpoint, hostId: reference.hostId };
    const found = match(reference, this.#backend.name, now, answer.sessions);
    this.#misses = found.kind === "absent" ? this.#misses + 1 : 0;
    if (this.#misses === STRAY_POLLS) {
      this.backends.endCarrier(this.#carrier!.name);
      this.attachment?.detach();
      this.#exited(1, "its session has gone");
    } else if (
      found.kind === "found" && (this.session = found.session).name !== this.descriptor!.name
    ) {
      this.#save({ name: found.session.name });
      this.owner.changed(this);
    }
  }

  async #create(): Promise<StartupEvent> {
    const backend = this.#backend, { probe, now } = this.#listed!;
    const { shellIntegration, name: wanted, reference, mustChoose } = this.descriptor!;
    const integrate = shellIntegration && probe.integrates &&
      backend.capabilities.shellIntegration === true;
    // Its command and environment follow from these.
    const request = JSON.stringify([backend.name, now, integrate]);
    if (this.#creation?.request !== request) this.#creation = { request, token: newToken() };
    const { token } = this.#creation, lease = this.#backendHost.lease();
    if (!lease) throw new MuxError("the connection was lost");
    try {
      const name = !reference && !mustChoose && wanted || `mux-${token.slice(0, 6)}`;
      const session = (await backend.list(lease)).find(({ owner }) => owner === token) ??
        await backend.create(lease, { name, token, integrate, beside: this.beside });
      this.#replaceReference({ reference: referTo(backend.name, session, now, token) });
      this.#creation = undefined;
      return { kind: "created", session };
    } finally {
      lease.release();
    }
  }

  #attachTo(session: BackendSession): Promise<void> {
    const backend = this.#backend, { probe, now } = this.#listed!, { reference } = this.descriptor!;
    const script = backend.launch(session, probe);
    if (!reference || match(reference, backend.name, now, [session]).kind !== "found") {
      this.#replaceReference({ reference: referTo(backend.name, session, now) });
    }
    this.#save({ name: session.name, detached: undefined });
    this.session = session;
    this.#misses = 0;
    return this.#launch(script);
  }

  /** Starts the carrier. One that outlives the wall is recorded first, so it never starts twice. */
  async #launch(script?: string): Promise<void> {
    const { host, backends } = this, { transport, id } = this.descriptor!;
    const lasts = !script || (transport !== "ssh" && host.kind === "ssh");
    const name = lasts ? lastingCarrier(this.descriptor!) : `_attach.${id}.${newId()}`;
    const prompting = backends.logins.promptingFor(host);
    this.#askpass?.close();
    this.#askpass = typeof prompting === "function" && host.kind === "ssh"
      ? new AskpassServer(prompting, () => backends.endCarrier(name))
      : undefined;
    const command = carrierCommand({
      host,
      transport,
      script,
      askpass: this.#askpass?.path ?? NEVER_ASK,
      forwardAgent: backends.logins.forwardsAgent(host),
      sharedLogin: lasts ? undefined : this.#backendHost.sharedLogin,
    });
    if (lasts) this.#save({ carried: true });
    await this.#join(name, { command, orJoin: true, carrier: lasts ? "lasting" : "brief" });
  }

  async #resume(name: string): Promise<Outcome> {
    try {
      await this.#join(name);
    } catch (error) {
      if (codeOf(error) !== "no session") throw error;
      if (this.descriptor!.carried) return { kind: "carrier lost" };
      return { kind: "exited", status: 1, said: "the local daemon stopped" };
    }
  }

  async #join(name: string, create?: Omit<Creation, "size">): Promise<void> {
    const { generation } = this.#startup;
    this.#carrier = { name, generation };
    const connection = await this.backends.localDaemon();
    if (generation !== this.#startup.generation) return;
    await this.attach(connection, name, create).ready;
    this.owner.changed(this);
  }

  #exited(status: number, said: string): void {
    this.#askpass?.close();
    this.#run(this.#carrier!.generation, () => {
      // A plain shell stays marked, so that it is never started again.
      if (this.descriptor!.reference) this.#save({ carried: undefined });
      return { kind: "exited", status, said };
    });
  }

  async #cancel(): Promise<void> {
    await this.#letGo();
    this.owner.notify("cancelled");
    if (!this.descriptor!.reference) this.backends.discard(this.descriptor!);
  }
}
