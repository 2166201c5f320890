/** The page's own elements, and living under its content security policy. */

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
): HTMLElementTagNameMap[N] {
  const element = document.createElement(name);
  element.textContent = text;
  return element;
}

/** A button that does `action`. */
export function button(text: string, action: () => void): HTMLButtonElement {
  const element = make("button", text);
  element.onclick = action;
  return element;
}

/**
 * xterm.js makes style elements and style attributes, and the policy forbids inline styles. This
 * gives the elements the page's nonce, and sends the attributes through the style API.
 */
export function admitTerminalStyles(): void {
  const { nonce } = find("link[rel=stylesheet]");
  const create = document.createElement.bind(document), set = HTMLElement.prototype.setAttribute;
  document.createElement = (name: string): HTMLElement =>
    name === "style" ? Object.assign(create(name), { nonce }) : create(name);
  HTMLElement.prototype.setAttribute = function (name: string, value: string): void {
    if (name === "style") this.style.cssText = value;
    else set.call(this, name, value);
  };
}
