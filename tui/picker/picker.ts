/** The picker popup: carries out what its keys decide, and draws it. */

import { messageOf, MuxError } from "../../state/errors.ts";
import { hostFromArgument, socketHost } from "../../state/host.ts";
import { keyOf } from "../../state/tree.ts";
import type { Key } from "../../term/keys.ts";
import { enclosingError } from "../../wire/enclosing.ts";
import type { Link } from "../../wire/link.ts";
import { areaOf } from "../arrangement.ts";
import type { Layer } from "../layer.ts";
import type { Popup } from "../popup.ts";
import type { Wall } from "../wall.ts";
import { Preview } from "./preview.ts";
import { filterRows, hostRow, type PickerRow, sessionRow } from "./rows.ts";
import {
  AT_HOSTS,
  pasteText,
  type PickerEffect,
  type PickerState,
  pressKey,
  selectedIndex,
} from "./state.ts";

/** The border, the title, the field and the footer. */
const CHROME_ROWS = 5;
const FOOTERS = {
  hosts: "Enter sessions · c new session · a add host · x forget · / filter · Esc close",
  sessions: "Enter join · c new session · x end · / filter · Esc back",
  filter: "Enter choose · Esc clear",
  host: "--sock PATH, an ssh destination or quic://HOST[:PORT] · Enter add · Esc cancel",
};

/** Hosts, then one host's sessions above a preview of the highlighted one. */
export class Picker implements Popup {
  #state: PickerState;
  readonly #preview: Preview;

  constructor(readonly wall: Wall) {
    this.#state = AT_HOSTS;
    this.#preview = new Preview(() => wall.changed());
  }

  key(key: Key): void {
    const [state, effect] = pressKey(this.#state, key, this.#rows());
    this.#state = state;
    if (effect) this.wall.attempt(() => this.#carryOut(effect));
  }

  paste(text: string): void {
    this.#state = pasteText(this.#state, text);
  }

  closed(): void {
    this.#preview.close();
  }

  layers(): Layer[] {
    const { size, display } = this.wall;
    const rows = this.#rows(), link = this.#link;
    const { host, typing, filter, draft } = this.#state;
    const index = selectedIndex(this.#state, rows);
    const room = Math.max(1, (link ? size.rows >> 1 : size.rows - 1) - CHROME_ROWS);
    const top = Math.max(0, Math.min(index - (room >> 1), rows.length - room));
    const lines = display.views.render("List", {
      title: host === undefined ? "Hosts" : `Sessions on ${host}`,
      position: rows.length > room ? `${index + 1}/${rows.length}` : "",
      rows: rows.slice(top, top + room),
      selected: index - top,
      empty: this.#emptyText(),
      field: typing === "host"
        ? `New host: ${draft}`
        : typing === "filter"
        ? `/${filter}`
        : undefined,
      footer: FOOTERS[typing !== "nothing" ? typing : link ? "sessions" : "hosts"],
    }, size.cols);
    const listRows = Math.min(lines.length, size.rows), below = size.rows - listRows;
    const connection = rows[index] && link?.connection;
    if (!connection) this.#preview.close();
    const preview = connection ? this.#preview.rows(connection, rows[index].id, below) : [];
    const list = { ...areaOf(size), rows: listRows, lines };
    return link ? [list, { ...list, y: listRows, rows: below, lines: preview }] : [list];
  }

  get #link(): Link | undefined {
    return this.wall.model.links.get(this.#state.host ?? "");
  }

  #emptyText(): string {
    const link = this.#link;
    if (this.#state.filter !== "") return "nothing matches";
    if (!link) return "no hosts yet: c starts a session on this machine, a adds a host";
    return hostRow(link.host.line, link.status).notes.join(": ");
  }

  #rows(): PickerRow[] {
    const { links, seats } = this.wall.model, link = this.#link;
    // The host may have been forgotten from outside.
    if (!link && this.#state.host !== undefined) this.#state = AT_HOSTS;
    const rows = link
      ? link.sessions.map((session) =>
        sessionRow(session, seats.has(keyOf({ host: link.host.line, session: session.name })))
      )
      : [...links.values()].map(({ host, status }) => hostRow(host.line, status));
    return filterRows(rows, this.#state.filter);
  }

  async #carryOut(effect: PickerEffect): Promise<void> {
    const { wall } = this, { model } = wall;
    const linkOf = (line: string): Link => model.links.get(line)!;
    switch (effect.kind) {
      case "close":
        return wall.closePopup(this);
      case "open host":
        // Its row says why, if that fails.
        return void linkOf(effect.host).open({ prompt: true }).catch(() => {});
      case "add host":
        return this.#addHost(effect.line);
      case "forget":
        return model.forget(effect.host);
      case "create": {
        const link = effect.host === undefined ? model.linkTo(socketHost()) : linkOf(effect.host);
        wall.closePopup(this);
        return await wall.zoomOn(() => model.birth(link, model.focus, "beside")).then(() => {});
      }
      case "join":
        if (model.isEnclosing(linkOf(effect.host), effect.id)) throw enclosingError(effect.id);
        wall.zoomOn(() =>
          model.add({ host: effect.host, session: effect.id }, model.focus, "beside")
        );
        return wall.closePopup(this);
      case "end": {
        const link = linkOf(effect.host);
        const subject = keyOf({ host: effect.host, session: effect.id });
        const refusal = await wall.pickerEnder.press(subject, await link.open({}), effect.id);
        wall.notify(refusal ?? `ending ${effect.id}`);
        return link.poll();
      }
    }
  }

  #addHost(typed: string): void {
    const { model } = this.wall;
    try {
      const { line } = hostFromArgument(typed);
      model.store.hostsFile.record([line]);
      model.refresh();
      this.#state = { ...AT_HOSTS, selected: line };
    } catch (error) {
      throw new MuxError(`host not added: ${messageOf(error)}`);
    }
  }
}
