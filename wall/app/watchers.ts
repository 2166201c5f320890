/** What an open wall does besides showing panes: following its files, and taking scripts' commands. */

import { configPath } from "../../state/config.ts";
import { stampOf } from "../../state/files.ts";
import { sharesPath } from "../../state/shares.ts";
import { Timer } from "../../system/clock.ts";
import { messageOf } from "../../system/errors.ts";
import { watchFiles } from "../../system/file_watch.ts";
import { loadCode } from "../../system/unpacked.ts";
import { COMMANDS } from "../commands/table.ts";
import { readSettings } from "../config/settings.ts";
import type { Wall } from "../model/wall.ts";
import { serveControl } from "./control/server.ts";

/** The first paint needs no watch on the files. */
const START_MS = 60;

/** A timer that is this late by the calendar has been through a sleep. */
const TICK_MS = 1000, SLEEP_MS = 5000;

/** Has the remote links prove themselves after each sleep. A wall with none is not woken for that. */
function watchForSleep(wall: Wall): () => void {
  let tickedAt = Date.now();
  const ticker: Timer = new Timer(() => {
    const remote = wall.hosts.all.filter(({ host }) => host.kind !== "sock");
    const wait = remote.length > 0 ? TICK_MS : 60 * TICK_MS;
    if (Date.now() > tickedAt + SLEEP_MS) { for (const link of remote) link.wake(); }
    tickedAt = Date.now() + wait;
    ticker.set(wait);
  }, wall.clock);
  ticker.set(TICK_MS);
  return () => ticker.clear();
}

function reloadSettings(wall: Wall): void {
  try {
    wall.reconfigure(readSettings(COMMANDS));
    wall.notify("config reloaded");
  } catch (error) {
    wall.notify(`config not changed: ${messageOf(error)}`);
  }
}

/** Goes on until the function that is returned is called. */
export function keepOpen(wall: Wall): () => void {
  const { store } = wall, config = configPath();
  let configStamp = stampOf(config);
  wall.onCall = async (link, call) =>
    (await loadCode(() => import("./remote_scripts.ts"))).answerHost(wall, link, call);
  const look = wall.lookAtFiles = (): void => {
    wall.workspaces.refresh();
    wall.readShares();
    if (configStamp !== (configStamp = stampOf(config))) reloadSettings(wall);
  };
  const stops = [wall.clock.after(START_MS, () => {
    stops.push(
      watchFiles([
        ...wall.workspaces.watchedPaths,
        store.hostsFile.path,
        sharesPath(store.folder),
        config,
      ], look),
    );
    look();
    stops.push(watchForSleep(wall));
  })];
  // At once, since a pane's first command may already be looking for it.
  try {
    stops.push(serveControl(wall));
  } catch (error) {
    wall.notify(`scripts cannot reach this wall: ${messageOf(error)}`);
  }
  return () => stops.forEach((stop) => stop());
}
