/** Routes keys and pastes: to a chord, a popup, a scrollback, a pane's card, or the focused session. */

import { Timer } from "../../system/clock.ts";
import { toBytes } from "../../term/bytes.ts";
import { PASTE_END, PASTE_START } from "../../term/input/input_parser.ts";
import {
  byPlace,
  encodeKey,
  formatKey,
  type Key,
  parseKey,
  textOf,
} from "../../term/input/keys.ts";
import { BRACKETED_PASTE } from "../../term/screen/modes.ts";
import { MAX_DROP_LENGTH, offerDrop } from "../viewer/dropped_file.ts";
import type { Pane } from "../panes/pane.ts";
import { pasteInScrollback, pressInScrollback } from "../widgets/scrollback/keys.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { type ChordMode, interpret, TYPING } from "./chords.ts";
import { describeChord, describeKey, type Keymap } from "../config/keymap.ts";
import { cancels } from "../widgets/line_edit.ts";

/** After this long with the prefix pending, the keys are shown. */
const LINGER_MS = 700;

/** One viewer's keyboard. Typed text collects until {@link flush}, so a burst is one frame. */
export class Keyboard {
  #mode: ChordMode = TYPING;
  readonly #linger: Timer;
  readonly #typed = new Map<Pane, string>();
  /** Keys whose press went to the wall, so that their release reaches no program either. */
  readonly #swallowed = new Set<string>();
  /** Who gets the paste that is under way, and whether in brackets. */
  #pasting: Map<Pane, boolean> | undefined;
  #pasted = "";
  /** Whether a printable key may be bound with no prefix, for the keymap that that was found for. */
  #printables: { keymap: Keymap; areBound: boolean } | undefined;

  constructor(readonly viewer: Viewer) {
    this.#linger = new Timer(() => this.#showPrefix("lingering"), viewer.wall.clock);
  }

