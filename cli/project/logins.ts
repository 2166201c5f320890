/** Reaching many hosts at once from a command that may have a terminal to ask on. */

import type { Host } from "../../state/host.ts";
import { codeOf } from "../../system/errors.ts";
import type { Connection } from "../../wire/connection.ts";
import { dial, type DialOptions } from "../../wire/dial.ts";
import { terminalPrompting } from "../terminal.ts";

let lastQuestion: Promise<unknown> = Promise.resolve();

/** Dials without asking. A host that needs an answer then gets the terminal, in its turn. */
export async function dialAmongOthers(
  host: Host,
  options: Pick<DialOptions, "start" | "sharesLogin">,
): Promise<Connection> {
  try {
    return await dial(host, options);
  } catch (error) {
    if (codeOf(error) !== "refused" || terminalPrompting() !== "terminal") throw error;
    const turn = lastQuestion.then(() => dial(host, { ...options, prompting: "terminal" }));
    lastQuestion = turn.catch(() => {});
    return await turn;
  }
}
