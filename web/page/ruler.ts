/** Measuring text on a canvas, which needs no layout of the page. */

export const FONT =
  'ui-monospace, "SF Mono", Menlo, "Cascadia Mono", Consolas, "DejaVu Sans Mono", monospace';

const ruler = new OffscreenCanvas(1, 1).getContext("2d")!;
ruler.fontKerning = "none";
let current = "";

function measure(text: string, style: string): TextMetrics {
  if (style !== current) ruler.font = `${current = style} ${FONT}`;
  return ruler.measureText(text);
}

/** A cell in CSS pixels, rounded as xterm.js does. */
export function cellAt(fontSize: number): { width: number; height: number } {
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = measure("W", `${fontSize}px`);
  const height = fontBoundingBoxAscent + fontBoundingBoxDescent;
  return { width, height: Math.ceil(height * devicePixelRatio) / devicePixelRatio };
}

/**
 * xterm.js lays the page out again for each new character of each terminal, to read its width from
 * a hidden span. That was much of the time to load a wall. This answers for those spans.
 */
export function measureWithoutLayout(): void {
  Object.defineProperty(HTMLSpanElement.prototype, "offsetWidth", {
    get(this: HTMLElement): number {
      const { style, parentElement: outer, textContent } = this;
      if (!outer?.matches(".xterm-width-cache-measure-container")) {
        return Reflect.get(HTMLElement.prototype, "offsetWidth", this);
      }
      const font = `${style.fontStyle} ${style.fontWeight} ${outer.style.fontSize}`;
      return measure(textContent!, font).width;
    },
  });
}
