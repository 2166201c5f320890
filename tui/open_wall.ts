/** Running the wall on this process's terminal. */

import { printable } from "../term/screen/unicode.ts";
import { keepOpen } from "../wall/app/watchers.ts";
import { leaveViewer, type Opening, prepareWall } from "../wall/app/startup.ts";
import { waitForSharedLogins } from "../wire/ssh/choice.ts";
import { WallTerminal } from "./wall_terminal.ts";

/** Runs the wall until it is left, and returns the exit status. */
export async function openWall(opening: Opening = {}): Promise<number> {
  const say = (lines: string[]): void =>
    console.error("%s", `mux: ${lines.map(printable).join("\n")}`);
  const { wall, open } = await prepareWall(opening, say);
  const terminal = new WallTerminal(open), stop = keepOpen(wall);
  const status = await terminal.left;
  stop();
  const remembered = leaveViewer(terminal.viewer);
  await Promise.all([wall.close(), remembered, terminal.close()]);
  await wall.backends.close();
  // The last save's notice was never painted. After a signal there may be no terminal to tell.
  if (status === 0 && wall.workspaces.saveFailure) say([wall.workspaces.saveFailure]);
  await waitForSharedLogins(() => say(["waiting for the commands that use this wall's logins"]));
  return status;
}
