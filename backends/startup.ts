/** The life of a backend pane, as pure transitions. Its pane carries out the effects. */

import type { Descriptor } from "../state/backend_store.ts";
import type { BackendSession } from "./contract.ts";
import { isPlain } from "./descriptors.ts";
import type { Match } from "./reference.ts";

export type Choice =
  | { kind: "attach"; session: BackendSession }
  | { kind: "create" | "plain" | "retry" | "cancel" };

/** What asking the host came to. */
export type Lookup =
  /** `match` is about the saved reference, if there is one. */
  | { kind: "listed"; sessions: readonly BackendSession[]; match?: Match }
  /** The host answers, but its backend is missing, too old or broken. */
  | { kind: "unusable"; reason: string }
  | { kind: "unreachable"; reason: string };

export type Phase =
  | { kind: "dormant" }
  /** With `trouble`, the user chooses whatever is found. */
  | { kind: "looking"; trouble?: string }
  | { kind: "creating" }
  | { kind: "choosing"; trouble: string; choices: readonly Choice[] }
  | { kind: "attached" }
  /** The attached command has exited with `status`, which proves nothing about the session. */
  | { kind: "inspecting"; status: number; said: string }
  | { kind: "unreachable"; reason: string; trouble?: string }
  | { kind: "detached"; reason: string }
  /** Enter leads to the chooser, unless it is `final`. */
  | { kind: "failed"; reason: string; final: boolean }
  | { kind: "over" };

export interface Startup {
  /** Rises with each transition, so that whatever answers an earlier phase can be dropped. */
  generation: number;
  phase: Phase;
}

export type StartupEvent =
  | { kind: "shown" | "enter" | "host returned" | "process lost" }
  | { kind: "looked"; lookup: Lookup }
  | { kind: "created"; session: BackendSession }
  | { kind: "failed"; reason: string }
  | { kind: "chose"; choice: Choice }
  | { kind: "exited"; status: number; said: string };

export type Effect =
  /** Only a lookup that may `dial` logs in again, or asks anything. */
  | { kind: "look up"; dial: boolean }
  | { kind: "attach"; session: BackendSession }
  | {
    kind: "resume" | "create" | "plain" | "mark detached" | "clear reference" | "cancel" | "leave";
  };

type Step = [Phase, ...Effect[]];

export const DORMANT: Startup = { generation: 0, phase: { kind: "dormant" } };

function look(trouble?: string): Step {
  return [{ kind: "looking", trouble }, { kind: "look up", dial: true }];
}

function choose(trouble: string, sessions?: readonly BackendSession[]): Phase {
  const attachable = (sessions ?? []).filter(({ identity }) => identity !== "");
  const choices: Choice[] = [
    ...sessions ? [{ kind: "create" } as const] : [],
    ...attachable.map((session) => ({ kind: "attach", session } as const)),
    ...(sessions ? ["plain", "retry", "cancel"] as const : ["retry", "plain", "cancel"] as const)
      .map((kind) => ({ kind })),
  ];
  return { kind: "choosing", trouble, choices };
}

function begin(descriptor: Descriptor): Step {
  if (descriptor.carried) return [{ kind: "attached" }, { kind: "resume" }];
  return isPlain(descriptor) ? [{ kind: "attached" }, { kind: "plain" }] : look();
}

function decide(lookup: Lookup, descriptor: Descriptor, trouble?: string): Step {
  if (lookup.kind === "unreachable") return [{ ...lookup, trouble }];
  if (lookup.kind === "unusable") return [choose(lookup.reason)];
  const { sessions, match } = lookup;
  if (match?.kind === "absent") {
    return [choose("its session has ended", sessions), { kind: "clear reference" }];
  }
  if (match?.kind === "doubtful") return [choose(match.reason, sessions)];
  if (trouble) return [choose(trouble, sessions)];
  const { askedFor } = descriptor;
  if (match && askedFor !== undefined && match.session.name !== askedFor) {
    return [choose(`${askedFor} is now called ${match.session.name}`, sessions)];
  }
  if (match) return [{ kind: "attached" }, { kind: "attach", session: match.session }];
  if (descriptor.mustChoose) return [choose("its session has ended", sessions)];
  // `mux HOST#NAME` joins a session of that name, as it does with a daemon.
  const session = sessions.find(({ name, identity }) =>
    name === descriptor.name && identity !== ""
  );
  if (session) return [{ kind: "attached" }, { kind: "attach", session }];
  if (descriptor.onConnect === "create") return [{ kind: "creating" }, { kind: "create" }];
  return [choose("", sessions)];
}

