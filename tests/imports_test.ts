import { deepStrictEqual as same, ok } from "node:assert";
import { readdirSync } from "node:fs";

const ROOT = new URL("..", import.meta.url);
const SHARED = ["wire", "state", "term"];

/** What each part of the product may import besides itself. */
const MAY_IMPORT: Record<string, string[]> = {
  "main.ts": ["cli"],
  cli: ["tui", "web", "daemon", ...SHARED],
  tui: SHARED,
  web: SHARED,
  daemon: SHARED,
  wire: ["state", "term"],
  state: [],
  term: [],
};

function partOf(path: string): string {
  return path.split("/")[0];
}

function filesOf(entry: Deno.DirEntry): string[] {
  if (!entry.isDirectory) return [entry.name];
  return readdirSync(new URL(entry.name, ROOT), { recursive: true, encoding: "utf8" })
    .map((path) => `${entry.name}/${path}`);
}

/** The product's source files, from the root. */
const SOURCES = [...Deno.readDirSync(ROOT)]
  .filter(({ name }) => !/^(\.|(tests|scripts|docs|dist|node_modules)$)/.test(name))
  .flatMap(filesOf)
  .filter((path) => /(?<!_test)\.tsx?$/.test(path));

function textOf(path: string): string {
  return Deno.readTextFileSync(new URL(path, ROOT));
}

/** What `path` imports, statically or not: packages by name, and files from the root. */
function importsOf(path: string): string[] {
  return [...textOf(path).matchAll(/(?:\bfrom |^import |\bimport\(\s*)"([^"\s]+)"/gm)].map((
    [, name],
  ) =>
    name.startsWith(".") ? new URL(name, new URL(path, ROOT)).href.replace(ROOT.href, "./") : name
  );
}

Deno.test("every source file is in a part that has an import rule", () => {
  same(SOURCES.filter((path) => !(partOf(path) in MAY_IMPORT)), []);
});

Deno.test("each part imports only the parts below it", () => {
  const edges = SOURCES.flatMap((path) =>
    importsOf(path).filter((name) => /^\.\/.*\.tsx?$/.test(name)).map((
      name,
    ) => [path, name.slice(2)])
  );
  ok(edges.some(([from, to]) => from === "main.ts" && partOf(to) === "cli"), "imports are found");
  const allowed = (from: string, to: string) => from === to || MAY_IMPORT[from]?.includes(to);
  same(edges.filter(([from, to]) => !allowed(partOf(from), partOf(to))), []);
});

Deno.test("only cli/ knows the command-line library", () => {
  const users = SOURCES.filter((path) => importsOf(path).includes("commander"));
  same([...new Set(users.map(partOf))], ["cli"]);
});

Deno.test("the emulator does no I/O", () => {
  const sources = SOURCES.filter((path) => partOf(path) === "term");
  same(sources.filter((path) => /\bDeno\.|"node:/.test(textOf(path))), []);
});
