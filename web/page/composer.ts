/** The line in which a phone's keyboard composes whole words, before any is sent. */

import type { Scene } from "../../wall/scene.ts";
import { find } from "./dom.ts";
import type { PageKeyboard } from "./keyboard.ts";

/** What is asked for in these words is not to be seen, or learnt by the keyboard. */
const SECRET = /\b(pass(word|phrase|code)|pin)\b/i;

export class Composer {
  readonly #line = find<HTMLInputElement>("#compose input");

  constructor(keyboard: PageKeyboard, isOnline: () => boolean) {
    const line = this.#line;
    find("#compose").onsubmit = (event) => {
      event.preventDefault();
      if (!isOnline()) return keyboard.host.notify("not sent - the page is offline");
      // A program that waits for one key takes no paste.
      if ([...line.value].length === 1) keyboard.tap(line.value);
      else keyboard.paste(line.value);
      line.value = "";
      keyboard.tap("Enter");
    };
  }

  follow({ popup, panes }: Scene, from: number): void {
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
