import { deepStrictEqual as same, notStrictEqual, rejects } from "node:assert";
import { BackendStore, type Descriptor } from "../state/backend_store.ts";
import type { BackendSession } from "./contract.ts";
import { createOnce } from "./creation.ts";

const PANE: Descriptor = {
  id: "a",
  host: "box",
  onConnect: "create",
  transport: "ssh",
  shellIntegration: false,
};

function host() {
  const store = new BackendStore(Deno.makeTempDirSync()), sessions: BackendSession[] = [];
  store.put(PANE);
  return {
    store,
    sessions,
    create: (request: string, answerIsLost = false) =>
      createOnce(store, PANE, {
        request,
        list: () => Promise.resolve([...sessions]),
        create(owner) {
          const session = { name: "s", identity: `${sessions.length}`, handle: "s", owner };
          sessions.push(session);
          return answerIsLost ? Promise.reject(new Error("lost")) : Promise.resolve(session);
        },
      }),
    [Symbol.dispose]: () => Deno.removeSync(store.folder, { recursive: true }),
  };
}

Deno.test("two creations at once make one session", async () => {
  using far = host();
  const both = await Promise.all([far.create("tmux"), far.create("tmux")]);
  same([both[0], both[1], far.sessions.length], [far.sessions[0], far.sessions[0], 1]);
});

Deno.test("a creation whose answer was lost is found again, but only by the same request", async () => {
  using far = host();
  await rejects(far.create("tmux", true), /lost/);
  same([await far.create("tmux")], far.sessions);
  notStrictEqual((await far.create("tmux elsewhere")).owner, far.sessions[0].owner);
});

Deno.test("nothing is created for a pane that has been closed", async () => {
  using far = host();
  far.store.remove(() => true);
  await rejects(far.create("tmux"), /closed/);
  same(far.sessions, []);
});
