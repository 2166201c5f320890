/** A child process that may run ssh, as a byte stream. */

import { type ByteStream, fromWebStreams } from "../system/byte_stream.ts";
import { delay } from "../system/clock.ts";
import { messageOf, MuxError } from "../system/errors.ts";
import { declined, type Prompting } from "./question.ts";
import { AskpassServer, askpassVariables, NEVER_ASK } from "./askpass/server.ts";
import { Banner } from "./banner.ts";

/** The reason for a failure is at the end of stderr. */
export const KEPT_STDERR = 8 * 1024;
/** A background master that the child left behind can hold stderr open for ever. */
const STDERR_PATIENCE_MS = 300;

/** Turns a child's exit into its failure. */
export type Explain = (stderr: string, status: number) => Error | undefined;

/** The last line of `stderr` that says anything. */
export function lastLine(stderr: string): string | undefined {
  return stderr.split(/[\r\n]+/).map((line) => line.trim()).findLast((line) => line !== "");
}

export interface ChildOptions {
  /** Whether the end of its input is enough to end it. If not, closing the stream kills it. */
  mayLinger?(): boolean;
  /** OpenSSH before 8.4 asks its helper only if there is a `DISPLAY`, so one is made up. */
  runsSsh?: boolean;
  /** Whether this part of stderr is certainly no message of the child's own. */
  isFromServer?(stderr: string): boolean;
  onBanner?(gist: string): void;
}

/** Runs `argv`. Its prompts, and its stderr until it has output, go where `prompting` says. */
export function spawnChild(
  argv: string[],
  prompting: Prompting,
  explain: Explain,
  { mayLinger, runsSsh, isFromServer, onBanner }: ChildOptions = {},
): ByteStream {
  const onTerminal = prompting === "terminal";
  let wasDeclined = false, running = true, stderr = "";
  const kill = (): void => {
    try {
      // Away from the terminal it leads a group, which takes in a jump host's ssh too.
      if (running) Deno.kill(onTerminal ? child.pid : -child.pid, "SIGTERM");
    } catch { /* It has just exited. */ }
  };
  const onDecline = (): void => (wasDeclined = true, kill());
  const askpass = typeof prompting === "function"
    ? new AskpassServer(prompting, onDecline)
    : undefined;
  const banner = new Banner({ prompting, onBanner, onDecline });
  const variables = askpassVariables(askpass?.path ?? NEVER_ASK);
  if (runsSsh && !Deno.env.get("DISPLAY")) variables.DISPLAY = "none";
  let child: Deno.ChildProcess;
  try {
    child = new Deno.Command(argv[0], {
      args: argv.slice(1),
      env: onTerminal ? {} : variables,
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
    banner.end();
    askpass?.close();
  });
  const drained = (async () => {
    for await (const text of child.stderr.pipeThrough(new TextDecoderStream())) {
      stderr = (stderr + text).slice(-KEPT_STDERR);
      banner.add(text, isFromServer?.(text) ?? false);
    }
  })().catch(() => {});
  const stream = fromWebStreams(child.stdout, child.stdin, (isBroken) => {
    askpass?.close();
    banner.end();
    if (isBroken || !mayLinger?.()) kill();
  });
  let hasOutput = false;
  return {
    ...stream,
    read: (buffer) =>
      hasOutput ? stream.read(buffer) : stream.read(buffer).finally(() => {
        hasOutput = true;
        banner.end();
      }),
    async failure(): Promise<Error | undefined> {
      const exit = await Promise.race([status, delay(2 * STDERR_PATIENCE_MS)]);
      await Promise.race([drained, delay(STDERR_PATIENCE_MS)]);
      return wasDeclined ? declined() : explain(stderr, exit?.code ?? 0);
    },
  };
}
