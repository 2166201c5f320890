/** A live look at a session that neither holds it nor resizes it. */

import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import type { Link } from "../../wire/link.ts";

/** Follows one session at a time. */
export class Preview {
  attachment: Attachment | undefined;
  #key = "";

  constructor(readonly onChange: () => void) {}

  /** Follows the session `name`, running or saved, if `link` has one. */
  follow(link: Link | undefined, name: string): void {
    const saved = link?.savedNames.includes(name) ?? false;
    const connection = saved || link?.sessionNamed(name) ? link!.connection : undefined;
    this.show(connection && { connection, name }, saved);
  }

  show(source: { connection: Connection; name: string } | undefined, saved = false): void {
    const { connection, name = "" } = source ?? {}, key = `${name} ${saved}`;
    if (this.attachment?.connection === connection && this.#key === key) return;
    this.close();
    this.#key = key;
    this.attachment = connection &&
      new Attachment(connection, { name, saved, output: "screen" }, { screen: this.onChange });
  }

  close(): void {
    this.attachment?.detach();
    this.attachment = undefined;
  }
}
