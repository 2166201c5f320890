/** Kills processes that are saving the same state files, and checks what each leaves. */

import { ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { readText, withLock } from "../../state/files.ts";
import { DEFAULT_WORKSPACE } from "../../state/layout/document.ts";
import { LayoutFile } from "../../state/layout/file.ts";
import { leafName, leavesOf } from "../../state/layout/tree.ts";
import { delay } from "../../system/clock.ts";
import { Dice } from "./dice.ts";

const WRITER = new URL("writer.ts", import.meta.url).pathname;
const WRITERS = 3;

/** Throws unless both files are whole, agree, and still hold the pane `key`. */
export async function checkFiles(folder: string, key: string): Promise<void> {
  // Without the lock first, as a wall reads them.
  for (const name of ["layout", "hosts"]) {
    const text = readText(`${folder}/${name}`);
    ok(
      text.endsWith("\n") && (text.includes(key.split("#")[0]) || text.includes("pane local#")),
      `${name} is torn: ${text}`,
    );
  }
  const { layout, text } = await withLock(
    folder,
    () => new LayoutFile(folder, DEFAULT_WORKSPACE, /^--sock (.*)#/.exec(key)?.[1]).read(),
  );
  ok(leavesOf(layout?.tabs[0].tree).map(leafName).includes(key), `${key} has gone from ${text}`);
}

/** Resolves to the number of kills after which a draft lay there, a sign that they hit saves. */
export async function killDuringSaves(kills: number, seed: number): Promise<number> {
  const folder = Deno.makeTempDirSync({ prefix: "mux-saves-" }), dice = new Dice(seed);
  const host = `--sock ${folder}/kept.sock`;
  Deno.writeTextFileSync(`${folder}/hosts`, `${host}\n`);
  Deno.writeTextFileSync(`${folder}/layout`, `mux-layout 1\npane ${host}#kept\n`);
  const drafts = [`${folder}/hosts.new`, `${folder}/layout.new`];
  let left = kills, caught = 0;
  const killInTurn = async (): Promise<void> => {
    while (left-- > 0) {
      const args = ["run", "-A", "--no-check", WRITER, folder, `${dice.below(1e9)}`];
      const writer = new Deno.Command(Deno.execPath(), { args, stdin: "piped", stdout: "piped" })
        .spawn();
      await writer.stdout.getReader().read();
      await delay(dice.below(40));
      writer.kill("SIGKILL");
      equal((await writer.status).signal, "SIGKILL");
      await writer.stdin.close();
      await withLock(folder, () => caught += Number(drafts.some((draft) => existsSync(draft))));
      await checkFiles(folder, `${host}#kept`);
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, killInTurn));
  Deno.removeSync(folder, { recursive: true });
  return caught;
}
