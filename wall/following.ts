/** What an open wall does besides showing panes: following its files, and taking scripts' commands. */

import { configPath } from "../state/config.ts";
import { stampOf } from "../state/files.ts";
import { messageOf } from "../system/errors.ts";
import { watchFiles } from "../system/file_watch.ts";
import { COMMANDS } from "./commands/table.ts";
import { serveControl } from "./control/server.ts";
import { readSettings } from "./settings.ts";
import type { Wall } from "./wall.ts";

/** None of it is needed for the first paint. */
const START_MS = 60;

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
  const look = (): void => {
    store.refresh();
    if (configStamp !== (configStamp = stampOf(config))) reloadSettings(wall);
  };
  const stops = [wall.clock.after(START_MS, () => {
    stops.push(watchFiles([store.file.path, store.file.hosts.path, config], look));
    look();
    // The runtime loads this on first use, which must not be the first key's.
    setImmediate(() => {});
    try {
      stops.push(serveControl(wall));
    } catch (error) {
      wall.notify(`scripts cannot reach this wall: ${messageOf(error)}`);
    }
  })];
  return () => stops.forEach((stop) => stop());
}
