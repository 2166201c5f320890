/** The coordinator and the terminator together, against a backend that only keeps a record. */

import { deepStrictEqual as same, match, rejects, strictEqual as equal } from "node:assert";
import { MuxError } from "../../system/errors.ts";
import { type Backend, type BackendSession, BackendTimeout } from "../contract.ts";
import { tmux } from "../dialects/tmux.ts";
import { Lease } from "../lease.ts";
import { referTo } from "../reference.ts";
import { CloseCoordinator, type CloseRequest } from "./close_coordinator.ts";
import { REAL_MEANS } from "./terminator.ts";

const SESSION = { name: "work", identity: "1", handle: "$1", owner: "token" };
const OTHER = { ...SESSION, identity: "2" };
const HERE = { hostId: "h", address: "box:22", user: "me" };

const lost = () => Promise.reject(new MuxError("lost", { code: "lost" }));
const broken = () => Promise.reject(new MuxError("broken", { code: "backend" }));
const hangs = () => new Promise<never>(() => {});

function request(fields: Partial<CloseRequest> = {}, session = SESSION): CloseRequest {
  const reference = referTo("tmux", session, HERE, "token");
  return { reference, host: "box", hostId: "h", intent: "end", ...fields };
}

/** `faults` replaces steps, such as `own list` or `new kill`. */
function world(
  faults: Record<string, () => Promise<unknown>> = {},
  { sessions = [SESSION, OTHER] as BackendSession[], patienceMs = 30_000 } = {},
) {
  const steps: string[] = [], reports: string[] = [], killed = new Set<object>();
  const take = async (step: string) => void (steps.push(step), await faults[step]?.());
  const connect = (name: string) =>
    new Lease(
      {
        run: (verb) => take(`${name} ${verb}`).then(() => ({ status: 0, stdout: "", stderr: "" })),
      },
      () => take(`${name} release`),
    );
  const backend: Backend = {
    ...tmux,
    // The look that follows a kill is no step.
    list: (host) => killed.has(host) ? Promise.resolve([]) : host.run("list").then(() => sessions),
    mayRunUnlisted: () => Promise.resolve(false),
    terminate: (host) => host.run("kill").then(() => void killed.add(host)),
  };
  const coordinator = new CloseCoordinator(
    { backend: () => backend, reconnect: () => take("connect").then(() => connect("new")) },
    (failure) => reports.push(failure),
    patienceMs,
  );
  const close = async (fields: Partial<CloseRequest> = {}) => {
    coordinator.submit(request({ connection: connect("own"), ...fields }));
    await coordinator.drained();
    return steps.join(", ");
  };
  return { coordinator, steps, reports, connect, close };
}

const REPLACED = "own list, connect, new list";
const CASES: [string, Parameters<typeof world>[0], string, number][] = [
  ["a close uses the pane's connection", {}, "own list, own kill", 0],
  ["a dead connection is replaced", { "own list": lost }, `${REPLACED}, new kill, new release`, 0],
  [
    "a listing that times out is tried once more",
    { "own list": () => Promise.reject(new BackendTimeout("tmux")) },
    `${REPLACED}, new kill, new release`,
    0,
  ],
  [
    "a dead replacement is not replaced",
    { "own list": lost, "new list": lost },
    `${REPLACED}, new release`,
    1,
  ],
  ["a refused replacement ends it", { "own list": lost, connect: lost }, "own list, connect", 1],
  ["a backend's own failure earns no replacement", { "own list": broken }, "own list", 1],
  ["an uncertain termination is not retried", { "own kill": lost }, "own list, own kill", 1],
  [
    "an uncertain termination on the replacement is not retried",
    { "own list": lost, "new kill": lost },
    `${REPLACED}, new kill, new release`,
    1,
  ],
];

for (const [name, faults, expected, failures] of CASES) {
  Deno.test(`${name}, and the connection is released once`, async () => {
    const { close, reports, coordinator } = world(faults);
    equal(await close(), `${expected}, own release`);
    same([reports.length, coordinator.pending], [failures, 0]);
  });
}

Deno.test("a descriptor that was never opened is closed over a connection of its own", async () => {
  equal(await world().close({ connection: undefined }), "connect, new list, new kill, new release");
});

Deno.test("a close that brought no connection replaces its first one, once", async () => {
  equal(
    await world({ "new list": lost }).close({ connection: undefined }),
    "connect, new list, new release, connect, new list, new release",
  );
});

