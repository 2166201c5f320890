/** A live look at a session that neither holds it nor resizes it. */

import type { Row } from "../../term/screen/row.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";

/** Follows one session at a time. */
export class Preview {
  #attachment: Attachment | undefined;
  #name = "";

  constructor(readonly onChange: () => void) {}

  /** The `count` rows of session `name` that end no earlier than its cursor. */
  rows(connection: Connection, name: string, count: number): Row[] {
    if (this.#attachment?.connection !== connection || this.#name !== name) {
      this.close();
      this.#name = name;
      this.#attachment = new Attachment(connection, { name, output: "screen" }, {
        screen: this.onChange,
      });
    }
    const { lines, y } = this.#attachment.mirror;
    return lines.slice(Math.max(0, y + 1 - count));
  }

  close(): void {
    this.#attachment?.detach();
    this.#attachment = undefined;
  }
}
