/** The licence notices of everything in the executable, taken from the packages themselves. */

import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";

const NOTICE_FILE = /^(licen[cs]e|copying|notice|copyright)/i;

interface Package {
  folder: string;
  name: string;
  version: string;
  license?: string;
  /** Those of its files that were bundled. */
  sources: string[];
}

function namesIn(folder: string): string[] {
  return [...Deno.readDirSync(folder)].filter(({ isFile }) => isFile).map(({ name }) => name)
    .sort();
}

/** The package that `path` lies in. mux's own files lie in none. */
function packageOf(path: string): Package | undefined {
  const folder = dirname(path), manifest = `${folder}/package.json`;
  if (folder === path || folder === Deno.cwd()) return undefined;
  // A subfolder may have a manifest that only sets its module type.
  const { name, version, license } = existsSync(manifest)
    ? JSON.parse(Deno.readTextFileSync(manifest))
    : {} as Partial<Package>;
  return name && version ? { folder, name, version, license, sources: [] } : packageOf(folder);
}

function packagesOf(sourceMaps: readonly string[]): Package[] {
  const packages = new Map<string, Package>();
  for (const map of sourceMaps) {
    for (const source of JSON.parse(Deno.readTextFileSync(map)).sources as string[]) {
      const path = resolve(dirname(map), source), found = packageOf(path);
      if (!found) continue;
      if (!packages.has(found.folder)) packages.set(found.folder, found);
      packages.get(found.folder)!.sources.push(path);
    }
  }
  return [...packages.values()].sort((a, b) => a.folder < b.folder ? -1 : 1);
}

/** A package with no licence file is credited by its manifest and its sources' copyright lines. */
function noticeOf({ folder, name, license, sources }: Package): string {
  const files = namesIn(folder).filter((file) => NOTICE_FILE.test(file));
  if (files.length > 0) {
    return files.map((file) => Deno.readTextFileSync(`${folder}/${file}`).trim()).join("\n\n");
  }
  if (!license) throw new Error(`${name} states no licence, so it cannot be shipped`);
  const credits = sources.filter(existsSync).flatMap((path) =>
    Deno.readTextFileSync(path).match(/Copyright \(c\).{0,100}$/gim) ?? []
  );
  return [`Licence: ${license}. The package has no licence file.`, ...new Set(credits)].join("\n");
}

/** The notices of Deno, and of each package that one of `sourceMaps` names a file of. */
export function licenceNotices(sourceMaps: readonly string[]): string {
  const section = (title: string, text: string): string =>
    `==== ${title} ====\n\n${text.replaceAll("\r", "").trim()}\n`;
  return [
    section(`Deno ${Deno.version.deno}`, Deno.readTextFileSync("scripts/deno_licence.txt")),
    ...packagesOf(sourceMaps).map((item) =>
      section(`${item.name} ${item.version}`, noticeOf(item))
    ),
  ].join("\n");
}
