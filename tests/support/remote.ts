/** Steps that the tests of remote hosts share. */

import { strictEqual as equal } from "node:assert";
import { readText } from "../../state/files.ts";
import { type Laptop, type Screen, until } from "./laptop.ts";
import type { Sshd } from "./sshd.ts";

export const PREFIX = "\x1c";
/** In the kitty spelling, which cannot run into the key after it. */
export const ESCAPE = "\x1b[27u";

let lastNumber = 1000;

export function stateFile(box: Laptop, name: string): string {
  return readText(`${box.env.XDG_STATE_HOME}/mux/${name}`);
}

/** A wall shows a change at once and saves it afterwards, so the screen says nothing of the file. */
export function untilSaved(box: Laptop, name: string, text: string): Promise<void> {
  return until(() => stateFile(box, name).includes(text), `${text} to be saved in ${name}`);
}

/** Saves a wall of `leaves` side by side. */
export function saveWall(
  box: Laptop,
  leaves: string[],
  hosts: string[] = leaves.map((leaf) => leaf.split("#")[0]),
): void {
  const folder = `${box.env.XDG_STATE_HOME}/mux`;
  Deno.mkdirSync(folder, { recursive: true });
  Deno.writeTextFileSync(`${folder}/hosts`, hosts.map((host) => `${host}\n`).join(""));
  if (leaves.length === 0) return;
  const panes = leaves.map((leaf) => `  pane ${leaf}\n`).join("");
  Deno.writeTextFileSync(`${folder}/layout`, `mux-layout 1\nbeside\n${panes}`);
}

/** Writes a shell script, and returns its path. */
export function script(box: Laptop, body: string): string {
  const path = `${box.home}/script${++lastNumber}`;
  Deno.writeTextFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  return path;
}

/** The rails in `text` that give no state. */
export function countLive(text: string): number {
  const rails = [...text.matchAll(/[━─] \d+ \S*#[^━─\n]*/g)].map(([rail]) => rail);
  return rails.filter((rail) =>
    !/\[(connecting|gone|unreachable|choosing|detached|failed)\]/.test(rail)
  ).length;
}

/** Waits until `count` panes are live. */
export async function untilLive(wall: Screen, count: number): Promise<void> {
  await wall.waitFor((text) => countLive(text) === count);
}

/** Waits until the shell in `pane`, or in the focused one, has done a sum. */
export async function answers(wall: Screen, pane?: number): Promise<void> {
  const number = ++lastNumber;
  wall.type(`${pane ? PREFIX + pane : ""}echo sum$((${number}*2))\r`);
  await wall.waitFor(`sum${number * 2}`);
}

/** The names of the local sessions. */
export async function sessions(box: Laptop): Promise<string[]> {
  const { stdout } = await box.run(["a", "list", "--json"]);
  return JSON.parse(stdout).map(({ name }: { name: string }) => name);
}

/** Why `mux ls` cannot reach each host. */
export async function reasons(box: Laptop): Promise<Record<string, string>> {
  const hosts: { host: string; error: string }[] = JSON.parse(
    (await box.run(["ls", "--json"])).stdout,
  );
  return Object.fromEntries(hosts.map(({ host, error }) => [host, error]));
}

/** Starts the daemon of `far` on a free UDP port. */
export async function listenForQuic(far: Sshd): Promise<{ port: number; code: string }> {
  const port = Number(/:(\d+);/.exec(await far.mux("d", "start", "--quic", "127.0.0.1:0"))![1]);
  return { port, code: (await far.mux("d", "pair")).trim() };
}

/** Stores `code` for a loopback port, and returns that host's line. */
export async function pair(box: Laptop, port: number, code: string): Promise<string> {
  const host = `quic://127.0.0.1:${port}`;
  equal((await box.run(["pair", host], { stdin: code })).code, 0);
  return host;
}

/** Has `box` use the built-in ssh client, with the same config. */
export function useBuiltin(box: Laptop): void {
  Deno.mkdirSync(`${box.home}/.ssh`);
  Deno.copyFileSync(`${box.home}/ssh_config`, `${box.home}/.ssh/config`);
  box.env.MUX_SSH = "builtin";
}
