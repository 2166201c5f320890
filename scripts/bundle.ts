/** What both kinds of executable are made from: the bundled program. */

import { build } from "rolldown";
import { PROGRAMS } from "../cli/programs/choice.ts";
import { makeFolder, namesIn } from "../system/paths.ts";
import { BUNDLE_FOLDER, run } from "./common.ts";
import { licenceNotices } from "./licences.ts";

const PIECES_FOLDER = "dist/pieces";
const BUNDLE = ["bundle", "--quiet", "--sourcemap=external"];

const WORKER = "wall/widgets/pictures/image_worker.ts";

/** Optional native and debugging parts of libraries, which are never loaded. */
const LEFT_OUT = ["react-devtools-core", "cpu-features", "*.node"];

/** Only when it minifies does Deno take React's production build, which draws twice as fast. */
const MINIFIED = ["ink", "react/jsx-runtime", "react"];

/** The bundler's `require`, in a chunk that all code shares, loads most of Node's library. */
const EAGER_REQUIRE =
  /^import \{ createRequire as \w+ \} from "node:module";\nvar __require = .*$/m;
const LAZY_REQUIRE =
  'var __require = (name) => process.getBuiltinModule("module").createRequire(import.meta.url)(name);';

function pathsEndingIn(folder: string, suffix: string): string[] {
  return namesIn(folder).filter((name) => name.endsWith(suffix)).map((name) => `${folder}/${name}`);
}

/** Fails the build if no file has `pattern` any more, since start-up would slow down unnoticed. */
function rewrite(folder: string, pattern: RegExp, replacement: string): void {
  const paths = pathsEndingIn(folder, ".js").filter((path) =>
    Deno.readTextFileSync(path).match(pattern)
  );
  if (paths.length === 0) throw new Error(`nothing in ${folder} matches ${pattern}`);
  for (const path of paths) {
    Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(pattern, replacement));
  }
}

/**
 * Deno's bundler cuts a program into dozens of files, and each costs 0.2 ms to load. This joins all
 * that a program starts with, and shortens the text, which every process holds in memory.
 */
async function join(program: string): Promise<void> {
  await build({
    input: `${PIECES_FOLDER}/${program}.js`,
    platform: "neutral",
    // With Ink's top-level `await` in sight, rolldown would join nothing.
    external: [/^node:/, ...LEFT_OUT, ...MINIFIED],
    logLevel: "silent",
    preserveEntrySignatures: "allow-extension",
    output: {
      dir: BUNDLE_FOLDER,
      paths: Object.fromEntries(MINIFIED.map((name) => [name, "./ink.js"])),
      chunkFileNames: `${program}-[hash].js`,
      // A minifier that compresses can turn a `using` that is read once into a value never disposed of.
      // Functions keep their names, for the stacks in the log.
      minify: { compress: false, mangle: { keepNames: { function: true, class: true } } },
    },
  });
}

/** The browser wall's files, which the hub serves from beside itself. */
async function bundlePage(): Promise<void> {
  const output = `--output=${PIECES_FOLDER}/page.js`;
  await run(Deno.execPath(), [
    ...BUNDLE,
    "--minify",
    "--platform=browser",
    output,
    "web/page/main.ts",
  ]);
  const files = ["index.html", "icon.svg", "icon.png", "page.css", "notifier.js"];
  await run("cp", [
    ...files.map((name) => `web/page/${name}`),
    `${PIECES_FOLDER}/page.js`,
    BUNDLE_FOLDER,
  ]);
}

/** Bundles the program into {@link BUNDLE_FOLDER}, split so that each mode loads only its own code. */
export async function bundle(): Promise<void> {
  await run("rm", ["-rf", BUNDLE_FOLDER, PIECES_FOLDER]);
  makeFolder(BUNDLE_FOLDER);
  const options = [
    ...BUNDLE,
    "--code-splitting",
    `--outdir=${PIECES_FOLDER}`,
    ...LEFT_OUT.map((name) => `--external=${name}`),
  ];
  for (const entry of ["main.ts", WORKER, ...PROGRAMS.map((name) => `cli/programs/${name}.ts`)]) {
    await run(Deno.execPath(), [
      ...options,
      ...MINIFIED.map((name) => `--external=${name}`),
      entry,
    ]);
  }
  await run(Deno.execPath(), [...options, "--minify", "scripts/ink.ts"]);
  rewrite(PIECES_FOLDER, EAGER_REQUIRE, LAZY_REQUIRE);
  for (const program of ["main", "image_worker", "ink", ...PROGRAMS]) await join(program);
  // Deno reads and analyses each module that an `import()` names outright.
  rewrite(BUNDLE_FOLDER, /\bimport\((["`][^"`]+["`])\)/g, "import(String($1))");
  await bundlePage();
  // With it, the program can pack itself for another platform.
  await run("cp", ["scripts/launcher.sh", BUNDLE_FOLDER]);
  // Source maps are made only to learn which packages went in.
  const notices = licenceNotices(pathsEndingIn(PIECES_FOLDER, ".map"));
  Deno.writeTextFileSync(`${BUNDLE_FOLDER}/licences.txt`, notices);
}
