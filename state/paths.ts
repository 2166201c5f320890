/** Where things live. */

type Environment = (name: string) => string | undefined;

function xdg(variable: string, fallback: string, env: Environment = Deno.env.get): string {
  const value = env(variable);
  return `${value?.startsWith("/") ? value : `${env("HOME") ?? ""}/${fallback}`}/mux`;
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
export function configFolder(env?: Environment): string {
  return xdg("XDG_CONFIG_HOME", ".config", env);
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
