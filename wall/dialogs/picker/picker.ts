/** The picker: carries out what its keys decide. */

import type { Survey } from "../../../backends/catalogue.ts";
import { another, newDescriptor } from "../../../backends/descriptors.ts";
import type { Offer } from "../../../backends/offers.ts";
import { preferencesFor } from "../../../state/config.ts";
import { parseHost } from "../../../state/host.ts";
import { codeOf, messageOf, MuxError } from "../../../system/errors.ts";
import type { Key } from "../../../term/input/keys.ts";
import { requestEnd } from "../../../wire/end_request.ts";
import type { Link } from "../../../wire/link.ts";
import type { PastSession, Result } from "../../../wire/protocol.ts";
import type { Hint } from "../../config/key_list.ts";
import { createPane } from "../../model/creation.ts";
import { BackendPane } from "../../panes/backend_pane.ts";
import {
  arrivalFor,
  descriptorOnWall,
  showDescriptor,
  showOffer,
  showSession,
  surveyHosts,
} from "../../viewer/navigation.ts";
import type { Viewer } from "../../viewer/viewer.ts";
import { filterRows } from "../../widgets/filter.ts";
import type { Popup, PopupView } from "../../widgets/popup.ts";
import { Preview } from "../../widgets/preview.ts";
import { offerWithoutMux } from "./no_mux.ts";
import { hostRow, offerId, offerRow, type PickerRow, savedNotes, sessionRow } from "./rows.ts";
import {
  AT_HOSTS,
  keepPlace,
  pasteText,
  type PickerEffect,
  type PickerState,
  pressKey,
  selectedIndex,
} from "./state.ts";

const HINTS: Record<string, Hint[]> = {
  hosts: [["Enter", "sessions"], ["c", "new session"], ["a", "add host"], ["x", "forget"], [
    "/",
    "filter",
  ], ["Esc", "close"]],
  sessions: [["Enter", "join"], ["c", "new session"], ["x", "end"], ["/", "filter"], [
    "Esc",
    "back",
  ]],
  filter: [["Enter", "choose"], ["Esc", "clear"]],
  host: [["", "--sock PATH, an ssh destination or quic://HOST[:PORT]"], ["Enter", "add"], [
    "Esc",
    "cancel",
  ]],
};

/** Hosts, then one host's sessions above a preview of the highlighted one. */
export class Picker implements Popup {
  readonly freezesPanes = true;
  readonly preview: Preview;
  #state: PickerState = AT_HOSTS;
  #rows: PickerRow[] = [];
  #surveys = new Map<Link, Survey>();
  /** Keys that come while a file is being written were typed for what follows that. */
  #waiting: Key[] | undefined;
  /** The host whose cancelled chooser emptied the wall. It is asked only once it is opened. */
  #resting: string | undefined;

  constructor(readonly viewer: Viewer) {
    this.preview = new Preview(() => viewer.redraw());
    const { backends, panes } = viewer.wall;
    if (panes.length === 0) this.#resting = backends.cancelled;
    backends.cancelled = undefined;
  }

