/** Hosts that run other multiplexers: the real ones where the PATH has them, else stand-ins. */

import { strictEqual as equal } from "node:assert";
import { dirname } from "node:path";
import type { Descriptor } from "../../state/backend_store.ts";
import { toText } from "../../term/bytes.ts";
import type { Laptop, Screen } from "./laptop.ts";
import { everyCopyOf } from "./programs.ts";
import { answers, PREFIX, stateFile, untilLive } from "./remote.ts";
import { Sshd, type SshdOptions } from "./sshd.ts";

export const STAND_INS = new URL("stand_ins", import.meta.url).pathname;
const PATH = `${Deno.env.get("PATH")}:${STAND_INS}`;
/** Exited sessions stay to be resurrected. No plugins, which take seconds to compile. */
const ZELLIJ_FILES = {
  "config.kdl": `show_startup_tips false
show_release_notes false
serialization_interval 1
load_plugins {
}
`,
  "layouts/default.kdl": "layout {\n  pane\n}\n",
};

const KILL_ALL = `tmux kill-server; zellij kill-all-sessions --yes
  zmx list --short | while read -r name; do zmx kill "$name"; done
  for folder in "$XDG_CONFIG_HOME"/herdr/sessions/*; do herdr session stop "\${folder##*/}"; done`;

/** An ssh host with no mux. Disposing of it ends every session of every backend there. */
export class BackendBox implements AsyncDisposable {
  private constructor(readonly sshd: Sshd) {}

  /** `first` is a program whose folder goes first on the PATH. */
  static async start(options: SshdOptions & { first?: string } = {}): Promise<BackendBox> {
    const first = dirname(options.first ?? everyCopyOf("tmux")[0]);
    const sshd = await Sshd.start({
      mux: false,
      ...options,
      login: `export PATH="$HOME/bin:$PATH" ZMX_DIR=$HOME/zmx XDG_CACHE_HOME=$HOME/cache`,
      env: { PATH: `${first}:${PATH}`, LANG: "C.UTF-8", ...options.env },
    });
    Object.assign(sshd.env, { ZMX_DIR: `${sshd.home}/zmx`, XDG_CACHE_HOME: `${sshd.home}/cache` });
    Deno.mkdirSync(`${sshd.home}/config/zellij/layouts`, { recursive: true });
    Deno.mkdirSync(`${sshd.home}/bin`);
    for (const [name, text] of Object.entries(ZELLIJ_FILES)) {
      Deno.writeTextFileSync(`${sshd.home}/config/zellij/${name}`, text);
    }
    return new BackendBox(sshd);
  }

  /** Runs `script` as the remote user would, without a login. */
  async sh(script: string, ...args: string[]): Promise<string> {
    const { env, home: cwd } = this.sshd;
    const options = { args: ["-c", script, "sh", ...args], env, clearEnv: true, cwd };
    return toText((await new Deno.Command("/bin/sh", options).output()).stdout).trim();
  }

  async tmuxNames(): Promise<string[]> {
    return (await this.sh("tmux -u ls -F '#{session_name}'")).split("\n").filter(Boolean);
  }

  /** Puts a script in front of the real `name` for logins; with no `body`, takes it away. */
  shadow(name: string, body?: string): void {
    const path = `${this.sshd.home}/bin/${name}`;
    if (body === undefined) Deno.removeSync(path);
    else Deno.writeTextFileSync(path, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }

  async [Symbol.asyncDispose](): Promise<void> {
    await this.sh(KILL_ALL);
    await this.sshd[Symbol.asyncDispose]();
  }
}

/** The descriptors that `box` has saved. */
export function descriptors(box: Laptop): Descriptor[] {
  return JSON.parse(stateFile(box, "workspaces.json") || "{}").workspaces?.default ?? [];
}

export function configure(box: Laptop, toml: string): void {
  Deno.mkdirSync(`${box.env.XDG_CONFIG_HOME}/mux`, { recursive: true });
  Deno.writeTextFileSync(`${box.env.XDG_CONFIG_HOME}/mux/config.toml`, toml);
}

/** A shell's prompt, as opposed to the `#` on a rail. */
export const PROMPT = /[#$](\s|$)/m;

export const NEEDS = ["sshd", "tmux"];
export const CREATE = ["--backend", "tmux", "--on-connect", "create"];

export async function detach(wall: Screen): Promise<void> {
  wall.type(`${PREFIX}d`);
  equal(await wall.exited(), 0, wall.text());
}

/** Opens a wall and waits for the shell of its focused pane. */
export async function opened(box: Laptop, args: string[]): Promise<Screen> {
  const wall = box.open(args);
  await untilLive(wall, 1);
  await wall.waitFor(PROMPT);
  await answers(wall);
  return wall;
}