  key(key: Key): void {
    const { viewer } = this, { wall, popup } = viewer, { keymap } = wall.settings;
    if (key.released && this.#swallowed.delete(key.name)) return;
    // With the kitty protocol, Shift going down is an event, and must not end a chord.
    if (key.released || (key.name === "" && key.form === "kitty")) {
      return popup ? undefined : this.#send(key, viewer.focused);
    }
    const terms = { keymap, commands: viewer.commands.descriptions };
    const [mode, meaning] = interpret(this.#mode, this.#nameOf(key), wall.clock.now(), terms);
    const wasPrefixed = this.#mode.kind === "prefixed";
    this.#setMode(popup && mode.kind === "repeating" ? TYPING : mode);
    if (meaning.kind === "type" && !popup) return this.#type(key, viewer.focused);
    if (key.form === "kitty") this.#swallowed.add(key.name);
    this.flush();
    const invocation = meaning.kind === "run" ? meaning.invocation : undefined;
    // A popup takes every key; of the chords, only detaching gets past it.
    if (invocation && (!popup || invocation.name === "detach")) viewer.run(invocation);
    else if (popup) {
      if (meaning.kind === "type" || (invocation && !wasPrefixed)) popup.key(key);
      viewer.changed();
    } else if (mode.kind === "typing" && !cancels(key)) {
      viewer.notify(
        `${describeKey(formatKey(key))} is not bound - ${
          describeChord(keymap, "help")
        } lists the keys`,
      );
    }
  }

  /** The usual keystroke: sends `character` on as it is, if nothing else could come of it. */
  passStraight(character: Uint8Array): boolean {
    const { viewer } = this, pane = viewer.focused;
    const isPlain = this.#mode === TYPING && !viewer.popup && viewer.scrollbacks.size === 0 &&
      !viewer.broadcast && this.#swallowed.size === 0 && !this.#arePrintablesBound;
    if (!isPlain || !pane?.attachment?.open || pane.card) return false;
    if (pane.mirror.kittyFlags || pane.mirror.otherKeys) return false;
    this.#deliver(pane, character);
    return true;
  }

  /** A paste stays with whoever had its start. */
  paste(text: string, first: boolean, last: boolean): void {
    const { viewer } = this, { popup, focused } = viewer;
    const open = focused && viewer.scrollbacks.get(focused),
      back = open?.transient ? undefined : open;
    if (first) {
      this.#setMode(TYPING);
      if (!popup && !back) open?.close();
      const audience = focused && !popup && !back ? viewer.audienceOf(focused) : undefined;
      this.#pasting = audience &&
        new Map(audience.map((pane) => [pane, (pane.mirror.modes & BRACKETED_PASTE) !== 0]));
    }
    for (const [pane, bracketed] of this.#pasting ?? []) {
      this.#queue(
        pane,
        (bracketed && first ? PASTE_START : "") + text + (bracketed && last ? PASTE_END : ""),
      );
    }
    this.#pasted = ((first ? "" : this.#pasted) + text).slice(0, MAX_DROP_LENGTH);
    if (last && this.#pasting?.size === 1 && focused) {
      this.flush();
      offerDrop(viewer, focused, this.#pasted);
    }
    if (this.#pasting) return;
    if (popup) popup.paste?.(text);
    else if (back) pasteInScrollback(back, text);
    viewer.changed();
  }

  /** Sends what has been typed. */
  flush(): void {
    for (const [pane, text] of this.#typed) if (text !== "") this.#deliver(pane, toBytes(text));
    this.#typed.clear();
  }

  /** Forgets a pending prefix. */
  reset(): void {
    this.#setMode(TYPING);
  }

  /** A letter of another script counts by its place, unless it is bound itself or is being typed. */
  #nameOf(key: Key): string {
    const name = formatKey(key), { prefix, chords, direct } = this.viewer.wall.settings.keymap;
    const isTyped = this.#mode.kind !== "prefixed" && textOf(key) !== "";
    return isTyped || name === prefix || chords.has(name) || direct.has(name)
      ? name
      : formatKey(byPlace(key));
  }

  get #arePrintablesBound(): boolean {
    const { keymap } = this.viewer.wall.settings;
    if (this.#printables?.keymap !== keymap) {
      const areBound = [keymap.prefix, ...keymap.direct.keys()].some((key) =>
        textOf(parseKey(key)!) !== ""
      );
      this.#printables = { keymap, areBound };
    }
    return this.#printables.areBound;
  }

  #setMode(mode: ChordMode): void {
    const isPending = mode.kind === "prefixed";
    if (isPending === (this.#mode.kind === "prefixed")) return void (this.#mode = mode);
    this.#mode = mode;
    if (isPending) this.#linger.set(LINGER_MS);
    else this.#linger.clear();
    this.#showPrefix(isPending ? "pending" : "none");
  }

  #showPrefix(prefix: Viewer["prefix"]): void {
    this.viewer.prefix = prefix;
    this.viewer.redraw();
  }

  #deliver(pane: Pane, bytes: Uint8Array): void {
    const { viewer } = this;
    if (viewer.options.readOnly) return;
    if (!pane.type(bytes, viewer)) {
      if (pane.state === "unreachable") viewer.notify("keys dropped - the host is unreachable");
    } else if (pane.holdsKeys) viewer.notify("keys are held until the link is back");
    else if (pane.outbox && pane === viewer.focused && !viewer.wall.options.hasFarViewers) {
      viewer.predictions.typed(pane, bytes);
    }
  }

  #type(key: Key, pane: Pane | undefined): void {
    const { viewer } = this, card = pane?.card, back = pane && viewer.scrollbacks.get(pane);
    if (back) return pressInScrollback(back, key, () => (this.#type(key, pane), this.flush()));
    if (this.#swallowed.size > 0) this.#swallowed.delete(key.name);
    if (!card || pane.holdsKeys || viewer.options.readOnly) return this.#send(key, pane);
    // Keys that came before this one were typed at the card, and must not reach what Enter starts.
    this.flush();
    if (card.chooser) {
      viewer.choosers.press(pane, card.chooser, key);
      viewer.redraw();
    } else if (formatKey(key) === "Enter") viewer.attempt(() => pane.revive());
    else if (formatKey(byPlace(key)) === "x" && pane.state !== "unreachable") {
      viewer.run({ name: "remove", args: {} });
    } else this.#queue(pane, encodeKey(key, pane.mirror));
  }

  #send(key: Key, pane: Pane | undefined): void {
    for (const target of pane ? this.viewer.audienceOf(pane) : []) {
      this.#queue(target, encodeKey(key, target.mirror));
    }
  }

  #queue(pane: Pane, text: string): void {
    this.#typed.set(pane, (this.#typed.get(pane) ?? "") + text);
  }
}
