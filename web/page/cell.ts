/** The size of a cell on the page. */

export const FONT_SIZE = 14;
const FONT =
  'ui-monospace, "SF Mono", Menlo, "Cascadia Mono", Consolas, "DejaVu Sans Mono", monospace';

const ruler = document.createElement("canvas").getContext("2d")!;

/** In CSS pixels. A row is a whole number of them, so that scrolling lands on rows. */
export function cellAt(fontSize: number): { width: number; height: number } {
  ruler.font = `${fontSize}px ${FONT}`;
  return {
    width: ruler.measureText("0".repeat(100)).width / 100,
    height: Math.round(fontSize * 1.22),
  };
}

export const CELL: { width: number; height: number } = cellAt(FONT_SIZE);

document.documentElement.style.setProperty("--mono", FONT);
document.documentElement.style.setProperty("--rail", `${CELL.height}px`);
