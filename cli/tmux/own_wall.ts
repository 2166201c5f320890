/** The wall of a tmux command line, when no other is open. */

import { stateFolder } from "../../state/folders.ts";
import { flatten, type Rect } from "../../state/layout/geometry.ts";
import { recallViewer, rememberViewer } from "../../state/viewer_memory.ts";
import { isSameSize, type Size } from "../../term/screen/cell.ts";
import { runForScript } from "../../wall/app/control/server.ts";
import { finishSaving, lastFocus, openStore, UNSEEN_SIZE } from "../../wall/app/scripts.ts";
import type { Answer } from "../../wall/commands/command.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import type { Invocation } from "../../wall/config/description.ts";
import { readSettings } from "../../wall/config/settings.ts";
import { Wall } from "../../wall/model/wall.ts";
import { SessionPane } from "../../wall/panes/session_pane.ts";
import type { WallFacts } from "../../wall/tmux/facts.ts";
import { Attachment } from "../../wire/attachment.ts";

export class OwnWall {
  readonly #wall: Wall;
  /** The ids of the tabs that the next viewer will open zoomed. */
  readonly #zoomed: Set<string>;
  #area: Rect | undefined;

  /** One that `isSeparate` counts its windows from 0, whatever the keymap. */
  constructor(isSeparate: boolean) {
    const settings = readSettings(COMMANDS),
      keymap = isSeparate ? { ...settings.keymap, firstTab: 0 } : settings.keymap;
    this.#wall = new Wall(openStore(stateFolder()), {
      settings: { ...settings, keymap },
      script: { prompting: "never" },
    });
    this.#zoomed = new Set(recallViewer(stateFolder())?.zoomed);
  }

  async run(invocation: Invocation, size: Size | undefined): Promise<Answer> {
    const wall = this.#wall,
      area = { x: 0, y: 0, ...size ? { cols: size.cols, rows: size.rows + 1 } : UNSEEN_SIZE };
    if (invocation.name !== "describe" || this.#area) this.#area = area;
    const origin = { wall, area, focus: lastFocus(wall, undefined), script: {} };
    const answer = await runForScript(origin, await this.#afterZoom(invocation));
    if (invocation.name !== "describe") return answer;
    for (const tab of (answer.json as WallFacts).workspaces.flatMap(({ tabs }) => tabs)) {
      tab.isZoomed = this.#zoomed.has(tab.id) && tab.panes.length > 1;
    }
    return answer;
  }

  /** Zooms or unzooms as `invocation` would for a viewer, and returns what is left of it to do. */
  async #afterZoom({ name, args }: Invocation): Promise<Invocation> {
    const wall = this.#wall,
      pane = wall.paneWithKey(`${args.pane}`.slice(1)),
      tab = wall.tabWithId(pane?.tabId);
    if (!tab) return { name, args };
    const wasZoomed = this.#zoomed.has(tab.id),
      isZoomed = name === "zoom"
        ? !wasZoomed
        : wasZoomed && name !== "split" && (name !== "select" || pane!.key === tab.focus);
    if (isZoomed !== wasZoomed) {
      this.#zoomed[isZoomed ? "add" : "delete"](tab.id);
      await rememberViewer(stateFolder(), {
        tab: "",
        ...recallViewer(stateFolder()),
        zoomed: [...this.#zoomed],
      });
    }
    return name === "zoom" ? { name: "select", args: { ...args, within: "tab" } } : { name, args };
  }

  async close(): Promise<void> {
    if (this.#area) await this.#fitSessions(this.#area);
    await this.#wall.close();
    await finishSaving(this.#wall.workspaces);
  }

  /** With no viewer to do it, gives each session here the size of its pane. */
  async #fitSessions(area: Rect): Promise<void> {
    const tiles = this.#wall.tabs.flatMap(({ id, tree, focus }) =>
      this.#zoomed.has(id) ? [{ ...area, key: focus }] : flatten(tree, area)
    );
    for (const { key, cols, rows } of tiles) {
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
