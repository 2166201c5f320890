/** Paths, and making folders. */

/** The user's home. */
export function homeFolder(): string {
  return Deno.env.get("HOME") || "/";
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

/** `path` as a host takes it: from `home`, unless it starts at the root. */
export function fromHome(path: string, home: string = homeFolder()): string {
  return path.startsWith("/") ? path : `${home}/${path.replace(/^~(\/|$)/, "")}`;
}

/** `path` with the home in place of a leading `~/`. */
export function withoutTilde(path: string): string {
  return path.replace(/^~(?=\/)/, () => homeFolder());
}

/** Whether `path` starts at the root or the home. Only `~` and `~/` mean that. */
export function isRooted(path: string): boolean {
  return /^(\/|~(\/|$))/.test(path);
}

/** The folder that holds the absolute `path`. */
export function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/")) || "/";
}

/** The last part of `path`. */
export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Creates `path` and its parents, for the owner only. */
export function makeFolder(path: string): void {
  Deno.mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** Where a chain of symlinks ends, even if nothing is there yet. */
export function linkTarget(path: string): string {
  for (let hops = 0; hops < 40; hops++) {
    let target: string;
    try {
      target = Deno.readLinkSync(path);
    } catch {
      break;
    }
    path = target.startsWith("/") ? target : `${folderOf(path)}/${target}`;
  }
  return path;
}

/** What `stat` says of `path`; undefined if there is nothing to be seen there. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

/** The names in `folder`; none if it cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return [...Deno.readDirSync(folder)].map(({ name }) => name);
  } catch {
    return [];
  }
}

/** Removes a file or a whole folder, unless something else has already. */
export function removeQuietly(path: string): void {
  try {
    Deno.removeSync(path, { recursive: true });
  } catch { /* It has gone, or is not ours to remove. */ }
}

/** `path` with `~` for the folder `home`. */
export function withTilde(path: string, home: string = homeFolder()): string {
  return home !== "/" && `${path}/`.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

/** `path` without links; undefined if it leads nowhere. */
export function realPathOf(path: string): string | undefined {
  try {
    return Deno.realPathSync(path);
  } catch {
    return undefined;
  }
}
