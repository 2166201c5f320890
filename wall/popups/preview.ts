/** A live look at a session that neither holds it nor resizes it. */

import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";

/** Follows one session at a time. */
export class Preview {
  attachment: Attachment | undefined;
  #name = "";

  constructor(readonly onChange: () => void) {}

  /** Follows the session `name`; with no connection, none. */
  follow(connection: Connection | undefined, name: string): void {
    if (this.attachment?.connection === connection && this.#name === name) return;
    this.close();
    this.#name = name;
    this.attachment = connection &&
      new Attachment(connection, { name, output: "screen" }, { screen: this.onChange });
  }

  close(): void {
    this.attachment?.detach();
    this.attachment = undefined;
  }
}
