import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import type { Descriptor } from "../state/backend_store.ts";
import { referTo } from "./reference.ts";
import { advance, DORMANT, type Lookup, type StartupEvent } from "./startup.ts";

const SESSION = { name: "work", identity: "1-2-$3", handle: "$3" };
const REFERENCE = referTo("tmux", SESSION, { hostId: "h", address: "box:22", user: "me" }, "token");
const SHOWN = { kind: "shown" } as const, ENTER = { kind: "enter" } as const;

const LOOKUPS = {
  nothing: { kind: "listed", sessions: [] },
  stranger: { kind: "listed", sessions: [SESSION] },
  found: { kind: "listed", sessions: [SESSION], match: { kind: "found", session: SESSION } },
  absent: { kind: "listed", sessions: [], match: { kind: "absent" } },
  doubtful: { kind: "listed", sessions: [SESSION], match: { kind: "doubtful", reason: "moved" } },
  unusable: { kind: "unusable", reason: "too old" },
  unreachable: { kind: "unreachable", reason: "refused" },
} satisfies Record<string, Lookup>;

function looked(name: keyof typeof LOOKUPS): StartupEvent {
  return { kind: "looked", lookup: LOOKUPS[name] };
}

function exited(status: number): StartupEvent {
  return { kind: "exited", status, said: "" };
}

function pane(fields: Partial<Descriptor>, ...events: StartupEvent[]) {
  const descriptor: Descriptor = {
    id: "a",
    host: "box",
    backend: "tmux",
    onConnect: "ask",
    transport: "ssh",
    shellIntegration: false,
    ...fields,
  };
  const machine = {
    state: DORMANT,
    /** The phase that follows `event`, and its effects. */
    send(event: StartupEvent, generation?: number): string[] {
      const { state } = machine;
      const [next, effects] = advance(state, generation ?? state.generation, event, descriptor);
      machine.state = next;
      return [next.phase.kind, ...effects.map(({ kind }) => kind)];
    },
  };
  for (const event of events) machine.send(event);
  return machine;
}

const SAVED = { reference: REFERENCE, onConnect: "create" } as const;

const STARTS: [string, Partial<Descriptor>, keyof typeof LOOKUPS, string[]][] = [
  ["a matching reference attaches", SAVED, "found", ["attached", "attach"]],
  ["policy create creates", { onConnect: "create" }, "stranger", ["creating", "create"]],
  ["policy ask asks", {}, "nothing", ["choosing"]],
  ["a named session is joined", { name: "work" }, "stranger", ["attached", "attach"]],
  ["an ended session is not replaced", SAVED, "absent", ["choosing", "clear reference"]],
  ["a name that has gone stale asks", { ...SAVED, askedFor: "old" }, "found", ["choosing"]],
  ["a name that holds attaches", { ...SAVED, askedFor: "work" }, "found", ["attached", "attach"]],
  ["a doubtful reference is kept", SAVED, "doubtful", ["choosing"]],
  ["a broken backend keeps the reference", SAVED, "unusable", ["choosing"]],
  ["a missing host keeps the reference", SAVED, "unreachable", ["unreachable"]],
  [
    "a namesake of an ended session is not joined",
    { onConnect: "create", name: "work", mustChoose: true },
    "stranger",
    ["choosing"],
  ],
];

for (const [name, fields, lookup, outcome] of STARTS) {
  Deno.test(`at the start, ${name}`, () => same(pane(fields, SHOWN).send(looked(lookup)), outcome));
}

const EXITS: [keyof typeof LOOKUPS, number, string[]][] = [
  ["found", 0, ["detached", "mark detached"]],
  ["found", 1, ["detached", "mark detached"]],
  ["doubtful", 0, ["detached", "mark detached"]],
  ["unusable", 0, ["detached", "mark detached"]],
  ["unreachable", 0, ["unreachable", "mark detached"]],
  ["absent", 0, ["over", "clear reference", "leave"]],
  ["absent", 1, ["failed", "clear reference"]],
];

for (const [lookup, status, outcome] of EXITS) {
  Deno.test(`exit status ${status} with the lookup ${lookup} leaves the pane ${outcome[0]}`, () => {
    const machine = pane(SAVED, SHOWN, looked("found"));
    same(machine.send(exited(status)), ["inspecting", "look up"]);
    same(machine.send(looked(lookup)), outcome);
  });
}

Deno.test("nothing happens before a pane is shown, and its command runs once", () => {
  const machine = pane({ onConnect: "plain" });
  for (const event of [ENTER, { kind: "host returned" } as const, looked("nothing")]) {
    same(machine.send(event), ["dormant"]);
  }
  same(machine.send(SHOWN), ["attached", "plain"]);
  for (const event of [SHOWN, ENTER]) same(machine.send(event), ["attached"]);
  same(machine.send(exited(3)), ["failed"]);
  for (const event of [SHOWN, ENTER]) same(machine.send(event), ["failed"]);
});

Deno.test("an answer to an older chooser does nothing", () => {
  const machine = pane({}, SHOWN, looked("nothing")), old = machine.state.generation;
  machine.send({ kind: "chose", choice: { kind: "retry" } });
  machine.send(looked("stranger"));
  const create = { kind: "chose", choice: { kind: "create" } } as const;
  same(machine.send(create, old), ["choosing"]);
  same(machine.send(create), ["creating", "create"]);
});

Deno.test("a lookup or an exit of an older attachment is dropped", () => {
  const machine = pane(SAVED, SHOWN, looked("found")), first = machine.state.generation;
  machine.send(exited(0));
  const inspection = machine.state.generation;
  for (const event of [looked("found"), ENTER]) machine.send(event);
  same(machine.send(looked("absent"), inspection), ["looking"]);
  machine.send(looked("found"));
  same(machine.send(exited(0), first), ["attached"]);
});

Deno.test("a failed creation leads to the chooser, not to another creation", () => {
  const machine = pane({ onConnect: "create" }, SHOWN, looked("nothing"));
  machine.send({ kind: "failed", reason: "no room" });
  same(machine.send(looked("nothing")), ["choosing"]);
  const { phase } = machine.state;
  ok(phase.kind === "choosing");
  equal(phase.trouble, "not created: no room");
});

Deno.test("an attach process is resumed, and a lost one starts nothing", () => {
  const carried = { transport: "mosh", carried: true } as const;
  const shell = pane({ ...carried, onConnect: "plain" });
  same(shell.send(SHOWN), ["attached", "resume"]);
  same(shell.send({ kind: "process lost" }), ["failed"]);
  same(shell.send(ENTER), ["failed"]);
  const session = pane({ ...carried, ...SAVED }, SHOWN, { kind: "process lost" });
  same(session.send(looked("found")), ["choosing"]);
});

Deno.test("a host that returns is asked again", () => {
  const machine = pane(SAVED, SHOWN, looked("unreachable"));
  same(machine.send({ kind: "host returned" }), ["looking", "look up"]);
  same(machine.send(looked("found")), ["attached", "attach"]);
});
