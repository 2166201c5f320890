/** The inbox: the sessions that want a person, above a preview that takes typing. */

import { toBytes } from "../../term/bytes.ts";
import { PASTE_END, PASTE_START } from "../../term/input/input_parser.ts";
import { encodeKey, formatKey, type Key } from "../../term/input/keys.ts";
import { BRACKETED_PASTE } from "../../term/screen/modes.ts";
import { CLIENT_NOTES } from "../../wire/protocol.ts";
import type { Hint } from "../config/key_list.ts";
import { byUrgency, type Waiter, waitersOf } from "../model/waiting.ts";
import { describeWork, flagOf, messageIn } from "../panes/flags.ts";
import { showLeaf } from "../viewer/navigation.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { cancels, stepOf } from "../widgets/line_edit.ts";
import { type LineTarget, sessionTarget } from "../widgets/line_target.ts";
import type { Popup, PopupView } from "../widgets/popup.ts";
import { Preview } from "../widgets/preview.ts";

const LIST_HINTS: Hint[] = [
  ["", "type to answer"],
  ["Enter", "go there"],
  ["Tab", "send every key"],
  ["Delete", "dismiss"],
  ["Esc", "close"],
];

function waited(since: number | undefined): string {
  const seconds = since === undefined ? NaN : Math.max(0, Date.now() - since) / 1000;
  return seconds >= 3600
    ? `${Math.floor(seconds / 3600)} h`
    : seconds >= 60
    ? `${Math.floor(seconds / 60)} min`
    : "";
}

export class Inbox implements Popup {
  readonly preview: Preview;
  #waiters: Waiter[] = [];
  /** It stays in the list once it has been answered, so that no key goes to the one after it. */
  #selected: string | undefined;
  /** How it stood when it was selected, which keeps its place in the list. */
  #found: Waiter | undefined;
  /** `answer`: something has been typed, and Enter goes after it. `all`: only Tab is the inbox's. */
  #sends: "text" | "answer" | "all" = "text";
  #hasTyped = false;

  constructor(readonly viewer: Viewer) {
    this.preview = new Preview(() => viewer.redraw());
  }

  get aim(): string {
    return this.#selected ?? "";
  }

