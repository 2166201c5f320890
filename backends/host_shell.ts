/** One long-lived `sh` on a host, so that every probe, list and poll shares one login. */

import type { Host } from "../state/host.ts";
import { BACKEND_VARIABLES } from "../state/preferences.ts";
import { writeAll } from "../system/byte_stream.ts";
import { within } from "../system/clock.ts";
import { codeOf, MuxError } from "../system/errors.ts";
import { quoteWord } from "../system/shell_words.ts";
import { toBytes } from "../term/bytes.ts";
import { spawnChild } from "../wire/child.ts";
import { Deadline } from "../wire/deadline.ts";
import { keepAgentLink } from "../wire/ssh/agent_link.ts";
import { sshClient } from "../wire/ssh/choice.ts";
import {
  commandFailure,
  type Endpoint,
  type SshOptions,
  type SshStream,
} from "../wire/ssh/client.ts";
import { MarkedReader } from "../wire/ssh/lines.ts";
import { backendError, type Outcome, type Runner } from "./contract.ts";

const LOGIN_PATIENCE_MS = 15_000;
/** A backend's program gets this long on the host, and the answer twice as long to arrive. */
const PROGRAM_SECONDS = 5;

/** Finds programs that a command's short PATH lacks, and hides the multiplexers around mux itself. */
export const ENVIRONMENT: string =
  'PATH="$PATH:$HOME/.local/bin:$HOME/.cargo/bin:/usr/local/bin:/opt/homebrew/bin"; ' +
  `unset ${BACKEND_VARIABLES.join(" ")} ZMX_SESSION_PREFIX ` +
  "MUX_SESSION MUX_ASKPASS_SOCK SSH_ASKPASS SSH_ASKPASS_REQUIRE";

/** Where mux keeps its few small files on a host. */
export const HOST_STATE = '"${XDG_STATE_HOME:-$HOME/.local/state}/mux"';

/** `bounded CMD...` kills a program that hangs, which then costs no login. It must start no server. */
const BOUNDED = `bounded() {
  "$@" & program=$!
  (trap 'kill $nap; exit' TERM; sleep ${PROGRAM_SECONDS} & nap=$!; wait; kill -9 $program) >/dev/null 2>&1 3>&- &
  watchdog=$!; wait $program; result=$?; kill $watchdog 2>/dev/null; return $result
}`;

/** Whether backends can be reached on `host`: over ssh, or on this machine. */
export function takesBackends(host: Host): boolean {
  return host.kind === "ssh" || host.kind === "sock";
}

/** Where `host` leads now, found without connecting. */
export async function resolveHost(host: Host): Promise<Endpoint> {
  if (host.kind === "ssh") return (await sshClient()).resolve(host.line);
  return { address: "local", user: `${Deno.uid()}` };
}

/** Runs scripts one at a time. A connection that fails or falls silent is closed for good. */
export class HostShell implements Runner {
  closed = false;
  readonly #reader: MarkedReader;
  readonly #mark = `mux-${crypto.randomUUID().slice(0, 8)}`;
  #last: Promise<unknown> = Promise.resolve();

  /** `stream` leads to an `sh` that has run nothing yet. */
  constructor(readonly stream: SshStream, readonly agentLink = { first: ":", each: ":" }) {
    this.#reader = new MarkedReader(stream);
  }

  static async open(host: Host, options: SshOptions): Promise<HostShell> {
    const late = (): Error => new MuxError("timed out", { code: "lost" });
    using deadline = new Deadline(LOGIN_PATIENCE_MS, late, options.signal);
    const { signal } = deadline, prompting = deadline.excuse(options.prompting);
    const shell = new HostShell(
      host.kind === "ssh"
        ? await (await sshClient()).exec(host.line, "exec sh", { ...options, prompting, signal })
        : spawnChild(["/bin/sh"], "never", commandFailure),
      host.kind === "ssh" ? keepAgentLink(options.forwardAgent ?? false) : undefined,
    );
    signal.addEventListener("abort", () => shell.close());
    try {
      signal.throwIfAborted();
      await shell.prepare();
      return shell;
    } catch (error) {
      shell.close();
      throw signal.aborted ? signal.reason : error;
    }
  }

  /** Sets the shell up, and skips whatever the login printed. */
  async prepare(): Promise<void> {
    await writeAll(
      this.stream,
      toBytes(`${ENVIRONMENT}\n${this.agentLink.first}\n${BOUNDED}\necho ${this.#mark}\n`),
    );
    await this.#reader.until(this.#mark);
  }

  run(script: string, seconds: number = 2 * PROGRAM_SECONDS): Promise<Outcome> {
    const late = (): Error => new MuxError(`no answer for ${seconds} s`, { code: "lost" });
    const outcome = this.#last.then(() => within(1000 * seconds, this.#ask(script), late))
      .catch((error) => {
        this.close(true);
        throw codeOf(error) === "babble" ? backendError(error.message) : error;
      });
    this.#last = outcome.catch(() => {});
    return outcome;
  }

  close(isBroken?: boolean): void {
    this.closed = true;
    this.stream.close(isBroken);
  }

  /** Resolves once a closed connection's process has gone. */
  async finished(): Promise<void> {
    await this.stream.failure?.();
  }

  async #ask(script: string): Promise<Outcome> {
    if (this.closed) throw new MuxError("the connection was lost", { code: "lost" });
    const mark = this.#mark;
    await writeAll(
      this.stream,
      toBytes(
        `${this.agentLink.each}; ` +
          `{ said=$(eval ${quoteWord(`exec 2>&1 >&3 3>&- </dev/null\n${script}`)}); } 3>&1; ` +
          `printf '%s %s\\n%s%s\\n' ${mark} $? "$said" ${mark}\n`,
      ),
    );
    const { before: stdout, rest } = await this.#reader.until(mark);
    return { status: Number(rest), stdout, stderr: (await this.#reader.until(mark)).before };
  }
}
