/** A page's input, numbered and kept until the hub has acknowledged it, so that it arrives once or is reported. */

import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import type { LineTarget } from "../../wall/widgets/line_target.ts";
import { RECONNECT_MS } from "../frames.ts";
import { type InputReceipt, PageMessage } from "../messages.ts";

/** Room for any paste that is meant for a prompt. */
const MAX_HELD_LENGTH = 1024 * 1024;

type Numbered = PageMessage & { kind: "input" | "line"; number: number };

interface Entry {
  message: Numbered;
  /** By the calendar, which runs during sleep. */
  at: number;
  hasLeft: boolean;
  /** For a whole line: hears why it did not arrive, or that it did. */
  settled?(refusal: string | undefined): void;
}

function isTyping({ kind }: ViewerInput): boolean {
  return kind === "key" || kind === "paste" || kind === "reply";
}

/** It does no I/O of its own. */
export class PageOutbox {
  /** Tells the hub that a new socket is this page's. */
  readonly page: string = crypto.randomUUID();
  /** As the last scene gave it. */
  surprises: number | undefined;
  isOnline = false;
  #entries: Entry[] = [];
  #count = 0;
  #heldLength = 0;
  /** Something has been dropped since the connection went, and what follows may depend on it. */
  #hasGap = false;
  /** Set in the middle of a line of keys. */
  #isInLine = false;

  constructor(
    readonly send: (message: PageMessage) => void,
    readonly notify: (text: string) => void,
    readonly calendar: () => number = Date.now,
  ) {}

  input(inputs: ViewerInput[], typed?: number): void {
    const types = inputs.some(isTyping);
    for (const input of inputs) {
      if (input.kind === "key") this.#isInLine = input.key.name !== "Enter";
    }
    if (!types && !inputs.some(({ kind }) => /^(command|pick|card)$/.test(kind))) {
      return void (this.isOnline && this.send({ kind: "input", inputs, typed }));
    }
    if (!this.isOnline) {
      this.#heldLength += JSON.stringify(inputs).length;
      // Nothing on the page answers a click, so the keys after one would be aimed blind.
      // A key for a question may find another there by then.
      this.#hasGap ||= !types || inputs.some(({ kind }) => kind === "reply") ||
        this.#heldLength > MAX_HELD_LENGTH;
      if (this.#hasGap) {
        return this.notify(`${types ? "keys dropped" : "nothing done"} - the page is offline`);
      }
      this.notify("keys are held until the page is back");
    }
    this.#add({ kind: "input", inputs, number: ++this.#count, surprises: this.surprises }, typed);
  }

  /** Resolves to why the line did not arrive, if it did not. */
  line(target: LineTarget, text: string): Promise<string | undefined> {
    const { id, question } = target,
      { promise, resolve } = Promise.withResolvers<string | undefined>();
    this.#isInLine = false;
    this.#add(
      { kind: "line", number: ++this.#count, target: { id, question }, text },
      undefined,
      resolve,
    );
    return promise;
  }

  acknowledge({ number, refused }: InputReceipt): void {
    const done = this.#entries.findLastIndex(({ message }) => message.number <= number) + 1;
    for (const { message, settled } of this.#entries.splice(0, done)) {
      settled?.(message.number === refused?.number ? `not sent - ${refused.reason}` : undefined);
    }
  }

  /** The hub has answered `open`. With no `receipt`, its viewer is new, and knows nothing of what was sent. */
  opened(receipt: InputReceipt | undefined): void {
    if (receipt) this.acknowledge(receipt);
    const entries = this.#entries, [first] = entries, hadGap = this.#hasGap;
    const goesOn = receipt && (!first || this.calendar() - first.at <= RECONNECT_MS);
    [this.isOnline, this.#hasGap, this.#heldLength] = [true, false, 0];
    if (!receipt) this.surprises = undefined;
    if (goesOn) {
      for (const entry of entries) (entry.hasLeft = true, this.send(entry.message));
    } else {
      this.#entries = [];
      const isKnown = receipt || !entries.some(({ hasLeft }) => hasLeft);
      const fate = isKnown ? "did not arrive" : "may not have arrived";
      if (entries.some(({ settled }) => !settled)) {
        this.notify(`keys typed as the page went offline ${fate}`);
      }
      for (const { settled } of entries) settled?.(`that line ${fate}`);
    }
    const isWhole = !hadGap && (goesOn || !first);
    if (this.#isInLine && (!receipt || !isWhole)) this.send({ kind: "begun", isWhole });
  }

  /** `typed` counts within one socket, and so is not sent again. */
  #add(message: Numbered, typed: number | undefined, settled?: Entry["settled"]): void {
    this.#entries.push({ message, at: this.calendar(), hasLeft: this.isOnline, settled });
    if (this.isOnline) this.send(message.kind === "input" ? { ...message, typed } : message);
  }
}
