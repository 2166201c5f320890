/** The line in which a phone's keyboard composes whole words, before any is sent. */

import type { Scene } from "../../wall/viewer/scene.ts";
import { find } from "./dom.ts";
import type { PageKeyboard } from "./keyboard.ts";

/** What is asked for in these words is not to be seen, or learnt by the keyboard. */
const SECRET = /\b(pass(word|phrase|code)|pin)\b.*:\s*$|^a password$/i;

export class Composer {
  readonly #line = find<HTMLInputElement>("#compose input");

  /** Why a line would not reach the session now, if it would not. */
  #obstacle = "";

  constructor(keyboard: PageKeyboard, isOnline: () => boolean) {
    const line = this.#line;
    line.onfocus = () => keyboard.holdCtrl(false);
    find("#compose").onsubmit = (event) => {
      event.preventDefault();
      const obstacle = isOnline() ? this.#obstacle : "the page is offline";
      if (obstacle) return keyboard.host.notify(`not sent - ${obstacle}`);
      // A program that waits for one key takes no paste.
      if ([...line.value].length === 1) keyboard.tap(line.value);
      else keyboard.paste(line.value);
      line.value = "";
      keyboard.tap("Enter");
    };
  }

  follow({ popup, panes, bar }: Scene, from: number, isSearching: boolean): void {
    const isLookingBack = !popup && bar.mode === "scrollback" && !isSearching;
    this.#obstacle = popup?.kind === "list" && popup.isAnswered
      ? "it is no longer asking"
      : isLookingBack
      ? "Esc leaves the scrollback first"
      : "";
    const focused = panes.find(({ focused }) => focused),
      isInbox = popup?.kind === "list" && popup.isInbox;
    const asked = isInbox
      ? popup.rows[popup.selected - from]?.notes[0]
      : focused?.flag === "blocked"
      ? focused.activity
      : "";
    this.#line.type = popup?.field?.isSecret || SECRET.test(asked ?? "") ? "password" : "text";
    this.#line.placeholder = isInbox ? "Answer" : popup ? "Type" : "Type a line";
    // Those that filter as you type have no use for a whole line.
    find("#compose").hidden = popup !== undefined && !isInbox && popup.kind !== "dialog";
  }
}
