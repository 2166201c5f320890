/** The conversation that is recorded for each release. Its steps never change. */

import { deepStrictEqual as same } from "node:assert";
import { toBytes } from "../../term/bytes.ts";
import { ansiText, plainText } from "../../term/painting/dump.ts";
import { Attachment } from "../../wire/attachment.ts";
import type { Connection } from "../../wire/connection.ts";
import { until } from "../support/laptop.ts";

export interface RecordedFrame {
  from: "client" | "daemon";
  type: number;
  channel: number;
  /** In base64. */
  body: string;
}

/** It fills the history, and stops within a sequence. */
const PROGRAM = String.raw`stty -echo; read name; seq 5
printf '\033]2;a title\007\033[?2004h\033[1;31mhello %s\033[m 漢 e\314\201\n' "$name"
printf '\033]8;;https://example.com\007link\033]8;;\007\033[38;5'; exec cat`;

/** The history and the screen that it leaves. */
export const ROWS = [
  ..."12345",
  "\x1b[1;31mhello you\x1b[0m 漢 e\u0301",
  "\x1b]8;;https://example.com\x1b\\link\x1b]8;;\x1b\\",
];

/** Creates, types in, reads, renames and ends a session. `meanwhile` runs before the end. */
export async function converse(connection: Connection, meanwhile = async () => {}): Promise<void> {
  const create = { size: { cols: 20, rows: 3 }, command: ["sh", "-c", PROGRAM], cwd: "/" };
  const exited = Promise.withResolvers<number>();
  const pane = new Attachment(connection, { name: "old", create, output: "screen", holder: true }, {
    note: (note) => note.kind === "exited" && exited.resolve(note.status),
  });
  await pane.ready;
  pane.type(toBytes("you\r"));
  await until(() => pane.mirror.lines.map(plainText).at(-1) === "link", "the recorded screen");
  same(pane.mirror.lines.map(ansiText), ROWS.slice(-3));
  same((await pane.rows(0, 100, "all")).rows.map(ansiText).slice(-ROWS.length), ROWS);
  await connection.request("rename", { name: "old", to: "new" });
  const [{ name, title, clients }] = (await connection.list()).sessions;
  same({ name, title, clients }, { name: "new", title: "a title", clients: 1 });
  await meanwhile();
  same(await connection.request("end", { name: "new" }), { accepted: false, others: 1 });
  await connection.request("end", { name: "new", confirmed: true });
  same(await exited.promise, 129);
}
