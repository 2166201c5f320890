/** Where things live. */

function xdg(variable: string, fallback: string): string {
  const value = Deno.env.get(variable);
  return `${value?.startsWith("/") ? value : `${homeFolder()}/${fallback}`}/mux`;
}

/** The user's home. */
export function homeFolder(): string {
  return Deno.env.get("HOME") || "/";
}

/** Holds the hosts, the layout and the logs. */
export function stateFolder(): string {
  return xdg("XDG_STATE_HOME", ".local/state");
}

/** Holds `config.toml`. */
export function configFolder(): string {
  return xdg("XDG_CONFIG_HOME", ".config");
}

/** The local daemon's socket. Not under `XDG_RUNTIME_DIR`, which goes at logout. */
export function localSocket(): string {
  return absolute(Deno.env.get("MUX_SOCK") || `/tmp/mux-${Deno.uid()}/default.sock`);
}

/** `path` from the root, with `~`, `.` and `..` resolved. */
export function absolute(path: string): string {
  const expanded = path.replace(/^~(?=\/|$)/, () => homeFolder());
  const parts: string[] = [];
  for (
    const part of (expanded.startsWith("/") ? expanded : `${Deno.cwd()}/${expanded}`).split("/")
  ) {
    if (part === "..") parts.pop();
    else if (part !== "" && part !== ".") parts.push(part);
  }
  return `/${parts.join("/")}`;
}

/** The folder that holds the absolute `path`. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** The last part of `path`. */
export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}