function failure(status: number, said: string): string {
  return `exited with status ${status}${said && `: ${said}`}`;
}

function inspect(lookup: Lookup, status: number, said: string): Step {
  const keep: Effect = { kind: "mark detached" }, clear: Effect = { kind: "clear reference" };
  if (lookup.kind === "unreachable") return [lookup, keep];
  if (lookup.kind === "unusable") return [{ kind: "detached", reason: lookup.reason }, keep];
  const { match } = lookup;
  if (match?.kind === "doubtful") return [{ kind: "detached", reason: match.reason }, keep];
  if (match?.kind === "found") {
    return [{ kind: "detached", reason: status === 0 ? "" : failure(status, said) }, keep];
  }
  return status === 0
    ? [{ kind: "over" }, clear, { kind: "leave" }]
    : [{ kind: "failed", reason: failure(status, said), final: false }, clear];
}

function follow(choice: Choice): Step {
  switch (choice.kind) {
    case "attach":
      return [{ kind: "attached" }, choice];
    case "create":
      return [{ kind: "creating" }, { kind: "create" }];
    case "plain":
      return [{ kind: "attached" }, { kind: "plain" }];
    case "retry":
      return look();
    case "cancel":
      return [{ kind: "detached", reason: "" }, { kind: "cancel" }];
  }
}

function whileAttached(
  event: StartupEvent,
  { reference, transport }: Descriptor,
): Step | undefined {
  const final = (reason: string): Step => [{ kind: "failed", reason, final: true }];
  if (event.kind === "process lost") {
    const reason = `its ${transport} connection was lost`;
    return reference ? look(reason) : final(`${reason}, and its shell with it`);
  }
  if (event.kind === "failed") return reference ? look(event.reason) : final(event.reason);
  if (event.kind !== "exited") return undefined;
  const { status, said } = event;
  if (reference) return [{ kind: "inspecting", status, said }, { kind: "look up", dial: false }];
  return status === 0 ? [{ kind: "over" }, { kind: "leave" }] : final(failure(status, said));
}

function step(phase: Phase, event: StartupEvent, descriptor: Descriptor): Step | undefined {
  switch (phase.kind) {
    case "dormant":
      return event.kind === "shown" ? begin(descriptor) : undefined;
    case "looking":
      if (event.kind === "failed") return [choose(event.reason)];
      return event.kind === "looked" ? decide(event.lookup, descriptor, phase.trouble) : undefined;
    case "creating":
      if (event.kind === "failed") return look(`not created: ${event.reason}`);
      if (event.kind !== "created") return undefined;
      return [{ kind: "attached" }, { kind: "attach", session: event.session }];
    case "choosing":
      return event.kind === "chose" ? follow(event.choice) : undefined;
    case "attached":
      return whileAttached(event, descriptor);
    case "inspecting":
      if (event.kind === "failed") return [{ kind: "detached", reason: event.reason }];
      return event.kind === "looked" ? inspect(event.lookup, phase.status, phase.said) : undefined;
    case "unreachable":
      return event.kind === "enter" || event.kind === "host returned"
        ? look(phase.trouble)
        : undefined;
    case "detached":
      return event.kind === "enter" ? look() : undefined;
    case "failed":
      return event.kind === "enter" && !phase.final ? look() : undefined;
    case "over":
      return undefined;
  }
}

/** What follows `event`, which answers the phase numbered `generation`. */
export function advance(
  current: Startup,
  generation: number,
  event: StartupEvent,
  descriptor: Descriptor,
): [Startup, Effect[]] {
  const next = generation === current.generation && step(current.phase, event, descriptor);
  if (!next) return [current, []];
  const [phase, ...effects] = next;
  return [{ generation: generation + 1, phase }, effects];
}
