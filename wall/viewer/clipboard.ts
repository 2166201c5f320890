/** What a viewer's user copies, and what programs copy for them. */

import { toBytes, toText } from "../../term/bytes.ts";
import { isClipboard } from "../../term/screen/terminal_state.ts";
import { MAX_FRAME_BYTES } from "../../wire/frames.ts";
import { BUFFER_NOTE } from "../../wire/protocol.ts";
import type { Wall } from "../model/wall.ts";
import type { Alert, ClipboardAlert, Pane } from "../panes/pane.ts";
import { Copies } from "../widgets/scrollback/copies.ts";
import type { Notices } from "./notices.ts";

const NOTICE_MS = 1200;

/** What it needs of a viewer. */
interface ClipboardOwner {
  readonly wall: Wall;
  readonly frontEnd: { alerted(alert: Alert): void };
  readonly notices: Notices;
  readonly focused: Pane | undefined;
  readonly canAnswer: boolean;
}

export class Clipboard {
  readonly copies: Copies = new Copies();

  constructor(readonly viewer: ClipboardOwner) {}

  copy(text: string): void {
    if (text === "") return;
    this.copies.add(text);
    this.#offerAsBuffer(text);
    this.viewer.frontEnd.alerted({ kind: "clipboard", base64: toBytes(text).toBase64() });
  }

  /** Only the pane that has the focus can set the clipboard. Another's text is only listed. */
  copiedBy(pane: Pane, copy: ClipboardAlert): void {
    const { focused, frontEnd, notices } = this.viewer;
    if (pane !== focused && pane.sessionKey === focused?.sessionKey) return;
    const text = toText(Uint8Array.fromBase64(copy.base64));
    if (pane === focused) frontEnd.alerted(copy);
    if (!isClipboard(copy.selection)) return;
    if (pane !== focused) return this.copies.offer(text);
    if (text !== "") this.copies.add(text);
    notices.show(
      text === "" ? "the clipboard was emptied" : `copied ${text.length} character(s)`,
      NOTICE_MS,
    );
  }

  /** So that an editor which pastes through tmux gets it. Only this machine's daemon is told. */
  #offerAsBuffer(text: string): void {
    const { wall: { config, hosts, names }, canAnswer } = this.viewer;
    if (!config.tmux_tools || !canAnswer || text.length > MAX_FRAME_BYTES / 8) return;
    hosts.get(names.local)?.connection?.request("notebook", { changes: [[BUFFER_NOTE, text]] })
      .catch(() => {});
  }
}
