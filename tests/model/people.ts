/** The people of the model test: at a terminal, or at a page that talks to a real hub's logic. */

import type { Size } from "../../term/screen/cell.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import type { Wall } from "../../wall/model/wall.ts";
import type { Viewer } from "../../wall/viewer/viewer.ts";
import { type Bookmark, PageMessage } from "../../web/messages.ts";
import { PageConnection } from "../../web/page_connection.ts";
import { Seat, type Stage } from "../support/stage.ts";
import { Hub } from "../../web/hub.ts";

/** Someone who can type and give commands, and whose notices are counted. */
export interface Person {
  readonly viewer: Viewer;
  readonly told: string[];
  input(...inputs: ViewerInput[]): void;
}

function overhear({ notices }: Viewer, told: string[]): void {
  const show = notices.show.bind(notices);
  notices.show = (text, ms) => (told.push(text), show(text, ms));
}

export function atTerminal(stage: Stage, wall: Wall, size: Size): Person {
  const seat = new Seat({ wall, settle: () => stage.settle() }, { size }), told: string[] = [];
  overhear(seat.viewer, told);
  return {
    viewer: seat.viewer,
    told,
    input(...inputs) {
      for (const input of inputs) seat.input.handle(input);
      seat.input.flush();
    },
  };
}

/** It stands in for the page's script and socket, and says what they would. */
export class AtPage implements Person {
  readonly told: string[] = [];
  readonly #hub: Hub;
  #socket!: { onmessage(event: { data: string }): void; onclose(): void };
  #bookmark: Bookmark | undefined;
  #isInLine = false;

  constructor(readonly wall: Wall) {
    this.#hub = new Hub(wall, false);
    this.#connect();
  }

  get viewer(): Viewer {
    return [...this.wall.observers][0] as Viewer;
  }

  input(...inputs: ViewerInput[]): void {
    for (const input of inputs) this.#isInLine = input.kind === "key" && input.key.name !== "Enter";
    this.#say({ kind: "input", inputs });
  }

  reconnect(): void {
    this.#socket.onclose();
    this.#connect();
  }

  #say(message: PageMessage): void {
    this.#socket.onmessage({ data: JSON.stringify(message) });
  }

  #connect(): void {
    const socket = {
      readyState: WebSocket.OPEN,
      bufferedAmount: 0,
      close() {},
      send: (data: unknown) => {
        const message = typeof data === "string" && JSON.parse(data);
        if (message.kind !== "scene" || this.#socket !== socket) return;
        this.#bookmark = message.bookmark;
        queueMicrotask(() => this.#say({ kind: "taken" }));
      },
    } as never;
    new PageConnection(this.#socket = socket, this.#hub, this.#hub.grants.add("token"));
    const line = this.#isInLine ? "whole" : undefined, size = { cols: 200, rows: 60 };
    this.#say({ kind: "open", size, isNarrow: false, bookmark: this.#bookmark, line });
    overhear(this.viewer, this.told);
  }
}
