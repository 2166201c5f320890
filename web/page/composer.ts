/** The line in which a phone's keyboard composes whole words. Its text belongs to the target that it was begun for. */

import { PAUSE_MS } from "../../wall/viewer/line_guard.ts";
import { isStillFor, type LineTarget } from "../../wall/widgets/line_target.ts";
import { find } from "./dom.ts";
import type { PageOutbox } from "./outbox.ts";

/** The field holds one line, so this stands for the breaks in a paste. */
const BREAK = "␤";
/** With room for its escapes, that is less than the hub takes in a message. */
const MAX_LENGTH = 64 * 1024;

interface Draft {
  text: string;
  target: LineTarget;
}

/** When its target goes, a secret is erased, and any other text is held until that is back or its author says where it goes. */
export class Composer {
  readonly #field = find<HTMLInputElement>("#compose input");
  readonly #held = find("#held");
  #present: LineTarget | undefined;
  #begun: LineTarget | undefined;
  /** Lines that have come back unsent, or have made way for a secret. The last is shown next. */
  readonly #later: Draft[] = [];
  #sending = 0;
  /** Set while the rest of an erased secret may still be coming. */
  #erasing: ReturnType<typeof setTimeout> | undefined;

  constructor(readonly outbox: PageOutbox, focused: () => void) {
    const field = this.#field;
    field.maxLength = MAX_LENGTH;
    field.onfocus = focused;
    field.oninput = () => (this.#erasing && this.#erase(), this.#show());
    field.onpaste = (event) => {
      const text = event.clipboardData!.getData("text/plain").replace(/[\r\n]+$/, "");
      event.preventDefault();
      if (field.value.length + text.length > MAX_LENGTH) {
        return outbox.notify("too long for the line - use Paste");
      }
      field.setRangeText(
        text.replace(/\r\n?|\n/g, BREAK),
        field.selectionStart!,
        field.selectionEnd!,
        "end",
      );
      this.#show();
    };
    find("#compose").onsubmit = (event) => (event.preventDefault(), this.#send());
    find("#held .here").onclick = () => (this.#begun = undefined, this.#show());
    find("#held .clear").onclick = () => (field.value = "", this.#show());
  }

  follow(target: LineTarget | undefined): void {
    this.#present = target;
    this.#show();
  }

  /** A button for Enter or Tab has been pressed. True if there is a line that it is to follow. */
  takeKey(name: string): boolean {
    const isMeant = /^(Enter|Tab)$/.test(name) && this.#field.value !== "" &&
      isStillFor(this.#begun!, this.#present);
    if (isMeant) this.#send(name === "Tab" ? "\t" : "");
    return isMeant;
  }

  async #send(ending = ""): Promise<void> {
    const { outbox } = this, text = this.#field.value, target = this.#begun ?? this.#present;
    if (this.#erasing) return this.#stopErasing();
    if (!target) return;
    if (!isStillFor(target, this.#present)) {
      return outbox.notify(`not sent - that is for ${target.label}`);
    }
    this.#sending++;
    this.#field.value = "";
    this.#show();
    const refusal = await outbox.line(target, text.replaceAll(BREAK, "\n") + ending);
    this.#sending--;
    if (refusal) {
      outbox.notify(refusal);
      this.#later.unshift({ text, target });
    }
    this.#show();
  }

  #take({ text, target }: Draft): void {
    [this.#field.value, this.#begun] = [text, target];
  }

  #erase(): void {
    this.#field.value = "";
    clearTimeout(this.#erasing);
    this.#erasing = setTimeout(() => this.#stopErasing(), PAUSE_MS);
  }

  #stopErasing(): void {
    clearTimeout(this.#erasing);
    this.#erasing = undefined;
    this.outbox.notify("the secret was erased - its question has closed");
    this.#show();
  }

  #show(): void {
    const field = this.#field, present = this.#present, text = field.value;
    if (text !== "" && this.#begun && !isStillFor(this.#begun, present)) {
      if (this.#begun.isSecret) this.#erase();
      else if (present?.isSecret) {
        this.#later.push({ text, target: this.#begun });
        field.value = "";
      }
    }
    const isFree = field.value === "" && !present?.isSecret && !this.#erasing;
    const later = isFree ? this.#later.pop() : undefined;
    if (later && !later.target.isSecret) this.#take(later);
    if (field.value === "") this.#begun = undefined;
    else if (!this.#begun || isStillFor(this.#begun, present)) this.#begun = present;
    const begun = this.#begun, isHeld = begun !== undefined && begun !== present;
    field.type = this.#erasing || present?.isSecret ? "password" : "text";
    field.placeholder = this.#sending > 0
      ? "Sending…"
      : present?.question
      ? "Answer"
      : "Type a line";
    this.#held.hidden = !isHeld;
    find("span", this.#held).textContent = begun?.id === present?.id
      ? "Held: its question is over"
      : `Held for ${begun?.label}`;
    find("#held .here").hidden = !present;
    find("#compose").hidden = !present && !isHeld;
  }
}
