/** A daemon and a state folder that stand for a tmux server other than the person's own. */

import { hashOf } from "../system/ids.ts";
import { folderOf, nameOf, namesIn, removeQuietly } from "../system/paths.ts";
import { localSocket, stateFolder } from "./folders.ts";

/** Its state folder. The daemon's socket is beside that. */
function folderFor(tmuxSocket: string): string {
  return `/tmp/mux-${Deno.uid()}/tmux-${hashOf(tmuxSocket)}`;
}

/** Points this process, and so the sessions that it starts, at the server for `tmuxSocket`. */
export function useSeparateServer(tmuxSocket: string): void {
  const folder = folderFor(tmuxSocket);
  const variables = { MUX_SOCK: `${folder}.sock`, MUX_STATE: folder, MUX_TMUX_SOCKET: tmuxSocket };
  for (const [name, value] of Object.entries(variables)) Deno.env.set(name, value);
  for (const name of ["MUX_SESSION", "MUX_SESSION_ID"]) Deno.env.delete(name);
}

/** All of its variables must agree, since a pane of one may have changed any of them. */
export function isSeparateServer(socket: string = localSocket()): boolean {
  const tmuxSocket = Deno.env.get("MUX_TMUX_SOCKET"), folder = tmuxSocket && folderFor(tmuxSocket);
  return stateFolder() === folder && socket === `${folder}.sock`;
}

export function removeSeparateServer(): void {
  if (!isSeparateServer()) return;
  const socket = localSocket(), folder = folderOf(socket);
  removeQuietly(stateFolder());
  for (const name of namesIn(folder).filter((name) => name.startsWith(nameOf(socket)))) {
    removeQuietly(`${folder}/${name}`);
  }
}
