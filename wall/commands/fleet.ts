/** The commands for looking at an agent's work, and for following its links. */

import { Timer } from "../../system/clock.ts";
import { MuxError } from "../../system/errors.ts";
import { splitWords } from "../../system/shell_words.ts";
import { forwardPort } from "../../wire/pipes/forward.ts";
import { runInBackground } from "../../wire/background.ts";
import type { Wall } from "../model/wall.ts";
import type { Pane } from "../panes/pane.ts";
import { command } from "./command.ts";
import { floatCommand } from "./floats.ts";
import { parseTarget } from "./target.ts";

/** How often a forward asks whether its job still runs. */
const JOB_LOOK_MS = 500;

/** By host and port, so that a job's second address finds its first one's forward. */
const FORWARDED = new Set<string>();

/** Throws if the port is taken here. */
function forwardForJob(wall: Wall, pane: Pane, port: number): void {
  const { host, epoch } = pane, job = pane.info?.command, key = `${port} ${host.line}`;
  if (FORWARDED.has(key)) return;
  const forward = forwardPort(
    { host, port, localPort: port },
    () => wall.hosts.to(host).openPolitely(),
    (error) => wall.notify(error.message),
  );
  FORWARDED.add(key);
  const timer: Timer = new Timer(() => {
    const isCut = pane.state === "unreachable" || pane.state === "connecting";
    const runs = wall.paneWithKey(pane.key) === pane && pane.epoch === epoch &&
      (isCut || (job !== undefined && pane.info?.command === job));
    if (runs) return timer.set(JOB_LOOK_MS);
    FORWARDED.delete(key);
    forward[Symbol.dispose]();
  }, wall.clock);
  // One that its shell has put in the background has no end that can be seen.
  timer.set(job === undefined ? 600_000 : JOB_LOOK_MS);
}

export const FLEET_COMMANDS = {
  review: command({
    help: "review a session's changes",
    args: {
      session: {
        kind: "session",
        help: "the session, on the wall or not; by default the pane's",
        named: true,
      },
    },
    keys: ["v"],
    on: "pane",
    scope: "viewer",
    async run(target, { session: text }) {
      const { wall, pane } = target,
        { host, session: name } = text === undefined
          ? { host: pane.host, session: pane.name }
          : parseTarget(target, text);
      const connection = await wall.hosts.to(host).reach({ prompt: true });
      await floatCommand(
        target,
        host,
        await connection.request("review", {
          name,
          uid: text === undefined ? pane.leaf.uid : undefined,
        }),
      );
    },
  }),
  open_address: command({
    help: "open a pane's address",
    keys: ["O"],
    scope: "viewer",
    run({ wall, viewer }) {
      const { pane, url, port } = viewer.addresses.take() ?? {};
      if (!pane || !url) throw new MuxError("no pane has offered an address");
      // This machine's browser is not the one that a page is in.
      if (viewer.options.hasOwnBar) {
        return viewer.clipboard.copy(url.href), viewer.notify("the address is copied");
      }
      if (port) forwardForJob(wall, pane, port);
      const [own] = Deno.env.get("BROWSER")?.split(":").map(splitWords).filter(({ length }) =>
        length > 0
      ) ?? [];
      const words = own?.filter((word) => word !== "%s") ??
        [Deno.build.os === "darwin" ? "open" : "xdg-open"];
      viewer.notify(`opening ${url.origin}`);
      viewer.attempt(() => runInBackground([...words, url.href], {}));
    },
  }),
};
