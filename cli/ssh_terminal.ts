/** `mux d ssh-terminal`: what `ssh -t` does, with the built-in client. */

import { messageOf, MuxError } from "../system/errors.ts";
import type { Prompting } from "../wire/question.ts";
import { askWall } from "../wire/askpass/helper.ts";
import { NEVER_ASK } from "../wire/askpass/server.ts";
import { Login } from "../wire/ssh/builtin/login.ts";
import { sshDestination } from "./install.ts";
import { writeOut } from "./report.ts";

/** ssh's status for a failure of its own. */
const SSH_FAILED = 255;

function prompting(): Prompting {
  const socket = Deno.env.get("MUX_ASKPASS_SOCK");
  return !socket ? "terminal" : socket === NEVER_ASK ? "never" : askWall;
}

function windowSize(): { cols: number; rows: number } {
  const { columns, rows } = Deno.consoleSize();
  return { cols: columns, rows };
}

/** Passes every byte through, both ways, until the process exits. */
function makeRaw(): void {
  addEventListener("unload", () => {
    try {
      Deno.stdin.setRaw(false);
    } catch { /* It has hung up. */ }
  });
  for (const signal of ["SIGHUP", "SIGINT", "SIGTERM"] as const) {
    Deno.addSignalListener(signal, () => Deno.exit(SSH_FAILED));
  }
  Deno.stdin.setRaw(true);
  // Deno's raw mode still adds a return to each line feed, which would move the remote's cursor.
  new Deno.Command("/bin/sh", { args: ["-c", "command -p stty -opost"], stdin: "inherit" })
    .outputSync();
}

async function converse(
  destination: string,
  command: string | undefined,
  forwardAgent: boolean,
): Promise<number> {
  const term = Deno.env.get("TERM") || "dumb";
  const pty = Deno.stdin.isTerminal() ? { term, ...windowSize(), width: 0, height: 0 } : undefined;
  const options = {
    prompting: prompting(),
    keepAlive: true,
    printsBanner: true,
    forwardAgent,
    pty,
  };
  const { login, channel, status } = await Login.run(destination, command, options);
  if (pty) {
    const resize = (): void => {
      const { cols, rows } = windowSize();
      channel.setWindow(rows, cols, 0, 0);
    };
    makeRaw();
    Deno.addSignalListener("SIGWINCH", resize);
    // The window may have changed during the login.
    resize();
  }
  channel.on("data", writeOut);
  channel.stderr.on("data", (bytes: Uint8Array) => Deno.stderr.writeSync(bytes));
  (async () => {
    for await (const bytes of Deno.stdin.readable) {
      if (channel.writable) await new Promise((resolve) => channel.write(bytes, resolve));
    }
  })().catch(() => {}).then(() => channel.end());
  const code = await status;
  if (code === undefined && login.failure) throw login.failure;
  login.close();
  return code ?? SSH_FAILED;
}

/** Runs `words`, joined as ssh joins them, or a login shell. Returns the remote exit status. */
export async function sshTerminal(
  target: string,
  words: string[],
  { forwardAgent = false }: { forwardAgent?: boolean },
): Promise<number> {
  try {
    return await converse(sshDestination(target), words.join(" ") || undefined, forwardAgent);
  } catch (error) {
    const hint = error instanceof MuxError ? error.hint : undefined;
    throw new MuxError(`${target}: ${messageOf(error)}`, { hint, status: SSH_FAILED });
  }
}
