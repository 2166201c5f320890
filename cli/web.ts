/** `mux web`. */

import { renderUnicodeCompact } from "uqr";
import { readBytes } from "../state/files.ts";
import { stateFolder } from "../state/folders.ts";
import { hostFromArgument, recordHosts } from "../state/hosts_file.ts";
import { getTab } from "../state/layout/layout.ts";
import { LayoutStore } from "../state/layout/store.ts";
import { writeShares } from "../state/shares.ts";
import { forgetAddresses, recallAddress, rememberAddress } from "../state/web_addresses.ts";
import { BAD_INPUT, messageOf, MuxError } from "../system/errors.ts";
import { absolute } from "../system/paths.ts";
import { onUncaught } from "../system/program.ts";
import { toText } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import { keepOpen } from "../wall/app/watchers.ts";
import { COMMANDS } from "../wall/commands/table.ts";
import { readSettings } from "../wall/config/settings.ts";
import { Wall } from "../wall/model/wall.ts";
import { isLoopback } from "../web/access.ts";
import { findHubs, takeRequests } from "../web/control.ts";
import { type Grant, newToken } from "../web/grants.ts";
import { Hub } from "../web/hub.ts";
import { checkListening, type Listening, serve } from "../web/server.ts";
import { waitForSharedLogins } from "../wire/ssh/choice.ts";
import { parseDuration } from "./automation/timeout.ts";
import { print } from "./report.ts";

export interface WebOptions {
  port?: string;
  listen: string;
  tlsCert?: string;
  tlsKey?: string;
  readOnly?: boolean;
  sock?: string[];
  remember?: boolean;
  revoke?: boolean;
  share?: string;
  expires?: string;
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

/** Prints `address`, and for another device to take it from, its QR code. */
function offer(address: string): void {
  print([address]);
  if (isLoopback(new URL(address).hostname)) return;
  const lines = renderUnicodeCompact(address, { border: 2 }).split("\n");
  // Light on dark whatever the theme, since the blocks are the code's white.
  console.error(
    "%s",
    lines.map((line) => Deno.stderr.isTerminal() ? `\x1b[97;40m${line}\x1b[0m` : line).join("\n"),
  );
}

async function share(tab: string, expires = "3600"): Promise<void> {
  const ms = parseDuration("--expires", expires, 1000), [ask] = findHubs(stateFolder());
  if (ms <= 0) refuse("--expires takes a time above 0");
  if (!ask) throw new MuxError("no hub is running", { hint: "start one with `mux web`" });
  offer(await ask({ kind: "share", tab, ms }));
  say(
    `it shows tab ${tab} until ${
      new Date(Date.now() + ms).toLocaleString()
    }; \`mux web --revoke\` ends it sooner`,
  );
}

async function revoke(): Promise<void> {
  forgetAddresses();
  const hubs = findHubs(stateFolder()),
    answers = await Promise.allSettled(hubs.map((ask) => ask({ kind: "revoke" })));
  for (const answer of answers) {
    if (answer.status === "rejected") throw answer.reason;
    offer(answer.value);
  }
  say(
    `every earlier address is revoked${hubs.length > 0 ? "; the running hub has a new one" : ""}`,
  );
}

/** Serves `hub`, and takes requests for addresses until the function that is returned is called. */
async function open(hub: Hub, listening: Listening): Promise<() => void> {
  const known = hub.remembers ? recallAddress(hub.readOnly) : undefined;
  const base = serve(hub, {
    ...listening,
    port: listening.port || (known?.port ?? listening.port),
  });
  const addressOf = ({ token }: Grant): string => `${base}?token=${token}`;
  const admit = async (token: string): Promise<string> => {
    const port = Number(base.port || (listening.tls ? 443 : 80));
    if (hub.remembers) await rememberAddress(hub.readOnly, { port, token });
    return addressOf(hub.grants.add(token));
  };
  const first = await admit(known?.token ?? newToken());
  const stop = takeRequests(hub.wall.store.folder, async (request) => {
    if (request.kind === "revoke") return hub.grants.revokeAll(), admit(newToken());
    hub.wall.workspaces.refresh();
    const tab = getTab(hub.wall.tabs, request.tab);
    const grant = hub.grants.add(newToken(), tab, request.ms);
    await hub.announceShares();
    return addressOf(grant);
  });
  offer(first);
  return stop;
}

/** Records `hosts`, then serves the wall until a signal ends it. */
export async function web(hosts: string[], options: WebOptions): Promise<void> {
  const { share: tab, expires, listen: _, ...serving } = options;
  const others = hosts.length + Object.values(serving).flat().filter(Boolean).length;
  if ((tab !== undefined && others > 0) || (options.revoke && others > 1)) {
    refuse("--share and --revoke go alone: they speak to the hub that is running");
  }
  if (expires !== undefined && tab === undefined) refuse("--expires goes with --share");
  if (tab !== undefined) return await share(tab, expires);
  if (options.revoke) return await revoke();
  const listening = listeningOf(options), settings = readSettings(COMMANDS);
  checkListening(listening);
  const lines = [...hosts, ...(options.sock ?? []).map((path) => `--sock ${path}`)];
  const recorded = lines.map((line) => hostFromArgument(line).line);
  if (recorded.length > 0) await recordHosts(recorded);
  const store = new LayoutStore(stateFolder()),
    wall = new Wall(store, { settings, hasFarViewers: true });
  const hub = new Hub(wall, options.readOnly ?? false, options.remember ?? false);
  wall.onNotice = say;
  const stopped = new Promise<void>((resolve) => {
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
      Deno.addSignalListener(signal, resolve);
    }
  });
  const stopRequests = await open(hub, listening);
  if (store.refusal) say(...store.describeRefusal());
  onUncaught((cause) => say(`unexpected error: ${messageOf(cause)}`));
  wall.start();
  const stop = keepOpen(wall);
  await stopped;
  stopRequests();
  stop();
  if (hub.grants.sharedTabs.length > 0) await writeShares(store.folder, new Map());
  await wall.close();
  await wall.backends.close();
  await waitForSharedLogins(() => say("waiting for the commands that use this wall's logins"));
}
