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
