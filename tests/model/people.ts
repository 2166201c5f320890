/** The people of the model test: at a terminal, or at a page that talks to a real hub's logic. */

import type { Size } from "../../term/screen/cell.ts";
import type { ViewerInput } from "../../wall/input/viewer_input.ts";
import type { Wall } from "../../wall/model/wall.ts";
import type { Viewer } from "../../wall/viewer/viewer.ts";
import type { Grant } from "../../web/grants.ts";
import { Hub } from "../../web/hub.ts";
import { type Bookmark, PageMessage } from "../../web/messages.ts";
import { PageOutbox } from "../../web/page/outbox.ts";
import { PageConnection } from "../../web/page_connection.ts";
import { Seat, type Stage } from "../support/stage.ts";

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

/** It stands in for the page's socket and drawing, and has its real outbox. */
export class AtPage implements Person {
  readonly told: string[] = [];
  readonly #hub: Hub;
  readonly #grant: Grant;
  #socket!: { onmessage(event: { data: string }): void; onclose(event: { code: number }): void };
  #bookmark: Bookmark | undefined;
  #cuts = 0;
  #overheard: Viewer | undefined;
  readonly #outbox = new PageOutbox(
    (message) => this.#say(message),
    (text) => this.told.push(text),
  );

  constructor(readonly wall: Wall) {
    this.#hub = new Hub(wall, false);
    this.#grant = this.#hub.grants.add("token");
    this.#connect();
  }

  get viewer(): Viewer {
    return [...this.wall.observers][0] as Viewer;
  }

  input(...inputs: ViewerInput[]): void {
    this.#outbox.input(inputs);
  }

  /** Every other time, the hub has given its viewer up by then. */
  reconnect(): void {
    this.#socket.onclose({ code: ++this.#cuts % 2 ? 1006 : 1001 });
    this.#connect();
  }

  #say(message: PageMessage): void {
    this.#socket.onmessage({ data: JSON.stringify(message) });
  }

  #connect(): void {
    let opened;
    const socket = {
      readyState: WebSocket.OPEN,
      bufferedAmount: 0,
      close() {},
      send: (data: unknown) => {
        const message = typeof data === "string" && JSON.parse(data);
        if (this.#socket !== socket) return;
        if (message.kind === "opened") opened = message;
        if (message.kind === "received") this.#outbox.acknowledge(message.receipt);
        if (message.kind !== "scene") return;
        this.#outbox.surprises = message.surprises;
        this.#bookmark = message.bookmark;
        queueMicrotask(() => this.#say({ kind: "taken" }));
      },
    } as never;
    new PageConnection(this.#socket = socket, this.#hub, this.#grant);
    const { page } = this.#outbox, size = { cols: 200, rows: 60 };
    this.#say({ kind: "open", size, isNarrow: false, page, bookmark: this.#bookmark });
    if (this.#overheard !== this.viewer) overhear(this.#overheard = this.viewer, this.told);
    this.#outbox.opened(opened!.receipt);
  }
}
