/** What both kinds of executable are made from: the bundled program. */

import { PROGRAMS } from "../cli/programs/choice.ts";
import { licenceNotices } from "./licences.ts";

export const BUNDLE_FOLDER = "dist/bundle";

const BUNDLE = ["bundle", "--quiet", "--sourcemap=external"];

const WORKER = "wall/widgets/pictures/image_worker.ts";

/** Optional native and debugging parts of libraries, which are never loaded. */
const LEFT_OUT = ["react-devtools-core", "cpu-features", "*.node"];

/** Each keeps something that is seldom used from being paid for at every start. */
const START_UP_REWRITES: [pattern: RegExp, replacement: string][] = [
  // Deno reads and analyses each module that an `import()` names outright.
  [/\bimport\(("[^"]+")\)/g, "import(String($1))"],
  // The bundler's `require`, in a chunk that all code shares, loads most of Node's library.
  [
    /^import \{ createRequire as \w+ \} from "node:module";\nvar __require = .*$/m,
    'var __require = (name) => process.getBuiltinModule("module").createRequire(import.meta.url)(name);',
  ],
];

/** Runs a program with this terminal, and exits if it fails. */
export async function run(program: string, args: readonly string[]): Promise<void> {
  const { code } = await new Deno.Command(program, { args: [...args] }).spawn().status;
  if (code !== 0) Deno.exit(code);
}

function pathsEndingIn(suffix: string): string[] {
  return [...Deno.readDirSync(BUNDLE_FOLDER)]
    .map(({ name }) => `${BUNDLE_FOLDER}/${name}`).filter((path) => path.endsWith(suffix));
}

/** Source maps are made only to learn which packages went in, so this follows all bundling. */
function replaceMapsWithLicences(): void {
  const maps = pathsEndingIn(".map");
  Deno.writeTextFileSync(`${BUNDLE_FOLDER}/licences.txt`, licenceNotices(maps));
  for (const path of maps) Deno.removeSync(path);
}

function rewriteForStartUp(): void {
  for (const [pattern, replacement] of START_UP_REWRITES) {
    const paths = pathsEndingIn(".js").filter((path) => Deno.readTextFileSync(path).match(pattern));
    if (paths.length === 0) throw new Error(`the bundle no longer has ${pattern}`);
    for (const path of paths) {
      Deno.writeTextFileSync(path, Deno.readTextFileSync(path).replace(pattern, replacement));
    }
  }
}

/** The browser wall's files, which the hub serves from beside itself. */
async function bundlePage(): Promise<void> {
  const output = `--output=${BUNDLE_FOLDER}/page.js`;
  await run(Deno.execPath(), [
    ...BUNDLE,
    "--minify",
    "--platform=browser",
    output,
    "web/page/main.ts",
  ]);
  const files = ["index.html", "icon.svg", "icon.png", "page.css", "notifier.js"];
  await run("cp", [...files.map((name) => `web/page/${name}`), BUNDLE_FOLDER]);
}

/**
 * Bundles the program into {@link BUNDLE_FOLDER}, split so that each mode loads only its own code.
 * It is not minified: the minifier turns a `using` that is read once into a value never disposed of.
 */
export async function bundle(): Promise<void> {
  await run("rm", ["-rf", BUNDLE_FOLDER]);
  const options = [
    ...BUNDLE,
    "--code-splitting",
    `--outdir=${BUNDLE_FOLDER}`,
    ...LEFT_OUT.map((name) => `--external=${name}`),
  ];
  for (const entry of ["main.ts", WORKER, ...PROGRAMS.map((name) => `cli/programs/${name}.ts`)]) {
    await run(Deno.execPath(), [...options, entry]);
  }
  rewriteForStartUp();
  await bundlePage();
  // With it, the program can pack itself for another platform.
  await run("cp", ["scripts/launcher.sh", BUNDLE_FOLDER]);
  replaceMapsWithLicences();
}