  update(): void {
    const { wall } = this.viewer, link = this.#link;
    if (link?.host.line === this.#resting) this.#resting = undefined;
    this.#surveys = surveyHosts(wall, this.#resting);
    // The host may have been forgotten from outside.
    if (!link && this.#state.host !== undefined) this.#state = AT_HOSTS;
    const all = link ? this.#sessionRows(link) : wall.hosts.all.map((link) => this.#hostRow(link));
    const rows = filterRows(all, this.#state.filter);
    this.#state = keepPlace(this.#state, this.#rows, rows);
    this.#rows = rows;
    this.preview.follow(link, rows[selectedIndex(this.#state, rows)]?.id);
  }

  view(): PopupView {
    const { typing, filter, draft } = this.#state, link = this.#link;
    const fields = {
      host: { label: "New host: ", text: draft },
      filter: { label: "/", text: filter },
    };
    return {
      kind: "list",
      title: link ? `Sessions on ${this.viewer.wall.names.label(link.host.line)}` : "Hosts",
      rows: this.#rows,
      selected: selectedIndex(this.#state, this.#rows),
      empty: this.#emptyText(),
      field: typing === "nothing" ? undefined : fields[typing],
      hints: HINTS[typing !== "nothing" ? typing : link ? "sessions" : "hosts"],
      fills: true,
      hasPreview: link !== undefined,
    };
  }

  key(key: Key): void {
    if (this.#waiting) return void this.#waiting.push(key);
    const [state, effect] = pressKey(this.#state, key, this.#rows);
    this.#state = state;
    if (effect) this.viewer.attempt(() => this.#carryOut(effect));
  }

  paste(text: string): void {
    this.#state = pasteText(this.#state, text);
  }

  /** A first click highlights a session, for its preview and for the keys that act on it. */
  pick(index: number): void {
    const row = this.#rows[index], wasSelected = selectedIndex(this.#state, this.#rows) === index;
    if (!row || this.#state.typing === "host") return;
    this.#state = { ...this.#state, selected: row.id };
    if (wasSelected) this.key({ name: "Enter", mods: 0 });
  }

  closed(): void {
    this.preview.close();
  }

  get #link(): Link | undefined {
    return this.viewer.wall.hosts.get(this.#state.host ?? "");
  }

  #emptyText(): string {
    const link = this.#link;
    if (this.#state.filter !== "") return "nothing matches";
    if (!link) return "no hosts yet: c starts a session on this machine, a adds a host";
    return this.#hostRow(link).notes.join(" · ");
  }

  #hostRow(link: Link): PickerRow {
    const { line } = link.host,
      row = hostRow(line, link.started ? link.status : undefined, this.#surveys.get(link));
    const notes = line === this.#resting ? ["not connected"] : row.notes;
    return { ...row, notes, label: this.viewer.wall.names.proper(line) };
  }

  #sessionRows(link: Link): PickerRow[] {
    const { wall } = this.viewer, shown = new Set(wall.panes.map(({ leaf }) => leaf.uid));
    return [
      ...link.sessions.map((one) => sessionRow(one, shown.has(one.uid))),
      ...link.describeSaved().map((one) => ({
        id: one.uid,
        label: one.name,
        notes: savedNotes(one),
      })),
      ...this.#surveys.get(link)!.offers.map((offer) =>
        offerRow(offer, !!descriptorOnWall(wall, offer))
      ),
    ];
  }

  #session(link: Link, uid: string): PastSession {
    const session = link.sessionWith(uid) ?? link.saved.find((one) => one.uid === uid);
    if (session) return session;
    throw new MuxError("that session has gone");
  }

  #offer(link: Link, id: string): Offer | undefined {
    return this.#surveys.get(link)?.offers.find((offer) => offerId(offer) === id);
  }

  /** The row says why, if this fails. */
  async #openHost(link: Link): Promise<void> {
    const { wall } = this.viewer, { host } = link;
    if (link.started) await link.open({ prompt: true }).catch(() => {});
    wall.catalogue.survey(host, link.lacksMux);
    await wall.catalogue.ask(host, wall.hosts.promptingFor(host));
  }

  #create(link: Link): void | Promise<void> {
    const { viewer } = this, { wall, arrangement: { zoomed } } = viewer, { host } = link;
    const preferred = newDescriptor(host, preferencesFor(wall.config, host));
    viewer.popups.close(this);
    if (preferred) return showDescriptor(viewer, another(preferred), true);
    const create = async (): Promise<void> => {
      await createPane(wall, link, arrivalFor(viewer, true)).catch((error) => {
        viewer.setZoom(zoomed);
        throw error;
      });
    };
    if (host.kind !== "ssh") return create();
    if (link.lacksMux) return offerWithoutMux(viewer, link, create);
    return create().catch((error) => {
      if (codeOf(error) !== "no mux") throw error;
      // If that has left the wall empty, another picker has opened.
      viewer.popups.closeAll();
      offerWithoutMux(viewer, link, create);
    });
  }

  async #join(link: Link, id: string): Promise<void> {
    const { viewer } = this, offer = this.#offer(link, id);
    if (!offer) showSession(viewer, link, this.#session(link, id), true);
    else {
      this.#waiting = [];
      await showOffer(viewer, link.host, offer, true).finally(() => this.#waiting = undefined);
    }
    viewer.popups.close(this);
  }

  async #end(link: Link, id: string): Promise<void> {
    const { viewer } = this,
      offer = this.#offer(link, id),
      { name } = offer ?? this.#session(link, id);
    if (link.saved.some(({ uid }) => uid === id)) {
      await (await link.open({})).request("forget", { name, uid: id });
      return viewer.notify(`deleted what was saved of ${name}`);
    }
    const subject = `${link.host.line} ${id}`;
    const isEnding = await viewer.endConfirmation.press(
      subject,
      name,
      async (confirmed) =>
        offer
          ? this.#endOffer(link, offer, confirmed)
          : requestEnd(await link.open({}), { name, uid: id, confirmed }),
    );
    if (isEnding) viewer.notify(`ending ${name}`);
  }

  async #endOffer(link: Link, offer: Offer, confirmed: boolean): Promise<Result<"end">> {
    const { wall } = this.viewer, { name, saved } = offer;
    const descriptor = saved[0] ?? await wall.catalogue.descriptorOf(link.host, offer);
    const own = wall.panes.map((pane) => pane instanceof BackendPane ? pane.hold : undefined)
      .find((hold) => saved.some(({ id }) => id === hold?.descriptor.id));
    return wall.backends.end({ ...descriptor, name }, confirmed, own);
  }

  #carryOut(effect: PickerEffect): void | Promise<void> {
    const { viewer } = this, { wall } = viewer;
    const linkOf = (line: string): Link => wall.hosts.to(parseHost(line));
    switch (effect.kind) {
      case "close":
        return viewer.popups.close(this);
      case "open host":
        return this.#openHost(linkOf(effect.host));
      case "add host":
        return this.#meanwhileWait(this.#addHost(effect.line));
      case "forget":
        viewer.notify(`forgot ${wall.names.proper(effect.host)} - its sessions run on`);
        return this.#meanwhileWait(wall.store.forget(effect.host));
      case "create":
        return this.#create(linkOf(effect.host ?? wall.names.local));
      case "join":
        return this.#join(linkOf(effect.host), effect.id);
      case "end":
        return this.#end(linkOf(effect.host), effect.id);
    }
  }

  async #meanwhileWait(work: Promise<void>): Promise<void> {
    const keys: Key[] = this.#waiting = [];
    await work.finally(() => this.#waiting = undefined);
    this.viewer.changed();
    for (const key of keys) {
      if (this.viewer.popup === this) this.key(key);
      this.viewer.changed();
    }
  }

  async #addHost(typed: string): Promise<void> {
    const { wall } = this.viewer;
    try {
      const { line } = wall.names.parse(typed);
      await wall.store.recordHosts([line]);
      this.#state = { ...AT_HOSTS, selected: line };
    } catch (error) {
      throw new MuxError(`host not added: ${messageOf(error)}`);
    }
  }
}
