/** Where mux keeps its files. */

import { absolute, folderOf, statOf } from "../system/paths.ts";

type Environment = (name: string) => string | undefined;

function xdg(variable: string, fallback: string, env: Environment = Deno.env.get): string {
  const value = env(variable);
  return `${value?.startsWith("/") ? value : `${env("HOME") ?? ""}/${fallback}`}/mux`;
}

/** Holds the hosts, the layout and the logs. */
export function stateFolder(): string {
  return Deno.env.get("MUX_STATE") || xdg("XDG_STATE_HOME", ".local/state");
}

/** Holds what can be had again. */
export function cacheFolder(): string {
  return xdg("XDG_CACHE_HOME", ".cache");
}

/** Holds `config.toml`. */
export function configFolder(env?: Environment): string {
  return xdg("XDG_CONFIG_HOME", ".config", env);
}

/** The local daemon's socket. Not under `XDG_RUNTIME_DIR`, which goes at logout. */
export function localSocket(): string {
  return absolute(Deno.env.get("MUX_SOCK") || `/tmp/mux-${Deno.uid()}/default.sock`);
}

/** The config that tmux would read, if there is one. */
export function tmuxConfigPath(): string | undefined {
  const home = Deno.env.get("HOME") ?? "";
  return [
    `${home}/.tmux.conf`,
    `${folderOf(configFolder())}/tmux/tmux.conf`,
    `${home}/.config/tmux/tmux.conf`,
  ].find((path) => statOf(path));
}
