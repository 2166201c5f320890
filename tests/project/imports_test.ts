import { deepStrictEqual as same, ok } from "node:assert";
import { readdirSync } from "node:fs";

const ROOT = new URL("../..", import.meta.url);
const LAYERS = ["term", "system", "state", "wire", "backends", "wall"];

/** What each part of the product may import besides itself. */
const MAY_IMPORT: Record<string, string[]> = {
  ...Object.fromEntries(LAYERS.map((part, index) => [part, LAYERS.slice(0, index)])),
  daemon: LAYERS.slice(0, LAYERS.indexOf("backends")),
  tui: LAYERS,
  web: LAYERS,
  cli: [...LAYERS, "daemon", "tui", "web"],
  "main.ts": ["cli"],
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

function filesImportedBy(path: string): string[] {
  return importsOf(path).filter((name) => /^\.\/.*\.ts$/.test(name)).map((name) => name.slice(2));
}

/** A chain of imports that leads back to its start, if `graph` has one. */
function findCircle(graph: Map<string, string[]>): string[] | undefined {
  const cleared = new Set<string>();
  const visit = (path: string, trail: string[]): string[] | undefined => {
    if (trail.includes(path)) return [...trail.slice(trail.indexOf(path)), path];
    if (cleared.has(path)) return;
    for (const next of graph.get(path) ?? []) {
      const circle = visit(next, [...trail, path]);
      if (circle) return circle;
    }
    cleared.add(path);
  };
  return graph.keys().map((path) => visit(path, [])).find(Boolean);
}

Deno.test("no files import each other in a circle, even for types", () => {
  same(findCircle(new Map([["a", ["b"]], ["b", ["c"]], ["c", ["b"]]])), ["b", "c", "b"]);
  same(findCircle(new Map(SOURCES.map((path) => [path, filesImportedBy(path)]))), undefined);
});

Deno.test("every source file is in a part that has an import rule", () => {
  same(SOURCES.filter((path) => !(partOf(path) in MAY_IMPORT)), []);
});

Deno.test("each part imports only the parts below it", () => {
  const edges = SOURCES.flatMap((path) => filesImportedBy(path).map((name) => [path, name]));
  ok(edges.some(([from, to]) => from === "main.ts" && partOf(to) === "cli"), "imports are found");
  const allowed = (from: string, to: string) => from === to || MAY_IMPORT[from]?.includes(to);
  same(edges.filter(([from, to]) => !allowed(partOf(from), partOf(to))), []);
});

/** The folders inside a part, each of which imports only from those before it. */
const ORDERS = {
  wall: "config tmux hosts panes model widgets viewer dialogs commands input app",
  daemon: "os history saved shell activity session server upgrade proxy daemon.ts main.ts",
};

for (const [part, order] of Object.entries(ORDERS)) {
  Deno.test(`each folder of ${part}/ imports only the folders before it`, () => {
    const rank = (path: string) => order.split(" ").indexOf(path.split("/")[1]);
    const own = SOURCES.filter((path) => partOf(path) === part);
    same(own.filter((path) => rank(path) < 0), []);
    const edges = own.flatMap((path) => filesImportedBy(path).map((name) => `${path} ${name}`));
    const isUpward = ([from, to]: string[]) => partOf(to) === part && rank(to) > rank(from);
    same(edges.filter((edge) => isUpward(edge.split(" "))), []);
  });
}

Deno.test("the emulator does no I/O", () => {
  const sources = SOURCES.filter((path) => partOf(path) === "term");
  same(sources.filter((path) => /\bDeno\.|"node:/.test(textOf(path))), []);
});

Deno.test("code that lasts loads more code only once that is unpacked again", () => {
  const lasting = SOURCES.filter((path) => !["cli", "main.ts"].includes(partOf(path)));
  const loads = lasting.flatMap((path) =>
    [...textOf(path).matchAll(/(loadCode\(\s*\(\) =>\s*)?\bimport\(\s*"/g)].map(([, guard]) => ({
      path,
      guard,
    }))
  );
  ok(loads.length > 0);
  same(loads.filter(({ guard }) => !guard), []);
});
