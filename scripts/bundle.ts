/** What both kinds of executable are made from: the bundled program. */

import terminalStyles from "@xterm/xterm/css/xterm.css" with { type: "text" };
import { licenceNotices } from "./licences.ts";

export const BUNDLE_FOLDER = "dist/bundle";

const BUNDLE = ["bundle", "--quiet", "--sourcemap=external"];

/** Optional native and debugging parts of libraries, which are never loaded. */
const LEFT_OUT = ["react-devtools-core", "cpu-features", "*.node"];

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

/** Deno reads and analyses, at every start, each module that an `import()` names outright. */
function hideLazyImports(): void {
  for (const path of pathsEndingIn(".js")) {
    const code = Deno.readTextFileSync(path);
    Deno.writeTextFileSync(path, code.replace(/\bimport\(("[^"]+")\)/g, "import(String($1))"));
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
  await run("cp", ["web/page/index.html", "web/page/icon.svg", BUNDLE_FOLDER]);
  const styles = terminalStyles + Deno.readTextFileSync("web/page/page.css");
  Deno.writeTextFileSync(`${BUNDLE_FOLDER}/page.css`, styles);
}

/**
 * Bundles the program into {@link BUNDLE_FOLDER}, split so that each mode loads only its own code.
 * It is not minified: the minifier turns a `using` that is read once into a value never disposed of.
 */
export async function bundle(): Promise<void> {
  await run("rm", ["-rf", BUNDLE_FOLDER]);
  await run(Deno.execPath(), [
    ...BUNDLE,
    "--code-splitting",
    ...LEFT_OUT.map((name) => `--external=${name}`),
    `--outdir=${BUNDLE_FOLDER}`,
    "main.ts",
  ]);
  hideLazyImports();
  await bundlePage();
  replaceMapsWithLicences();
}
