/** The ways in which a process comes to be the daemon. */

import { messageOf, MuxError } from "../system/errors.ts";
import { log } from "../system/log.ts";
import { invocation, onUncaught, VERSION } from "../system/program.ts";
import { inTurns } from "../system/turns.ts";
import { markUnpacked } from "../system/unpacked.ts";
import { LISTENING } from "../wire/transports/socket.ts";
import { Daemon } from "./daemon.ts";
import { dropInheritedDescriptors } from "./os/descriptors.ts";
import { IGNORED_SIGNALS } from "./os/signals.ts";
import { receiveHandover, settleIn } from "./upgrade/exec.ts";
import type { Handover, HandoverReading } from "./upgrade/handover.ts";
import { SpoolReader } from "./upgrade/spool.ts";
import type { Proof } from "./upgrade/trial.ts";

function serve(daemon: Daemon): Promise<never> {
  // No fault in one timer or connection may cost every session.
  onUncaught((cause) => log("unexpected error", cause));
  for (const signal of ["SIGTERM", "SIGINT"] as const) {
    Deno.addSignalListener(signal, () => daemon.stop(signal));
  }
  for (const signal of IGNORED_SIGNALS) {
    // Logging a write that was too large would raise that signal again.
    Deno.addSignalListener(signal, () => signal === "SIGXFSZ" || log(`ignoring ${signal}`));
  }
  Deno.chdir("/");
  return new Promise(() => {});
}

/** Runs a new daemon on `socketPath` until it is stopped. */
export function runDaemon(socketPath: string): Promise<never> {
  dropInheritedDescriptors();
  const running = serve(new Daemon(socketPath));
  const greeting = `mux ${VERSION} ${LISTENING} ${socketPath}`;
  log(greeting);
  console.error("%s", greeting);
  return running;
}

function handoverOnStdin(reading: HandoverReading): Handover {
  try {
    return receiveHandover(reading);
  } catch (error) {
    throw new MuxError(`mux ${VERSION} cannot read the hand-over: ${messageOf(error)}`);
  }
}

/** Reads the hand-over on stdin, and says how a daemon becomes this program. */
export function proveResumption(): Proof {
  const { registry: { instance }, sessions } = handoverOnStdin({});
  markUnpacked();
  return { instance, sessions: sessions.length, ...invocation(["d", "resume"]) };
}

/** Carries on as the daemon that has just become this program. */
export function resumeDaemon(): Promise<never> {
  const spool = new SpoolReader();
  const handover = handoverOnStdin({
    blockAt: (shape, place) => spool.get(shape, place),
    // There is no way back now, so a screen that cannot be read must not cost any program its life.
    onDamage: (name, error) => log(`session ${name} lost its screen`, error),
  });
  const running = serve(new Daemon(handover.socket, handover));
  settleIn(handover);
  inTurns(spool.drain());
  log(`mux ${VERSION} has taken over ${handover.sessions.length} session(s)`);
  return running;
}
