/** `mux a wait --state`. */

import { didYouMean } from "../../state/config_errors.ts";
import { checkSessionName, type Host } from "../../state/host.ts";
import { BAD_INPUT, MuxError } from "../../system/errors.ts";
import { SESSION_STATES, type SessionState } from "../../term/screen/terminal_state.ts";
import type { Link } from "../../wire/link.ts";
import { reportFailure } from "../report.ts";
import { follow, mismatchOf } from "./event_stream.ts";
import { hostOf, takeHost, type VerbOptions } from "./target.ts";

interface Sought {
  target: string;
  /** What it is called now. */
  name: string;
  /** Known from its host's first list on. */
  uid?: string;
  host: Host;
}

interface Reached {
  name: string;
  state?: SessionState;
  message?: string;
}

function parseStates(text: string): SessionState[] {
  return text.split(",").map((word) => word.trim()).map((word) => {
    if (SESSION_STATES.includes(word as SessionState)) return word as SessionState;
    throw new MuxError(didYouMean("unknown state", word, SESSION_STATES), { status: BAD_INPUT });
  });
}

/** Resolves with the first of `targets` that has one of the states; with `new`, that comes to have one. */
export async function forState(
  targets: string[],
  options: VerbOptions & { state?: string; new?: boolean },
): Promise<Reached> {
  const states = parseStates(options.state!), found = Promise.withResolvers<Reached>();
  const wanted = new Set(targets.map((target): Sought => {
    const own = { host: options.host }, name = checkSessionName(takeHost(target, own));
    return { target, name, host: hostOf(own) };
  }));
  const on = ({ line }: Host): Sought[] => [...wanted].filter(({ host }) => host.line === line);
  const checked = new Set<Link>();
  using _ = follow([...new Map([...wanted].map(({ host }) => [host.line, host])).values()], {
    event({ event, host, session, uid, status, message, ...more }): void {
      const state = more.state ??
        (event === "exited" && status === 0 && states.includes("done") ? "done" : undefined);
      for (const one of on(host).filter((one) => uid && one.uid === uid)) {
        one.target = one.target.slice(0, -one.name.length) + session;
        one.name = session!;
        if (state && states.includes(state)) found.resolve({ name: one.target, state, message });
        if (event !== "exited" || !wanted.delete(one)) continue;
        const exit = new MuxError(`session ${session} has exited`);
        if (wanted.size === 0) found.reject(exit);
        else reportFailure(exit);
      }
    },
    onSessionList(link): void {
      const { status } = link, isFirst = !checked.has(link);
      checked.add(link);
      if (status.kind === "silent" && (isFirst || status.code === "no daemon")) {
        return found.reject(new MuxError(status.reason));
      }
      const error = mismatchOf(link);
      if (error) return found.reject(error);
      for (const one of on(link.host)) {
        one.uid ??= (link.sessionNamed(one.name) ?? link.saved.find(({ name, outcome }) =>
          outcome && name === one.name
        ))?.uid;
      }
      const absent = isFirst && on(link.host).find(({ uid }) => !uid);
      if (absent) {
        const hint = "`mux ls` lists the sessions";
        return found.reject(new MuxError(`no session named ${absent.target}`, { hint }));
      }
      for (const { uid, target } of on(link.host)) {
        const outcome = link.saved.find((one) => one.uid === uid)?.outcome,
          { state, message } = link.sessionWith(uid!) ?? outcome ?? {};
        if (
          isFirst && outcome && wanted.size === 1 &&
          (options.new || !states.includes(outcome.state))
        ) {
          found.reject(new MuxError(`session ${target} has exited`));
        }
        if (!options.new && states.includes(state!)) {
          found.resolve({ name: target, state, message });
        }
      }
    },
  });
  return await found.promise;
}
