/** What `mux web --remember` keeps. Watching has its own, so that its token never comes to type. */

import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { statOf } from "../system/paths.ts";
import { readText, replaceFile, withLock } from "./files.ts";
import { stateFolder } from "./folders.ts";

export interface Remembered {
  port: number;
  token: string;
}

function pathOf(readOnly: boolean): string {
  return `${stateFolder()}/web/${readOnly ? "read-only" : "address"}`;
}

export function recallAddress(readOnly: boolean): Remembered | undefined {
  const path = pathOf(readOnly), text = readText(path).trim();
  const [, port, token] = /^(\d{1,5})\s+([0-9a-f]{48})$/.exec(text) ?? [];
  if (token) return { port: Number(port), token };
  if (text !== "") {
    throw new MuxError(`${path} is damaged`, {
      status: BAD_INPUT,
      hint: "`mux web --revoke` removes it",
    });
  }
}

export function rememberAddress(readOnly: boolean, { port, token }: Remembered): Promise<void> {
  return withLock(stateFolder(), () => replaceFile(pathOf(readOnly), `${port} ${token}\n`));
}

export function forgetAddresses(): void {
  for (const path of [pathOf(false), pathOf(true)]) if (statOf(path)) Deno.removeSync(path);
}
