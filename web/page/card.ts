/** What lies over a pane that is not live: the reason, and the choices that it offers. */

import type { Card } from "../../wall/panes/pane.ts";
import type { PageMessage } from "../messages.ts";
import { button, find } from "./dom.ts";

const STEPS: Record<string, number | undefined> = { Up: -1, k: -1, Down: 1, j: 1, Tab: 1 };

/** The pane's terminal keeps the keyboard, so that chords work here too. */
export class CardView {
  #spelled = "";
  #choices: HTMLButtonElement[] = [];
  #current = 0;

  constructor(readonly element: HTMLElement, readonly send: (message: PageMessage) => void) {}

  show(id: number, card: Card | undefined): void {
    if (this.#spelled === (this.#spelled = JSON.stringify(card ?? null))) return;
    const { element, send } = this, { generation = 0, rows = [] } = card?.chooser ?? {};
    element.hidden = !card;
    find("h2", element).textContent = card?.heading ?? "";
    find("p", element).textContent = card?.detail ?? "";
    const choices = this.#choices = rows.map(({ label, notes }, index) =>
      button([label, ...notes].join(" · "), () => send({ kind: "choose", id, generation, index }))
    );
    if (card?.enter) {
      choices.push(button(`Enter ${card.enter}`, () => send({ kind: "revive", id })));
    }
    find(".choices", element).replaceChildren(...choices);
    this.#pointAt(0);
  }

  /** Whether the key spelled `key` was the card's. */
  press(key: string): boolean {
    const { length } = this.#choices, step = length > 1 ? STEPS[key] : undefined;
    if (step) this.#pointAt((this.#current + step + length) % length);
    else if (key === "Enter" && length > 0) this.#choices[this.#current].click();
    else return false;
    return true;
  }

  #pointAt(index: number): void {
    this.#current = index;
    this.#choices.forEach((choice, i) => choice.ariaCurrent = `${i === index}`);
    if (this.#choices.length > 1) this.#choices[index].scrollIntoView({ block: "nearest" });
  }
}
