/** A child process that may run ssh, as a byte stream. */

import { type ByteStream, fromWebStreams } from "../system/byte_stream.ts";
import { delay } from "../system/clock.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import { toText } from "../term/bytes.ts";
import { declined, type Prompting } from "./asking.ts";
import { AskpassServer, askpassVariables, NEVER_ASK } from "./askpass/server.ts";

/** The reason for a failure is at the end of stderr. */
const KEPT_STDERR = 8 * 1024;
/** A background master that the child left behind can hold stderr open for ever. */
const STDERR_PATIENCE_MS = 300;

/** Turns a child's exit into its failure. */
export type Explain = (stderr: string, status: number) => Error | undefined;

/** The last line of `stderr` that says anything. */
export function lastLine(stderr: string): string | undefined {
  return stderr.split(/[\r\n]+/).map((line) => line.trim()).findLast((line) => line !== "");
}

/**
 * Runs `argv`, whose prompts go where `prompting` says. Closing the stream ends the child, unless
 * `mayLinger` says that the end of its input is enough.
 */
export function spawnChild(
  argv: string[],
  prompting: Prompting,
  explain: Explain,
  mayLinger: () => boolean = () => false,
): ByteStream {
  const onTerminal = prompting === "terminal";
  let wasDeclined = false, running = true, stderr = "";
  const kill = (): void => {
    try {
      // Away from the terminal it leads a group, which takes in a jump host's ssh too.
      if (running) Deno.kill(onTerminal ? child.pid : -child.pid, "SIGTERM");
    } catch { /* It has just exited. */ }
  };
  const askpass = typeof prompting === "function"
    ? new AskpassServer(prompting, () => (wasDeclined = true, kill()))
    : undefined;
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(argv[0], {
      args: argv.slice(1),
      env: onTerminal ? {} : askpassVariables(askpass?.path ?? NEVER_ASK),
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: !onTerminal,
    }).spawn();
  } catch (error) {
    askpass?.close();
    throw new MuxError(`cannot run ${argv[0]}: ${messageOf(error)}`);
  }
  const status = child.status.finally(() => {
    running = false;
    askpass?.close();
  });
  const drained = (async () => {
    for await (const chunk of child.stderr) stderr = (stderr + toText(chunk)).slice(-KEPT_STDERR);
  })().catch(() => {});
  return {
    ...fromWebStreams(child.stdout, child.stdin, (isBroken) => {
      askpass?.close();
      if (isBroken || !mayLinger()) kill();
    }),
    async failure(): Promise<Error | undefined> {
      const exit = await Promise.race([status, delay(2 * STDERR_PATIENCE_MS)]);
      await Promise.race([drained, delay(STDERR_PATIENCE_MS)]);
      return wasDeclined ? declined() : explain(stderr, exit?.code ?? 0);
    },
  };
}
