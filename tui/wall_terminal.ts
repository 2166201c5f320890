/** The terminal as a viewer's front end: it draws the scene, and passes input on. */

import type { InputEvent } from "../term/input/input_parser.ts";
import { LEFT_BUTTON, type Mouse } from "../term/input/mouse.ts";
import { isSameSize } from "../term/screen/cell.ts";
import { Input } from "../wall/input/input.ts";
import { commandInput } from "../wall/input/viewer_input.ts";
import type { PreparedWall } from "../wall/app/startup.ts";
import type { Alert, Pane } from "../wall/panes/pane.ts";
import type { FrontEnd, Viewer } from "../wall/viewer/viewer.ts";
import { CELL_QUERY, COLOUR_QUERIES, isLastAnswer, isSchemeChange, learn } from "./abilities.ts";
import { Display } from "./display.ts";
import { formatNotification } from "./notifications.ts";
import { terminalSize, Tty, type TtyEvents } from "./tty.ts";

export class WallTerminal implements FrontEnd, TtyEvents {
  readonly viewer: Viewer;
  readonly #tty = new Tty();
  readonly #display = new Display(this.#tty, () => this.viewer);
  readonly #input: Input;
  readonly #exit = Promise.withResolvers<number>();
  /** The tab that is being dragged along the bar. */
  #dragged: string | undefined;
  #isLeaving = false;

  constructor(open: PreparedWall["open"]) {
    this.#tty.open(this);
    this.viewer = open(this, terminalSize());
    this.#input = new Input(this.viewer);
  }

  /** The exit status, once the user or a signal has asked to leave. */
  get left(): Promise<number> {
    return this.#exit.promise;
  }

  /** Puts the terminal back as it was. */
  close(): Promise<void> {
    this.#tty.offer(this.#display.clearPictures());
    return this.#tty.close();
  }

  redraw(): void {
    this.#display.redrawIfChanged();
  }

  painted(pane: Pane): void {
    this.#display.redrawPane(pane);
  }

  alerted(alert: Alert): void {
    if (alert.kind === "attention") {
      const chosen = this.viewer.wall.config.notifications;
      return this.#tty.offer(
        formatNotification(
          chosen === "auto" ? this.#display.abilities.notifications : chosen,
          alert,
        ),
      );
    }
    this.#tty.offer(
      alert.kind === "bell" ? "\x07" : `\x1b]52;${alert.selection ?? "c"};${alert.base64}\x07`,
    );
  }

  leave(status = 0): void {
    this.#isLeaving = true;
    this.#display.stop();
    this.#exit.resolve(status);
  }

  input(event: InputEvent): void {
    if (this.#isLeaving) return;
    if (event.kind === "answer") this.#learn(event.text);
    else if (event.kind !== "mouse" || !this.#click(event.mouse)) this.#input.handle(event);
  }

  typed(character: Uint8Array): boolean {
    return !this.#isLeaving && this.#input.offer(character);
  }

  inputDone(): void {
    this.#input.flush();
  }

  drained(): void {
    this.#display.catchUp();
  }

  resized(): void {
    if (this.#isLeaving) return;
    this.#display.reset();
    this.#reshape();
    // A change of font comes as a resize.
    if (this.#display.abilities.cell) this.#tty.offer(CELL_QUERY);
  }

  #reshape(): void {
    const size = terminalSize();
    this.viewer.reshape({ size: { ...size, cell: this.#display.abilities.cell ?? size.cell } });
  }

  /** Whether `mouse` was for something that only the display knows the place of. */
  #click(mouse: Mouse): boolean {
    const target = this.#display.targetAt(mouse), dragged = this.#dragged;
    if (dragged !== undefined && mouse.action !== "press") {
      if (mouse.action !== "release") return true;
      this.#dragged = undefined;
      if (target?.tab && target.tab.id !== dragged) {
        this.#input.handle(
          commandInput("move_tab", { tab: `@${dragged}`, number: target.tab.number }),
        );
      }
      return true;
    }
    if (!target || mouse.action !== "press" || mouse.button !== LEFT_BUTTON) return false;
    this.#dragged = target.tab?.id;
    if (target.input) this.#input.handle(target.input);
    return true;
  }

  #learn(answer: string): void {
    const display = this.#display, before = display.abilities;
    const { colours, support } = display.abilities = learn(before, answer);
    if (isSchemeChange(answer)) this.#tty.offer(COLOUR_QUERIES);
    const isComplete = answer.startsWith("]11;") || isLastAnswer(answer);
    if (isComplete && colours !== this.viewer.wall.colours && Object.keys(colours).length > 0) {
      this.viewer.wall.setColours(colours);
    }
    if (support.depth !== before.support.depth) display.reset();
    const { size } = this.viewer.options, { cell } = display.abilities;
    if (cell && !(size.cell && isSameSize(size, { ...size, cell }))) {
      if (size.cell) display.reset();
      this.#reshape();
    }
  }
}
