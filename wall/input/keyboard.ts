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
import type { Invocation } from "../config/description.ts";
import { describeChord, describeKey, type Keymap } from "../config/keymap.ts";
import type { Card, Pane } from "../panes/pane.ts";
import { programOf } from "../tmux/facts.ts";
import { MAX_DROP_LENGTH, offerDrop } from "../viewer/dropped_file.ts";
import { type Stroke, strokeOf } from "../viewer/line_guard.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { cancels } from "../widgets/line_edit.ts";
import { pasteInScrollback, pressInScrollback } from "../widgets/scrollback/keys.ts";
import { type ChordMode, interpret, TYPING } from "./chords.ts";

/** After this long with the prefix pending, the keys are shown. */
const LINGER_MS = 700;

const QUIT_LETTERS = toBytes("qQZ");

const WENT_NOWHERE = "that line went nowhere";
const GOING_NOWHERE = "this line has lost its session, and goes nowhere - Enter starts a new one";

/** `vim` stands for `vim.basic` too. */
function isRunningOneOf(programs: readonly string[], command: string): boolean {
  return programs.includes(programOf(command).replace(/\..*/, ""));
}

function whyDropped({ state, name }: Pane): string {
  return `keys dropped - ${
    state === "unreachable" ? "the host is unreachable" : `${name} is not running`
  }`;
}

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
  /** In a broadcast, the epoch of each pane that has had all of the line so far. */
  #begun: Map<Pane, number> | undefined;
  /** The pane that had the focus when the prefix was pressed. */
  #aimedAt: Pane | undefined;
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
    const name = this.#nameOf(key),
      programs = wall.config.pass_keys.get(name),
      { focused } = viewer;
    const passes = programs && !viewer.scrollbacks.has(focused!) &&
      isRunningOneOf(programs, focused?.info?.command ?? "");
    const terms = { keymap, commands: viewer.commands.descriptions, passes };
    const [mode, meaning] = interpret(this.#mode, name, wall.clock.now(), terms);
    const wasPrefixed = this.#mode.kind === "prefixed";
    if (this.#mode.kind !== "prefixed") this.#aimedAt = viewer.focused;
    this.#setMode(popup && mode.kind === "repeating" ? TYPING : mode);
    if (meaning.kind === "type" && !popup) return this.#type(key, viewer.focused);
    if (key.form === "kitty") this.#swallowed.add(key.name);
    this.flush();
    const invocation = meaning.kind === "run" ? meaning.invocation : undefined;
    // A popup takes every key; of the chords, only detaching gets past it.
    if (invocation && (!popup || invocation.name === "detach")) {
      this.command(invocation, this.#aimedAt);
    } else if (popup) {
      const isPopups = meaning.kind === "type" || (invocation && !wasPrefixed);
      if (isPopups) this.toPopup(strokeOf(key), () => popup.key(key));
    } else if (mode.kind === "typing" && !cancels(key)) {
      viewer.notify(
        `${describeKey(formatKey(key))} is not bound - ${
          describeChord(keymap, "help")
        } lists the keys`,
      );
    }
  }

  /** Types `key` for the session or the popup in front, whatever it is bound to. */
  literal(key: Key): void {
    const { popup, focused } = this.viewer;
    this.reset();
    if (popup) this.toPopup(strokeOf(key), () => (popup.answer ?? popup.key).call(popup, key));
    else this.#type(key, focused);
  }

  /** Runs a command that the person has given. */
  command(invocation: Invocation, focus?: Pane): void {
    const { viewer, viewer: { line } } = this;
    const { scope, arranges } = viewer.commands.descriptions[invocation.name] ?? {};
    line.turnedAway(viewer.wall.clock.now());
    this.#begun = undefined;
    // Such a command may move the focus a moment later, as an end does.
    if (scope !== "view" && !arranges) line.expectMove(viewer.wall.clock.now());
    line.byOwnDoing(() => {
      viewer.run(invocation, focus);
      line.moved(viewer.place, viewer.wall.clock.now());
    });
  }

  /** Has `give` pass a key to the popup in front, unless that is the rest of a line that was begun elsewhere. */
  toPopup(stroke: Stroke, give: () => void): void {
    const { viewer } = this;
    if (this.#admits(stroke)) viewer.line.byOwnDoing(() => (give(), viewer.changed()));
  }

  /** The usual keystroke: sends `character` on as it is, if nothing else could come of it. */
  passStraight(character: Uint8Array): boolean {
    const { viewer } = this, pane = viewer.focused;
    const isPlain = this.#mode === TYPING && !viewer.popup && viewer.scrollbacks.size === 0 &&
      !viewer.broadcast && this.#swallowed.size === 0 && !this.#arePrintablesBound;
    if (!isPlain || !pane?.attachment?.open || pane.card) return false;
    if (pane.mirror.kittyFlags || pane.mirror.otherKeys) return false;
    const isQuit = character.length === 1 && QUIT_LETTERS.includes(character[0]);
    if (this.#admits(isQuit ? "quit" : "text")) this.#deliver(pane, character);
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
      const audience = !back && !this.#admits("text", text.length)
        ? []
        : focused && !popup && !back
        ? this.#audienceOf(focused)
        : undefined;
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
    if (last && text.endsWith("\r") && this.#pasting?.values().every((bracketed) => !bracketed)) {
      this.flush();
      viewer.line.admits("enter", viewer.wall.clock.now());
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
      viewer.notify(whyDropped(pane));
      this.#begun?.delete(pane);
      if (viewer.line.hasText && pane === viewer.focused) viewer.line.lose(viewer.wall.clock.now());
    } else if (pane.holdsKeys) viewer.notify("keys are held until the link is back");
    else if (pane.outbox && pane === viewer.focused && !viewer.wall.options.hasFarViewers) {
      viewer.predictions.typed(pane, bytes);
    }
  }

  #admits(stroke: Stroke, count = 1): boolean {
    const { viewer, viewer: { line } } = this, now = viewer.wall.clock.now();
    line.moved(viewer.place, now);
    if (line.admits(stroke, now, count) || viewer.options.readOnly) return true;
    const { focused, popup } = viewer,
      cause = focused?.card && !popup ? whyDropped(focused) : GOING_NOWHERE;
    viewer.notify(line.hasText ? cause : WENT_NOWHERE);
    return false;
  }

  #type(key: Key, pane: Pane | undefined): void {
    const { viewer } = this, card = pane?.card, back = pane && viewer.scrollbacks.get(pane);
    const handBack = (): void => {
      if (pane === viewer.focused) this.#type(key, pane);
      else viewer.notify("keys dropped - the focus has moved");
      this.flush();
    };
    if (back) return pressInScrollback(back, key, handBack);
    if (this.#swallowed.size > 0) this.#swallowed.delete(key.name);
    if (card && !pane.holdsKeys && !viewer.options.readOnly) this.#pressOnCard(key, pane, card);
    else if (this.#admits(strokeOf(key))) this.#send(key, pane);
  }

  /** A card's own keys work only at the start of a line. Any other is text, which goes nowhere. */
  #pressOnCard(key: Key, pane: Pane, { chooser }: Card): void {
    const { viewer, viewer: { line } } = this,
      stroke = strokeOf(key),
      now = viewer.wall.clock.now();
    // Keys that came before this one must not reach what Enter starts.
    this.flush();
    line.moved(viewer.place, now);
    const isAtStart = !line.hasText;
    const isRemoval = formatKey(byPlace(key)) === "x" && pane.state !== "unreachable" && !chooser;
    if (
      !this.#admits(isAtStart && (chooser || isRemoval) && stroke !== "enter" ? "other" : stroke)
    ) return;
    if (!isAtStart && stroke === "enter") viewer.notify(WENT_NOWHERE);
    else if (isAtStart && chooser) {
      line.byOwnDoing(() => viewer.choosers.press(pane, chooser, key));
      viewer.redraw();
    } else if (stroke === "enter") viewer.attempt(() => pane.revive());
    else if (isAtStart && isRemoval && !line.followsRemoval(now)) {
      this.command({ name: "remove", args: {} }, pane);
      line.removed(now);
    } else if (isRemoval && isAtStart) this.#admits("text");
    else this.#deliver(pane, toBytes(encodeKey(key, pane.mirror)));
  }

  #send(key: Key, pane: Pane | undefined): void {
    for (const target of pane ? this.#audienceOf(pane) : []) {
      this.#queue(target, encodeKey(key, target.mirror));
    }
    if (!this.viewer.line.hasText) this.#begun = undefined;
  }

  #audienceOf(pane: Pane): Pane[] {
    if (!this.viewer.broadcast) return [pane];
    const all = this.viewer.audienceOf(pane);
    const begun = this.#begun ??= new Map(all.map((one) => [one, one.epoch]));
    const whole = all.filter((one) => one === pane || begun.get(one) === one.epoch);
    const short = all.find((one) => !whole.includes(one));
    if (short) this.viewer.notify(`the rest of this line goes nowhere in ${short.label}`);
    return whole;
  }

  #queue(pane: Pane, text: string): void {
    this.#typed.set(pane, (this.#typed.get(pane) ?? "") + text);
  }
}
