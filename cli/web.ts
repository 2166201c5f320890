/** `mux web`. */

import { readBytes } from "../state/files.ts";
import { stateFolder } from "../state/folders.ts";
import { hostFromArgument, recordHosts } from "../state/hosts_file.ts";
import { LayoutStore } from "../state/layout/store.ts";
import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { absolute } from "../system/paths.ts";
import { onUncaught } from "../system/program.ts";
import { toText } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import { COMMANDS } from "../wall/commands/table.ts";
import { keepOpen } from "../wall/following.ts";
import { readSettings } from "../wall/settings.ts";
import { Wall } from "../wall/wall.ts";
import { Hub } from "../web/hub.ts";
import { checkListening, type Listening, serve } from "../web/server.ts";
import { outlastBorrowers } from "../wire/ssh/choice.ts";
import { print } from "./report.ts";

export interface WebOptions {
  port?: string;
  listen: string;
  tlsCert?: string;
  tlsKey?: string;
  readOnly?: boolean;
  sock?: string[];
}

function refuse(message: string): never {
  throw new MuxError(message, { status: BAD_INPUT });
}

function listeningOf({ port, listen, tlsCert, tlsKey }: WebOptions): Listening {
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65536)) {
    refuse(`--port takes a number up to 65535, not ${port}`);
  }
  if (!tlsCert !== !tlsKey) refuse("--tls-cert and --tls-key go together");
  const read = (path: string): string =>
    toText(readBytes(absolute(path)) ?? refuse(`no such file: ${path}`));
  return {
    address: listen.replace(/^\[(.*)\]$/, "$1"),
    port: port === undefined ? undefined : Number(port),
    tls: tlsCert && tlsKey ? { cert: read(tlsCert), key: read(tlsKey) } : undefined,
  };
}

function say(...lines: string[]): void {
  console.error("%s", `mux web: ${lines.map(printable).join("\n")}`);
}

/** Records `hosts`, then serves the wall until a signal ends it. */
export async function web(hosts: string[], options: WebOptions): Promise<void> {
  const listening = listeningOf(options), settings = readSettings(COMMANDS);
  checkListening(listening);
  const lines = [...hosts, ...(options.sock ?? []).map((path) => `--sock ${path}`)];
  const recorded = lines.map((line) => hostFromArgument(line).line);
  if (recorded.length > 0) await recordHosts(recorded);
  const store = new LayoutStore(stateFolder()), wall = new Wall(store, { settings });
  const hub = new Hub(wall, options.readOnly ?? false);
  wall.onNotice = say;
  const stopped = new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      Deno.addSignalListener(signal, resolve);
    }
  });
  print([serve(hub, listening)]);
  if (store.refusal) say(...store.describeRefusal());
  onUncaught((cause) => say(`unexpected error: ${messageOf(cause)}`));
  wall.start();
  const stop = keepOpen(wall);
  await stopped;
  stop();
  await wall.close();
  await wall.backends.close();
  await outlastBorrowers(() => say("waiting for the commands that use this wall's logins"));
}
