/** The picker popup: carries out what its keys decide, and draws it. */

import type { Survey } from "../../backends/catalogue.ts";
import { another, leafOf, newDescriptor } from "../../backends/descriptors.ts";
import { type Offer, prefersBackend } from "../../backends/offers.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import { preferencesFor } from "../../state/config.ts";
import { hostFromArgument, socketHost } from "../../state/host.ts";
import { keyOf } from "../../state/tree.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import type { Key } from "../../term/input/keys.ts";
import { birth } from "../../wall/creation.ts";
import { enclosingError } from "../../wall/enclosing.ts";
import type { Link } from "../../wire/link.ts";
import { areaOf } from "../arrangement.ts";
import type { Layer } from "../layer.ts";
import type { Popup } from "../popup.ts";
import type { Wall } from "../wall.ts";
import { Preview } from "./preview.ts";
import { filterRows, hostRow, offerId, offerRow, type PickerRow, sessionRow } from "./rows.ts";
import {
  AT_HOSTS,
  keepPlace,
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
  #lastRows: PickerRow[] = [];
  readonly #preview: Preview;

  constructor(readonly wall: Wall) {
    this.#state = AT_HOSTS;
    this.#preview = new Preview(() => wall.changed());
  }

  key(key: Key): void {
    const rows = this.#rows();
    const [state, effect] = pressKey(this.#state, key, rows);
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
    const connection = link?.sessions.some(({ name }) => name === rows[index]?.id) &&
      link.connection;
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
    return this.#hostRow(link).notes.join(" · ");
  }

  #rows(): PickerRow[] {
    const { links } = this.wall.model, link = this.#link;
    // The host may have been forgotten from outside.
    if (!link && this.#state.host !== undefined) this.#state = AT_HOSTS;
    const rows = link ? this.#sessionRows(link) : links.all.map((l) => this.#hostRow(l));
    const shown = filterRows(rows, this.#state.filter);
    this.#state = keepPlace(this.#state, this.#lastRows, shown);
    return this.#lastRows = shown;
  }

  #survey({ host, lacksMux }: Link): Survey {
    return this.wall.browser.survey(host, lacksMux);
  }

  #hostRow(link: Link): PickerRow {
    if (!prefersBackend(this.wall.config, link.host)) link.start(0);
    return hostRow(link.host.line, link.started ? link.status : undefined, this.#survey(link));
  }

  #sessionRows(link: Link): PickerRow[] {
    const { seats } = this.wall.model, host = link.host.line;
    return [
      ...link.sessions.map((one) => sessionRow(one, seats.has(keyOf({ host, session: one.name })))),
      ...this.#survey(link).offers.map((offer) => offerRow(offer, !!this.#paneOf(offer))),
    ];
  }

  #paneOf({ saved }: Offer): Descriptor | undefined {
    return saved.find((descriptor) => this.wall.model.seats.has(keyOf(leafOf(descriptor))));
  }

  #offer(link: Link, id: string): Offer | undefined {
    return this.#survey(link).offers.find((offer) => offerId(offer) === id);
  }

  /** The row says why, if this fails. */
  async #openHost(link: Link): Promise<void> {
    const { browser, model } = this.wall, { host } = link;
    if (link.started) await link.open({ prompt: true }).catch(() => {});
    this.#survey(link);
    await browser.ask(host, model.options.logins.promptingFor(host));
  }

  async #create(link: Link): Promise<void> {
    const { wall } = this, { model, config, browser } = wall, { host } = link;
    const [found] = link.lacksMux ? this.#survey(link).found : [];
    const preferred = newDescriptor(host, preferencesFor(config, host.line));
    const descriptor = preferred ? another(preferred) : found && browser.fresh(host, found);
    wall.closePopup(this);
    await wall.zoomOn(() =>
      descriptor
        ? model.addBackend(descriptor, model.focus, "beside")
        : birth(model, link, model.focus, "beside")
    );
  }

  #join(link: Link, id: string): void {
    const { wall } = this, { model, browser } = wall, offer = this.#offer(link, id);
    if (model.isEnclosing(link, id)) throw enclosingError(id);
    const descriptor = offer && (this.#paneOf(offer) ?? browser.descriptorOf(link.host, offer));
    wall.zoomOn(() =>
      descriptor
        ? model.addBackend(descriptor, model.focus, "beside")
        : model.add({ host: link.host.line, session: id }, model.focus, "beside")
    );
    wall.closePopup(this);
  }

  async #end(link: Link, id: string): Promise<void> {
    const { wall } = this, offer = this.#offer(link, id);
    if (offer) {
      wall.model.backends.end(offer.saved[0] ?? wall.browser.descriptorOf(link.host, offer));
      return wall.notify(`ending ${offer.name}`);
    }
    const subject = keyOf({ host: link.host.line, session: id });
    if (await wall.pickerEnder.press(subject, await link.open({}), id)) wall.notify(`ending ${id}`);
    await link.poll();
  }

  #carryOut(effect: PickerEffect): void | Promise<void> {
    const { wall } = this, { model } = wall;
    const linkOf = (line: string): Link => model.links.get(line)!;
    switch (effect.kind) {
      case "close":
        return wall.closePopup(this);
      case "open host":
        return this.#openHost(linkOf(effect.host));
      case "add host":
        return this.#addHost(effect.line);
      case "forget":
        wall.notify(`forgot ${effect.host} - its sessions run on`);
        return model.forget(effect.host);
      case "create":
        return this.#create(effect.host ? linkOf(effect.host) : model.linkTo(socketHost()));
      case "join":
        return this.#join(linkOf(effect.host), effect.id);
      case "end":
        return this.#end(linkOf(effect.host), effect.id);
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
