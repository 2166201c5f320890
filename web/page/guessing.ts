/** Guessing echoes on the page, which hides the way to the hub as well as the way from there. */

import { lineOf } from "../../wall/widgets/prediction/edits.ts";
import { toBytes } from "../../term/bytes.ts";
import { encodeKey } from "../../term/input/keys.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import { Predictor } from "../../wall/widgets/prediction/predictor.ts";
import type { HubMessage } from "../messages.ts";
import type { ScreenView } from "./screen.ts";

export class Guesser {
  /** All that has been typed since the hub's welcome, in bytes. */
  typed = 0;
  #told: (HubMessage & { kind: "receipt" }) | undefined;
  /** The focused pane, while keys go straight to it. */
  #target: { id: number; screen: ScreenView; predictor: Predictor } | undefined;

  constructor(readonly roundTripMs: () => number) {}

  aim(id: number | undefined, screen: ScreenView | undefined): void {
    if (screen === this.#target?.screen) return;
    this.#target?.screen.showGuess(undefined);
    this.#target = screen && { id: id!, screen, predictor: new Predictor() };
    if (id !== undefined) this.painted(id);
  }

  /** Any input but a key may have an effect that cannot be guessed. */
  sent(input: ViewerInput): void {
    const target = this.#target,
      text = (input.kind === "key" && target && encodeKey(input.key, target.screen.mirror)) ||
        "\x1b";
    this.typed += toBytes(text).length;
    target?.predictor.typed(text, this.typed);
    this.#show();
  }

  hear(message: HubMessage & { kind: "receipt" }): void {
    this.#told = message;
  }

  painted(id: number): void {
    const target = this.#target;
    if (target?.id !== id || target.screen.mirror.cols === 0) return;
    target.predictor.painted(
      lineOf(target.screen.mirror),
      this.#told?.pane === id ? this.#told.receipt : undefined,
    );
    this.#show();
  }

  #show(): void {
    const isWanted = this.roundTripMs() >= (this.#told?.isWantedFromMs ?? Infinity);
    this.#target?.screen.showGuess(isWanted ? this.#target.predictor.guess : undefined);
  }
}
