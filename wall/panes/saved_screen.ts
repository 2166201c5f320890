/** What a `gone` pane shows of its saved session. */

import { codeOf, messageOf } from "../../system/errors.ts";
import type { Size } from "../../term/screen/cell.ts";
import type { Mirror } from "../../term/sync/screen_sync.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import type { PastSession, SavedInfo } from "../../wire/protocol.ts";
import type { Card } from "./pane.ts";

/** The rows that the card takes from a pane that has room for both. */
const CARD_ROWS = 4;

const KEEPING_OUTPUT = 'output is not saved; keep_output in the palette sets restore = "history"';

function ago(ms: number): string {
  const minutes = Math.max(0, Math.floor(ms / 60_000));
  if (minutes < 120) return minutes === 0 ? "just now" : `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / 1440)} days ago`;
}

/** The card of the session `name`. `run` is the layout's line for it. With `advises`, it says how to keep output. */
export function goneCard(
  name: string,
  saved: SavedInfo | undefined,
  run: string | undefined,
  advises: boolean,
): Card {
  const runs = saved?.launch ?? run;
  if (!saved) {
    return {
      heading: `${name} is gone`,
      detail: run === undefined ? "" : `It runs: ${run}`,
      enter: "starts it again",
    };
  }
  const { status, launch, folder, command, trouble, savedAt } = saved;
  const heading = launch && status
    ? `${name} failed with status ${status}`
    : launch && status === 0
    ? `${name} has finished`
    : `${name} is gone${savedAt ? ` - saved ${ago(Date.now() - savedAt)}` : ""}`;
  const place = [
    folder && `in ${folder}`,
    runs ? `it runs: ${runs}` : command && `it ran: ${command}`,
  ];
  return {
    heading,
    detail: [
      place.filter(Boolean).join(", "),
      trouble,
      advises && !saved.hasOutput && KEEPING_OUTPUT,
    ].filter(Boolean).join("\n"),
    enter: runs ? "runs it again" : "restores it",
    isFooter: true,
    offersRestore: true,
  };
}

/** Fetches a saved screen into a pane's mirror, again whenever the pane's size changes. */
export class SavedScreen {
  saved: SavedInfo | undefined;
  #asked: { connection: Connection; key: string; attachment: Attachment } | undefined;

  constructor(readonly mirror: Mirror, readonly changed: () => void) {}

  fetch(connection: Connection, session: PastSession, { cols, rows }: Size): void {
    const size = { cols, rows: rows > 2 * CARD_ROWS ? rows - CARD_ROWS : rows };
    const key = `${connection.hello.instance} ${session.uid} ${cols} ${rows}`;
    if (this.#asked?.connection === connection && this.#asked.key === key) return;
    this.#asked?.attachment.detach();
    const attachment = new Attachment(
      connection,
      { ...session, saved: true, output: "screen", size },
      {},
      this.mirror,
    );
    const asked = this.#asked = { connection, key, attachment };
    attachment.ready.then(
      ({ saved }) => saved,
      (error) =>
        codeOf(error) === "newer"
          ? { ...session, savedAt: 0, trouble: messageOf(error) }
          : undefined,
    ).then((saved) => {
      attachment.detach();
      if (asked !== this.#asked) return;
      this.saved = saved;
      this.changed();
    });
  }

  forget(): void {
    this.#asked?.attachment.detach();
    this.saved = this.#asked = undefined;
  }
}
