/** `mux d pair` and `mux pair`: the two ends of pairing for QUIC. */

import { socketHost } from "../state/host.ts";
import { hostFromArgument } from "../state/hosts_file.ts";
import {
  findIdentity,
  type Identity,
  parseCode,
  storeIdentity,
  storePairing,
} from "../state/pairing.ts";
import { BAD_INPUT, codeOf, MuxError } from "../system/errors.ts";
import { withConnection } from "../wire/dial.ts";
import { sshClient } from "../wire/ssh/choice.ts";
import { MarkedReader } from "../wire/ssh/lines.ts";
import { remoteMux } from "../wire/transports/ssh.ts";
import { sshDestination } from "./install.ts";
import { print } from "./report.ts";
import { terminalPrompting } from "./terminal.ts";

/** This machine's identity, made now if there is none or if `renew` is set. */
export async function ownIdentity(renew = false): Promise<Identity> {
  const found = renew ? undefined : findIdentity();
  if (found) return found;
  const identity = await (await import("./identity.ts")).makeIdentity();
  await storeIdentity(identity);
  return identity;
}

/** Prints the pairing code. `--new` replaces the keys first, and a listening daemon drops the old. */
export async function showCode(options: { sock?: string; new?: boolean }): Promise<void> {
  const identity = await ownIdentity(options.new);
  try {
    if (options.new) {
      await withConnection(socketHost(options.sock), {}, (c) => c.request("quic", { identity }));
    }
  } catch (error) {
    if (codeOf(error) !== "no daemon") throw error;
  }
  print([identity.code]);
}

async function fetchCode(destination: string): Promise<string> {
  const prompting = terminalPrompting();
  const stream = await (await sshClient()).exec(destination, remoteMux("d pair"), { prompting });
  try {
    return `mux1:${(await new MarkedReader(stream).until("mux1:")).rest}`;
  } finally {
    stream.close();
  }
}

function readCode(): string | Promise<string> {
  return Deno.stdin.isTerminal()
    ? prompt("Pairing code:") ?? ""
    : new Response(Deno.stdin.readable).text();
}

/** Stores the code of a QUIC host, read from stdin or fetched over ssh. */
export async function pair(target: string, { ssh }: { ssh?: string }): Promise<void> {
  const host = hostFromArgument(target);
  if (host.kind !== "quic") {
    throw new MuxError(`${target} is not a quic:// host`, { status: BAD_INPUT });
  }
  const code = await (ssh === undefined ? readCode() : fetchCode(sshDestination(ssh)));
  await storePairing(host.name, host.port, parseCode(code));
  print([`paired; \`mux ${host.line}\` opens it`]);
}
