/** A live look at a session that neither holds it nor resizes it. */

import { newId } from "../../system/ids.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Link } from "../../wire/link.ts";
import type { Source } from "../panes/pane.ts";

/** Follows one session at a time. */
export class Preview {
  /** No pane has it. */
  readonly id = 0;
  attachment: Attachment | undefined;
  /** Tells the session that it shows from every other. */
  runKey = "";
  #key = "";

  constructor(readonly onChange: () => void) {}

  /** Follows the session `uid`, running or saved, if `link` has it. */
  follow(link: Link | undefined, uid: string | undefined): void {
    const saved = link?.saved.find((one) => one.uid === uid);
    const found = saved ?? link?.sessionWith(uid ?? ""), connection = link?.connection;
    this.show(found && connection && { connection, session: { name: found.name, uid } }, !!saved);
  }

  show(source: Source | undefined, saved = false): void {
    const key = `${source?.session.uid} ${saved}`;
    if (this.attachment?.connection === source?.connection && this.#key === key) return;
    this.close();
    this.#key = key;
    this.runKey = newId();
    const events = { screen: this.onChange };
    this.attachment = source &&
      new Attachment(source.connection, { ...source.session, saved, output: "screen" }, events);
  }

  close(): void {
    this.attachment?.detach();
    this.attachment = undefined;
  }
}
