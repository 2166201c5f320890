/** What a shell says of itself: OSC 133 and OSC 7. */

import {
  COLUMN_SHIFT,
  ENDED,
  INPUT,
  inputOf,
  OUTPUT,
  PROMPT,
  STATUS_SHIFT,
} from "../screen/prompt.ts";
import type { TerminalState } from "../screen/terminal_state.ts";

/** The last field of each mark that mux's own hooks print. */
export const OWN_MARK = ";mux";

/** A command that is longer than this is not told. */
export const MAX_TOLD_LENGTH = 4096;

/** Carries out `OSC 133 ; body`. A prompt may be marked twice, by its own hooks and by mux's. */
export function runShellMark(terminal: TerminalState, body: string): void {
  const { screen, host } = terminal, isOwn = body.endsWith(OWN_MARK);
  // Sixel leaves the cursor on an image's last row, which the prompt would write over.
  if (body[0] === "A" && screen.lines[screen.y].pictureAt(screen.column) !== 0) {
    screen.index();
    screen.toLeftMargin();
  }
  const row = screen.lines[screen.y];
  // Inside a full-screen program they are another multiplexer's, and say nothing of these rows.
  const note = (bits: number): void => void (screen.page === 0 && (row.note |= bits));
  if (body[0] === "A" && !/;k=[sc]/.test(body)) {
    screen.redrawsLast = body.includes(";redraw=last") ||
      (screen.redrawsLast && screen.phase === "prompt");
    screen.phase = "prompt";
    row.note &= ~(screen.x === 0 ? OUTPUT | INPUT : 0);
    note(PROMPT);
    host.event({ kind: "prompt", isOwn });
  } else if (body[0] === "B" && screen.phase === "prompt") {
    terminal.inputColumn = screen.column;
    note(INPUT);
  } else if (body[0] === "C") {
    const told = isOwn ? /^C;cmd=(.*);mux$/s.exec(body)?.[1] : undefined;
    const line = told ?? inputOf(screen.lines, terminal.inputColumn, screen.y);
    screen.phase = "running";
    note(OUTPUT);
    host.event({ kind: "commandStart", isOwn, line });
  } else if (body[0] === "U" && isOwn) host.event({ kind: "unmarked" });
  else if (body[0] === "D") {
    const status = parseInt(body.slice(2)) & 255;
    if (screen.phase === "running") {
      // After output with no line end, the row is still the command's.
      if (screen.page === 0) row.note &= 255;
      note(ENDED | status << STATUS_SHIFT | screen.x << COLUMN_SHIFT);
      screen.phase = "unknown";
    }
    host.event({ kind: "commandEnd", isOwn, status });
  }
}

/** Only the session's own shell is believed: any other may be on another machine. */
export function runFolderMark(terminal: TerminalState, body: string): void {
  const path = /^file:\/\/(\/.*);mux$/s.exec(body)?.[1];
  if (path) terminal.host.event({ kind: "folder", path });
}
