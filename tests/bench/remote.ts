/**
 * The speed of remote hosts, over a real sshd on loopback. Run by itself, it prints its rows;
 * `--quick` makes every size tiny.
 */

import { Laptop, type Screen } from "../support/laptop.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, saveWall, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

export interface RemoteSizes {
  liveHosts: number;
  /** These accept a connection and never answer. */
  darkHosts: number;
  runs: number;
  keys: number;
  floodBytes: number;
  idleSeconds: number;
}

export const FULL: RemoteSizes = {
  liveHosts: 15,
  darkHosts: 5,
  runs: 5,
  keys: 200,
  floodBytes: 32e6,
  idleSeconds: 20,
};
export const QUICK: RemoteSizes = {
  liveHosts: 2,
  darkHosts: 1,
  runs: 1,
  keys: 10,
  floodBytes: 1e6,
  idleSeconds: 3,
};

/** One figure for mux, beside the one that it is judged against. */
export interface RemoteRow {
  measure: string;
  unit: string;
  mux: number;
  against: string;
  reference: number;
}

function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

function pause(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

async function timed(action: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await action();
  return performance.now() - start;
}

async function echoTime(wall: Screen, keys: number): Promise<number> {
  const times = [];
  for (let i = 0; i < keys; i++) {
    // No escape sequence of the painter's holds this character.
    times.push(await timed(() => wall.echo("%")));
    wall.type("\x7f");
    await pause(20);
  }
  return median(times);
}

/** A wall with a pane on each of `hosts`, five to a row. */
async function openWall(box: Laptop, hosts: string[], live: number, sizes: RemoteSizes) {
  saveWall(box, [], hosts);
  const panes = hosts.map((host, i) => `${i % 5 ? "" : "  beside\n"}    pane ${host}#${host}\n`);
  const layout = `mux-layout 1\nstacked\n${panes.join("")}`;
  Deno.writeTextFileSync(`${box.env.XDG_STATE_HOME}/mux/layout`, layout);
  const paint = [], ready = [], echo = [];
  for (let run = 0; run < sizes.runs; run++) {
    const start = performance.now(), wall = box.open([]);
    await wall.waitFor(`#${hosts[0]} `);
    paint.push(performance.now() - start);
    await wall.waitFor("[live]");
    ready.push(performance.now() - start);
    await untilLive(wall, live);
    echo.push(await echoTime(wall, sizes.keys));
    await wall.close();
  }
  return { paint: median(paint), ready: median(ready), echo: median(echo) };
}

async function manyHosts(sizes: RemoteSizes): Promise<RemoteRow[]> {
  await using sshd = await Sshd.start();
  using silent = await TcpRelay.start(sshd.port);
  silent.stall();
  await using box = new Laptop(
    sshd.clientConfig({}, "up*"),
    sshd.clientConfig({ Port: silent.port }, "dark*"),
  );
  const live = Array.from({ length: sizes.liveHosts }, (_, i) => `up${i}`);
  const hosts = [...live, ...Array.from({ length: sizes.darkHosts }, (_, i) => `dark${i}`)];
  for (const name of live) await sshd.mux("a", "new", name);
  const one = await openWall(box, [live[0]], 1, sizes);
  const many = await openWall(box, hosts, live.length, sizes);
  const names = { paint: "first paint", ready: "first live pane", echo: "echo" };
  return (["paint", "ready", "echo"] as const).map((key) => ({
    measure: `${names[key]}, ${hosts.length} ssh hosts of which ${sizes.darkHosts} dark`,
    unit: "ms",
    mux: many[key],
    against: "one host",
    reference: one[key],
  }));
}

async function flood(screen: Screen, relay: TcpRelay, runs: number) {
  await answers(screen);
  const times = [], bytes = [];
  for (let run = 0; run < runs; run++) {
    const before = relay.bytes.down;
    screen.type(`cat flood; echo flood-$((${run}+1))-over\r`);
    times.push(await timed(() => screen.waitFor(`flood-${run + 1}-over`)));
    bytes.push(relay.bytes.down - before);
  }
  return { ms: median(times), kB: median(bytes) / 1000 };
}

async function oneLink({ floodBytes, idleSeconds, runs }: RemoteSizes): Promise<RemoteRow[]> {
  await using sshd = await Sshd.start();
  using relay = await TcpRelay.start(sshd.port);
  await using box = new Laptop(sshd.clientConfig({ Port: relay.port }));
  const line = (_: unknown, i: number) => `${i} `.repeat(40).slice(0, 79) + "\n";
  Deno.writeTextFileSync(
    `${sshd.home}/flood`,
    Array.from({ length: floodBytes / 80 }, line).join(""),
  );

  const wall = box.open(["box"]);
  await untilLive(wall, 1);
  const ours = await flood(wall, relay, runs);
  await pause(1500);
  const total = () => relay.bytes.up + relay.bytes.down, before = total();
  await pause(idleSeconds * 1000);
  const idle = (total() - before) / idleSeconds;
  await wall.close();

  const tmux = `env PATH='${
    Deno.env.get("PATH")
  }' tmux -S tmux.sock -f /dev/null new \\; set destroy-unattached on`;
  const peer = box.open(["-F", `${box.home}/ssh_config`, "-t", "box", tmux], { program: "ssh" });
  await peer.waitFor("[0]");
  const theirs = await flood(peer, relay, runs);

  const measure = `${floodBytes / 1e6} MB flood over ssh`, against = "ssh -t HOST tmux";
  return [
    { measure: `${measure}, time`, unit: "ms", mux: ours.ms, against, reference: theirs.ms },
    { measure: `${measure}, sent`, unit: "kB", mux: ours.kB, against, reference: theirs.kB },
    {
      measure: "idle ssh host, TCP payload both ways",
      unit: "B/s",
      mux: idle,
      against: "budget",
      reference: 200,
    },
  ];
}

/** Every row. Times are medians. */
export async function measureRemote(sizes: RemoteSizes = FULL): Promise<RemoteRow[]> {
  return [...await manyHosts(sizes), ...await oneLink(sizes)];
}

if (import.meta.main) {
  for (const row of await measureRemote(Deno.args.includes("--quick") ? QUICK : FULL)) {
    const [ours, theirs] = [row.mux, row.reference].map((n) => `${n.toFixed(1)} ${row.unit}`);
    console.log(`${row.measure}: ${ours} (${row.against}: ${theirs})`);
  }
}
