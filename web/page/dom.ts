/** Finding and making the page's elements. */

import type { Rect } from "../../state/layout/geometry.ts";
import { CELL } from "./cell.ts";

/** The element that the page's markup has under `selector`. */
export function find<E extends HTMLElement = HTMLElement>(
  selector: string,
  within: ParentNode = document,
): E {
  return within.querySelector<E>(selector)!;
}

/** An element that holds `text`, which is never read as markup. */
export function make<N extends keyof HTMLElementTagNameMap>(
  name: N,
  text = "",
  className = "",
): HTMLElementTagNameMap[N] {
  const element = document.createElement(name);
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

/** A button that does `action`. */
export function button(text: string, action: () => void): HTMLButtonElement {
  const element = make("button", text);
  element.onclick = action;
  return element;
}

const FILLED_FROM = new WeakMap<Element, string>();

/** Fills `element` afresh only if `model` has changed, so that what is under a finger stays there. True if it has. */
export function fill<M>(element: Element, model: M, children: (model: M) => Node[]): boolean {
  const sign = JSON.stringify(model ?? null);
  if (FILLED_FROM.get(element) === sign) return false;
  FILLED_FROM.set(element, sign);
  element.replaceChildren(...children(model));
  return true;
}

/** Puts `element` at `rect`, which is in cells. */
export function place(element: HTMLElement, { x, y, cols, rows }: Rect): void {
  Object.assign(element.style, {
    left: `${x * CELL.width}px`,
    top: `${y * CELL.height}px`,
    width: `${cols * CELL.width}px`,
    height: `${rows * CELL.height}px`,
  });
}

/** A short word in a frame. A flag's colour goes by its word. */
export function chip(text: string, kind: string): HTMLElement {
  const element = make("span", text, `chip ${kind}`);
  element.dataset.word = text;
  return element;
}
