/** xterm.js as a second opinion: its cells and ours, described in the same words. */

import xterm from "@xterm/headless";
import * as cell from "../../term/screen/cell.ts";
import type { Row } from "../../term/screen/row.ts";

/** What xterm.js's cells have beyond their declared type. */
type OracleCell = xterm.IBufferCell & { getUnderlineStyle(): number };

function describe(text: string, fg: number, bg: number): string {
  return (text || " ") + (fg || bg ? `<${(fg >>> 0).toString(16)} ${bg.toString(16)}>` : "");
}

/** Our rows, as {@link Oracle.rows} describes its own. */
export function describeRows(rows: readonly Row[]): string[][] {
  return rows.map((row) =>
    Array.from({ length: row.cols }, (_, x) => {
      const { fg, bg } = row.penAt(x);
      return row.isTail(x) ? "~" : describe(row.textAt(x), fg, bg & ~cell.PROTECTED);
    })
  );
}

function colourWord(mode: number, value: number): number {
  // Its colour modes are the same two bits as our kinds.
  return mode === 0 ? 0 : mode | value;
}

function describeCell(from: OracleCell): string {
  const fg = colourWord(from.getFgColorMode(), from.getFgColor()) | (from.isBold() && cell.BOLD) |
    (from.isDim() && cell.DIM) | (from.isItalic() && cell.ITALIC) | (from.isBlink() && cell.BLINK) |
    (from.isInverse() && cell.INVERSE) | (from.isInvisible() && cell.HIDDEN);
  const bg = colourWord(from.getBgColorMode(), from.getBgColor()) |
    (from.isStrikethrough() && cell.STRIKE) | (from.isOverline() && cell.OVERLINE) |
    from.getUnderlineStyle() << cell.UNDERLINE_SHIFT;
  return describe(from.getChars(), fg, bg);
}

/** An xterm.js terminal. */
export class Oracle {
  readonly #terminal: xterm.Terminal;

  constructor(readonly size: cell.Size) {
    this.#terminal = new xterm.Terminal({ ...size, allowProposedApi: true, logLevel: "off" });
  }

  /** Parses `text` at once; the public `write` waits for a timer, which would be most of a test's time. */
  write(text: string): void {
    (this.#terminal as unknown as { _core: { writeSync(text: string): void } })._core.writeSync(
      text,
    );
  }

  get cursor(): cell.Point {
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    return { x: cursorX, y: cursorY };
  }

  rows(): string[][] {
    const buffer = this.#terminal.buffer.active;
    return Array.from({ length: this.size.rows }, (_, y) => {
      const line = buffer.getLine(buffer.baseY + y)!;
      return Array.from({ length: this.size.cols }, (_, x) => {
        const isTail = x > 0 && line.getCell(x - 1)!.getWidth() === 2;
        return isTail ? "~" : describeCell(line.getCell(x) as OracleCell);
      });
    });
  }

  [Symbol.dispose](): void {
    this.#terminal.dispose();
  }
}
