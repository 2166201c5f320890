/** The one way in for all that a viewer's user does, from a terminal or a page. */

import type { Pane } from "../panes/pane.ts";
import { strokeOf } from "../viewer/line_guard.ts";
import type { LineTarget } from "../widgets/line_target.ts";
import type { Viewer } from "../viewer/viewer.ts";
import { Keyboard } from "./keyboard.ts";
import { Pointer } from "./pointer.ts";
import type { ViewerInput } from "./viewer_input.ts";
import { sendLine } from "./whole_line.ts";

export class Input {
  readonly #keyboard: Keyboard;
  readonly #pointer: Pointer;

  constructor(readonly viewer: Viewer) {
    this.#keyboard = new Keyboard(viewer);
    this.#pointer = new Pointer(viewer);
    viewer.typeText = (text) => {
      this.#keyboard.paste(text, true, true);
      this.flush();
    };
  }

  /** Call {@link flush} after each batch. */
  handle(input: ViewerInput): void {
    const { viewer } = this;
    if (input.kind === "key" || input.kind === "paste") {
      this.#pointer.endFlash();
      viewer.notices.typed();
      viewer.used();
    } else this.flush();
    switch (input.kind) {
      case "key":
        return this.#keyboard.key(input.key);
      case "paste":
        return this.#keyboard.paste(input.text, input.first, input.last);
      case "mouse":
        return this.#pointed(
          input.mouse.action === "press",
          () => this.#pointer.handle(input.mouse),
        );
      case "point": {
        const pane = this.#shownPane(input.pane), isClick = input.mouse.action === "press";
        return pane && this.#pointed(isClick, () => this.#pointer.overProgram(pane, input.mouse));
      }
      case "focus":
        viewer.hasKeyboard = input.focused;
        return viewer.changed();
      case "command":
        this.#keyboard.reset();
        viewer.used();
        viewer.popups.closeAll();
        return this.#keyboard.command(input.invocation);
      case "reply":
        return this.#keyboard.toPopup(strokeOf(input.key), () => viewer.popup?.answer?.(input.key));
      case "pick":
        return this.#pointed(true, () => (viewer.popup?.pick?.(input.index), viewer.changed()));
      case "scrolled":
        return this.#follow(input);
      case "card":
        return this.#pointed(true, () => this.#clickCard(input));
    }
  }

  /** Drops `input`, and with it the rest of its line. */
  discard(input: ViewerInput): void {
    const { line, wall: { clock } } = this.viewer;
    this.#keyboard.reset();
    line.lose(clock.now());
    if ("key" in input) line.admits(strokeOf(input.key), clock.now());
  }

  /** Types `text` and enters it, if `begun` is still where a line goes. Resolves to why it has not. */
  sendLine(begun: Pick<LineTarget, "id" | "question">, text: string): Promise<string | undefined> {
    return sendLine(this.viewer, this.#keyboard, begun, text);
  }

  /** Offers one printable character as a terminal sent it. If it is not taken, it must come as a key. */
  offer(character: Uint8Array): boolean {
    const isTaken = this.viewer.notices.text === "" && this.#keyboard.passStraight(character);
    if (isTaken) this.viewer.used();
    return isTaken;
  }

  /** Sends what has been typed. */
  flush(): void {
    this.#keyboard.flush();
  }

  /** What the pointer does is the person's own doing, and so takes no line from its place. */
  #pointed(isClick: boolean, action: () => void): void {
    const { line, wall: { clock } } = this.viewer;
    if (isClick) line.turnedAway(clock.now());
    line.byOwnDoing(action);
  }

  #shownPane(id: number): Pane | undefined {
    return this.viewer.arrangement.layers.find(({ pane }) => pane.id === id)?.pane;
  }

  #follow({ pane: id, top }: ViewerInput & { kind: "scrolled" }): void {
    const { viewer } = this, pane = this.#shownPane(id), open = viewer.scrollbacks.get(pane!);
    if (top === "live") return open?.close();
    if (top === undefined) return open?.step(() => open.transient && open.close());
    const back = viewer.lookBack(pane);
    if (top !== "unknown") back?.step(() => back.follow(top));
  }

  #clickCard({ pane: id, choice }: ViewerInput & { kind: "card" }): void {
    const { viewer } = this, pane = this.#shownPane(id);
    if (!pane || viewer.options.readOnly) return;
    viewer.focusOn(pane);
    if (choice) pane.choose(choice.generation, choice.index);
    else if (pane.card?.enter) viewer.attempt(() => pane.revive());
  }
}