Deno.test("a close that nobody confirmed spares a session that others turn out to hold", async () => {
  const sessions = [{ ...SESSION, clients: 2 }], held = world({}, { sessions });
  equal(await held.close({ mostClients: 1 }), "own list, own release");
  match(held.reports[0], /1 other client/);
  match(await world({}, { sessions }).close({ mostClients: 2 }), /own kill/);
});

Deno.test("a session that has gone, or has another owner, is sent nothing", async () => {
  for (const sessions of [[OTHER], [{ ...SESSION, owner: "theirs" }]]) {
    equal(await world({}, { sessions }).close(), "own list, own release");
  }
});

Deno.test("a reference from a forgotten host is not even looked for", async () => {
  const { close, reports } = world();
  equal(await close({ hostId: undefined }), "own release");
  match(reports[0], /forgotten/);
});

Deno.test("a detach and an unmanaged reference are rejected, and their connections released", () => {
  const { coordinator, connect, steps } = world(), reference = referTo("tmux", SESSION, HERE);
  equal(coordinator.submit(request({ intent: "detach", connection: connect("a") })), false);
  equal(coordinator.submit(request({ reference, connection: connect("b") })), false);
  same([steps, coordinator.pending], [["a release", "b release"], 0]);
});

Deno.test("a duplicate is accepted and starts nothing, while another identity runs", async () => {
  const gate = Promise.withResolvers<void>(), passed = Promise.withResolvers<void>();
  const { coordinator, connect, steps, close } = world({
    "first list": () => gate.promise,
    "other release": () => Promise.resolve(passed.resolve()),
  });
  coordinator.submit(request({ connection: connect("first") }));
  equal(coordinator.submit(request({ connection: connect("twin") })), true);
  coordinator.submit(request({ connection: connect("other") }, OTHER));
  await passed.promise;
  same(steps.splice(0), [
    "twin release",
    "first list",
    "other list",
    "other kill",
    "other release",
  ]);
  gate.resolve();
  await coordinator.drained();
  same(steps.splice(0), ["first kill", "first release"]);
  equal(await close(), "own list, own kill, own release", "nothing is remembered");
});

Deno.test("an entry stays until its connection has been released", async () => {
  let pending = 0;
  const { coordinator, close } = world({
    "own release": async () => void (await null, pending = coordinator.pending),
  });
  await close();
  same([pending, coordinator.pending], [1, 0]);
});

Deno.test("a close that is cancelled before its start sends nothing, and can be handed on", async () => {
  for (const own of [true, false]) {
    const { coordinator, connect, steps } = world();
    coordinator.submit(request({ connection: own ? connect("own") : undefined }));
    equal(coordinator.cancelAll().length, 1);
    await coordinator.drained();
    same(steps, own ? ["own release"] : []);
  }
});

Deno.test("a close whose command has left is never handed on", async () => {
  let handed;
  const { coordinator, close } = world({
    "own kill": () => (handed = coordinator.cancelAll(), hangs()),
  });
  equal(await close(), "own list, own kill, own release");
  same(handed, []);
});

Deno.test("a close is cancelled at its deadline, wherever it hangs", async () => {
  const cases = {
    "own list, own release": { "own list": hangs },
    "own list, own kill, own release": { "own kill": hangs },
    [`${REPLACED}, new release, own release`]: { "own list": lost, "new list": hangs },
  };
  for (const [expected, faults] of Object.entries(cases)) {
    const { close, reports } = world(faults, { patienceMs: 1 });
    equal(await close(), expected);
    match(reports[0], /timed out/);
  }
});

Deno.test("a connection is released once, and is useless from the moment that begins", async () => {
  const { connect, steps } = world({ "own release": hangs }), lease = connect("own");
  lease.release();
  await lease.release();
  await rejects(lease.run("list"), /released/);
  same(steps, ["own release"]);
});

Deno.test("no replacement is made for a changed endpoint, user or host", async () => {
  const now = { hostId: "h", address: "local", user: `${Deno.uid()}` };
  const reconnect = (change: Partial<typeof now>) => {
    const reference = referTo("tmux", SESSION, { ...now, ...change }, "token");
    const close = { reference, host: "--sock /nonexistent/mux.sock", hostId: "h" };
    return REAL_MEANS.reconnect(close, AbortSignal.abort(new Error("about to connect")));
  };
  await rejects(reconnect({ address: "box:22" }), /now leads to/);
  await rejects(reconnect({ user: "other" }), /now leads to/);
  await rejects(reconnect({ hostId: "old" }), /forgotten/);
  await rejects(reconnect({}), /about to connect/);
});