  answered(): void {
    if (this.#sends === "answer") this.#sends = "text";
  }

  get lineTarget(): LineTarget | undefined {
    const waiter = this.#waiters[this.#index];
    if (!waiter) return undefined;
    const target = sessionTarget(waiter.id, waiter.label, waiter.attention);
    return { ...target, obstacle: this.#obstacle };
  }

  update(): void {
    const all = waitersOf(this.viewer.wall, this.#selected);
    // Its session has gone.
    if (this.#selected && !all.some(({ id }) => id === this.#selected)) this.#selected = "";
    const asFound = (one: Waiter): Waiter => one.id === this.#selected ? this.#found ?? one : one;
    this.#waiters = all.sort((a, b) => byUrgency(asFound(a), asFound(b)));
    if (this.#selected === undefined) this.#select(0);
    const waiter = this.#waiters[this.#index];
    this.preview.show(waiter?.source, waiter?.isOver);
    // Whoever has answered it is watching it finish.
    if (this.#hasTyped && waiter?.attention.state === "done") {
      this.preview.attachment?.tell(CLIENT_NOTES.seen, {});
    }
  }

  view(): PopupView {
    const rows = this.#waiters.map(({ label, attention, since }) => ({
      label,
      flag: flagOf(attention) || attention.state,
      notes: [describeWork(attention), messageIn(attention), waited(since)].filter(Boolean),
    }));
    const hints: Record<string, Hint[]> = {
      all: [["Tab", "back to the list"]],
      answer: LIST_HINTS.with(1, ["Enter", "send"]),
    };
    return {
      kind: "list",
      title: this.#sends === "all" ? "Inbox - typing in the session" : "Inbox",
      rows,
      selected: this.#index,
      empty: "nothing is waiting for you",
      hints: !this.#takesKeys
        ? LIST_HINTS.toSpliced(
          0,
          1,
          ...this.#hasAsked ? [["", "answered"] as const] : [],
          ...this.#hasBranch ? [["v", "review"] as const] : [],
        )
        : hints[this.#sends] ?? LIST_HINTS,
      fills: true,
      hasPreview: true,
      isInbox: true,
    };
  }

  key(key: Key): void {
    const name = formatKey(key), step = stepOf(name, true), waiter = this.#waiters[this.#index];
    if (name === "Tab") this.#sends = this.#sends === "all" ? "text" : "all";
    else if (this.#sends === "all") this.#send(key);
    else if (cancels(key)) this.viewer.popups.close(this);
    else if (step) {
      this.#select(Math.max(0, Math.min(this.#waiters.length - 1, this.#index + step)));
    } else if (
      waiter && this.#hasBranch && (name === "C-v" || (name === "v" && !this.#takesKeys))
    ) {
      this.viewer.popups.close(this);
      this.viewer.run({
        name: "review",
        args: { session: `${waiter.leaf.host}#${waiter.leaf.session}` },
      });
    } else if (name === "Delete") {
      if (waiter?.isOver) {
        waiter.source?.connection.request("dismiss", waiter.source.session).catch(() => {});
      } else this.preview.attachment?.tell(CLIENT_NOTES.seen, {});
      this.#select(this.#index + (this.#index + 1 < this.#waiters.length ? 1 : -1));
    } else if (name === "Enter" && this.#sends === "text") {
      this.viewer.popups.close(this);
      if (waiter) showLeaf(this.viewer, waiter.leaf);
    } else this.answer(key);
  }

  answer(key: Key): void {
    if (this.#obstacle) return this.#refuse();
    this.#send(key);
    if (this.#sends !== "all") this.#sends = formatKey(key) === "Enter" ? "text" : "answer";
  }

  paste(text: string): void {
    if (this.#obstacle) return this.#refuse();
    const isBracketed = (this.preview.attachment?.mirror.modes ?? 0) & BRACKETED_PASTE;
    this.#type(isBracketed ? PASTE_START + text + PASTE_END : text);
    if (this.#sends === "text") this.#sends = "answer";
  }

  pick(index: number): void {
    // A finger taps a row to read it, whether or not it is selected.
    if (index !== this.#index || this.viewer.options.isNarrow) return this.#select(index);
    this.#sends = "text";
    this.key({ name: "Enter", mods: 0 });
  }

  closed(): void {
    this.preview.close();
  }

  get #index(): number {
    return this.#waiters.findIndex(({ id }) => id === this.#selected);
  }

  get #hasBranch(): boolean {
    return this.#waiters[this.#index]?.attention.branch !== undefined;
  }

  get #hasAsked(): boolean {
    return this.#found?.attention.state === "blocked";
  }

  /** Only a question takes an answer, which would otherwise reach something else, such as a shell. */
  get #takesKeys(): boolean {
    const state = this.#waiters[this.#index]?.attention.state;
    // The echo of an answer's first key makes a job `working`.
    if (this.#waiters[this.#index]?.isOver) return false;
    return this.#sends === "all" || state === "blocked" ||
      (this.#sends === "answer" && state === "working");
  }

  get #obstacle(): string | undefined {
    if (!this.#takesKeys) return this.#hasAsked ? "it is no longer asking" : "it is not asking";
    return this.preview.attachment?.open ? undefined : "its host is unreachable";
  }

  #select(index: number): void {
    if (index !== this.#index) {
      [this.#found, this.#hasTyped] = [this.#waiters[index], false];
    }
    this.#selected = this.#waiters[index]?.id;
    this.#sends = "text";
  }

  #refuse(): void {
    const { viewer } = this, advice = this.#takesKeys ? "" : " - Tab sends it every key";
    viewer.notify(`${this.#obstacle}${viewer.options.isNarrow ? "" : advice}`);
    this.#sends = "text";
  }

  #send(key: Key): void {
    const { attachment } = this.preview;
    if (attachment) this.#type(encodeKey(key, attachment.mirror));
  }

  #type(text: string): void {
    const { attachment } = this.preview;
    if (this.viewer.options.readOnly) return;
    attachment?.tell(CLIENT_NOTES.seen, {});
    attachment?.type(toBytes(text));
    this.#hasTyped = true;
  }
}
