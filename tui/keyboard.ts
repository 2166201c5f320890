/** Routes keys and pastes: to a chord, to a pane's card, or to the focused session. */

import { reactor } from "../system/reactor.ts";
import { toBytes } from "../term/bytes.ts";
import { PASTE_END, PASTE_START } from "../term/input/input_parser.ts";
import { encodeKey, formatKey, type Key } from "../term/input/keys.ts";
import { BRACKETED_PASTE } from "../term/screen/modes.ts";
import { describeKey } from "../wall/input/bindings.ts";
import { type ChordMode, interpret, type Meaning, TYPING } from "../wall/input/chords.ts";
import type { Seat } from "../wall/panes/pane.ts";
import { HANDLERS } from "./actions.ts";
import { cancels } from "./line_edit.ts";
import type { Popup } from "./popup.ts";
import { pasteInScrollback, pressInScrollback } from "./scrollback/keys.ts";
import type { Wall } from "./wall.ts";

/** The wall's keyboard. Typed text collects until {@link flush}, so a burst is one frame. */
export class Keyboard {
  #mode: ChordMode = TYPING;
  #typed = "";
  #typedFor: Seat | undefined;
  /** Keys whose press went to the wall, so that their release reaches no program either. */
  #swallowed = new Set<string>();
  #paste: { seat: Seat; bracketed: boolean } | undefined;

  constructor(readonly wall: Wall) {}

  key(key: Key): void {
    const { wall } = this;
    if (key.released && this.#swallowed.delete(key.name)) return;
    // With the kitty protocol, Shift going down is an event, and must not end a chord.
    if (key.released || (key.name === "" && key.form === "kitty")) {
      return wall.popup ? undefined : this.#send(key);
    }
    const [mode, meaning] = interpret(
      this.#mode,
      formatKey(key),
      performance.now(),
      wall.config.bindings,
    );
    const isUnbound = meaning.kind === "nothing" && mode.kind === "typing";
    this.#mode = mode;
    if (key.form === "kitty" && wall.popup) this.#swallowed.add(key.name);
    if (wall.popup) return this.#toPopup(wall.popup, key, meaning);
    if (meaning.kind === "type") return this.#type(key);
    if (key.form === "kitty") this.#swallowed.add(key.name);
    this.flush();
    if (meaning.kind === "act") wall.attempt(() => HANDLERS[meaning.action](wall));
    else if (meaning.kind === "pane") wall.setFocus(wall.keys[meaning.index] ?? wall.model.focus);
    else if (isUnbound && !cancels(key)) {
      wall.notify(
        `${describeKey(formatKey(key))} is not bound - ${
          wall.describeChord("help")
        } lists the keys`,
      );
    }
  }

  /** The usual keystroke: sends `character` on as it is, if nothing else could come of it. */
  passStraight(character: Uint8Array): boolean {
    const { wall } = this, seat = wall.focused;
    const isPlain = this.#mode === TYPING && !wall.popup && wall.scrollbacks.size === 0 &&
      !this.#mayPrefixPrint && this.#swallowed.size === 0;
    if (!isPlain || !seat?.attachment?.open || seat.card) return false;
    if (seat.mirror.kittyFlags || seat.mirror.otherKeys) return false;
    this.#deliver(seat, character);
    return true;
  }

  paste(text: string, first: boolean, last: boolean): void {
    const { popup } = this.wall;
    const back = this.wall.scrollbacks.get(this.wall.focused!);
    // A paste stays with whoever had its start.
    if ((popup || back) && (first || !this.#paste)) {
      if (popup) popup.paste?.(text);
      else pasteInScrollback(back!, text);
      this.wall.changed();
    }
    if (first) {
      const seat = popup || back ? undefined : this.wall.focused;
      this.#mode = TYPING;
      this.#paste = seat && { seat, bracketed: (seat.mirror.modes & BRACKETED_PASTE) !== 0 };
    }
    if (!this.#paste) return;
    const { seat, bracketed } = this.#paste;
    this.#queue(
      seat,
      (bracketed && first ? PASTE_START : "") + text + (bracketed && last ? PASTE_END : ""),
    );
  }

  /** Sends what has been typed. */
  flush(): void {
    const seat = this.#typedFor, text = this.#typed;
    this.#typed = "";
    if (text !== "") this.#deliver(seat!, toBytes(text));
  }

  /** False for every prefix that starts with `C-` or `M-`. */
  get #mayPrefixPrint(): boolean {
    return this.wall.config.bindings.prefix[1] !== "-";
  }

  #deliver(seat: Seat, bytes: Uint8Array): void {
    if (seat.type(bytes)) reactor.typed(seat.attachment?.connection.isLocal ?? false);
    else if (seat.state === "unreachable") {
      this.wall.notify("keys dropped - the host is unreachable");
    }
  }

  /** A popup takes every key; of the chords, only detaching gets past it. */
  #toPopup(popup: Popup, key: Key, meaning: Meaning): void {
    this.flush();
    if (meaning.kind === "type") popup.key(key);
    else if (meaning.kind === "act" && meaning.action === "detach") this.wall.quit(0);
    this.wall.changed();
  }

  #type(key: Key, seat: Seat | undefined = this.wall.focused): void {
    const { wall } = this;
    const card = seat?.card, back = seat && wall.scrollbacks.get(seat);
    if (back) {
      return pressInScrollback(back, key, () => {
        this.#type(key, seat);
        this.flush();
      });
    }
    if (this.#swallowed.size > 0) this.#swallowed.delete(key.name);
    if (!card) return this.#send(key, seat);
    // Keys that came before this one were typed at the card, and must not reach what Enter starts.
    this.flush();
    if (card.chooser) {
      wall.choosers.press(seat, card.chooser, key);
      wall.changed();
    } else if (formatKey(key) === "Enter") wall.attempt(() => seat.revive());
    else if (formatKey(key) === "x" && seat.state !== "unreachable") {
      wall.attempt(() => HANDLERS.remove(wall));
    } else this.#send(key, seat);
  }

  #send(key: Key, seat: Seat | undefined = this.wall.focused): void {
    if (seat) this.#queue(seat, encodeKey(key, seat.mirror));
  }

  #queue(seat: Seat, text: string): void {
    if (seat !== this.#typedFor) this.flush();
    this.#typedFor = seat;
    this.#typed += text;
  }
}
