/** The wall of a tmux command line, when no other is open. */

import { stateFolder } from "../../state/folders.ts";
import { flatten, type Rect } from "../../state/layout/geometry.ts";
import { isSameSize, type Size } from "../../term/screen/cell.ts";
import { runForScript } from "../../wall/app/control/server.ts";
import { finishSaving, lastFocus, openStore, UNSEEN_SIZE } from "../../wall/app/scripts.ts";
import type { Answer } from "../../wall/commands/command.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import type { Invocation } from "../../wall/config/description.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { Wall } from "../../wall/model/wall.ts";
import { SessionPane } from "../../wall/panes/session_pane.ts";
import { Attachment } from "../../wire/attachment.ts";

export class OwnWall {
  readonly #wall: Wall;
  #area: Rect | undefined;

  /** One that `isSeparate` counts its windows from 0, whatever the keymap. */
  constructor(isSeparate: boolean) {
    const settings = readSettings(COMMANDS),
      keymap = isSeparate ? { ...settings.keymap, firstTab: 0 } : settings.keymap;
    this.#wall = new Wall(openStore(stateFolder()), {
      settings: { ...settings, keymap },
      script: { prompting: "never" },
    });
  }

  async run(invocation: Invocation, size: Size | undefined): Promise<Answer> {
    const wall = this.#wall,
      area = { x: 0, y: 0, ...size ? { cols: size.cols, rows: size.rows + 1 } : UNSEEN_SIZE };
    if (invocation.name !== "describe" || this.#area) this.#area = area;
    return await runForScript(
      { wall, area, focus: lastFocus(wall, undefined), script: {} },
      invocation,
    );
  }

  async close(): Promise<void> {
    if (this.#area) await this.#fitSessions(this.#area);
    await this.#wall.close();
    await finishSaving(this.#wall.workspaces);
  }

  /** With no viewer to do it, gives each session here the size of its pane. */
  async #fitSessions(area: Rect): Promise<void> {
    for (const { key, cols, rows } of this.#wall.tabs.flatMap(({ tree }) => flatten(tree, area))) {
      const pane = this.#wall.paneWithKey(key), size = { cols, rows: rows - 1 };
      const connection = pane instanceof SessionPane && pane.link.connection, info = pane?.info;
      if (!connection || !info || info.clients || isSameSize(info, size)) continue;
      const attachment = new Attachment(connection, {
        name: info.name,
        uid: info.uid,
        output: "none",
        size,
      });
      await attachment.ready.then(() => attachment.detach(), () => {});
    }
  }
}
