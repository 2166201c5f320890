/** A letter or two on each URL, path and hash in view. */

import type { Row } from "../../../term/screen/row.ts";
import { findHintable } from "./patterns.ts";
import { columnAt, type Highlight, type Span } from "./selection.ts";

/** The home row first. */
const LETTERS = [..."asdfjklghwertuiopzxcvbnmy"];

interface Target {
  text: string;
  /** Where it shows: more than one if it wraps. */
  places: { y: number; span: Span }[];
}

/** `count` labels, of which none starts another, and as many as can be are one letter. */
function labelsFor(count: number): string[] {
  const labels = [...LETTERS];
  while (labels.length < count) {
    const shortest = labels.findLastIndex(({ length }) => length === labels[0].length);
    const [stem] = labels.splice(shortest, 1);
    labels.push(...LETTERS.map((letter) => stem + letter));
  }
  return labels.slice(0, count);
}

function targetsIn(rows: readonly Row[], top: number): Target[] {
  const targets: Target[] = [];
  for (let first = 0, last = 0; first < rows.length; first = ++last) {
    while (rows[last].wrapped && last < rows.length - 1) last++;
    const texts = rows.slice(first, last + 1).map((row) => row.text());
    for (const { index, text } of findHintable(texts.join(""))) {
      let from = index;
      const places = texts.flatMap(({ length }, i) => {
        const [start, end] = [Math.max(0, from), Math.min(length, from + text.length)];
        const row = rows[first + i];
        from -= length;
        if (start >= end) return [];
        return {
          y: top + first + i,
          span: [columnAt(row, start), columnAt(row, end - 1) + 1] as Span,
        };
      });
      targets.push({ text, places });
    }
  }
  return targets;
}

/** The links of OSC 8, whose text need not be their address. */
function linksIn(row: Row, y: number): Target[] {
  const targets: Target[] = [];
  for (let x = 0, end = 1; x < row.used; x = end++) {
    const { link } = row.extraAt(x);
    while (end < row.used && row.extraAt(end).link === link) end++;
    if (link) {
      targets.push({ text: link.slice(link.indexOf(";") + 1), places: [{ y, span: [x, end] }] });
    }
  }
  return targets;
}

/** The hints for `rows`, of which the first is row `top` of a transcript. */
export class Hints {
  readonly #targets: Target[];
  /** By text, so that the same text has the same label. The newest gets the easiest. */
  readonly #labels: Map<string, string>;
  #typed = "";

  constructor(rows: readonly Row[], top: number) {
    const isPlain = ({ places: [{ y, span }] }: Target): boolean =>
      !rows[y - top].extraAt(span[0]).link;
    this.#targets = [
      ...targetsIn(rows, top).filter(isPlain),
      ...rows.flatMap((row, i) => linksIn(row, top + i)),
    ]
      .sort((a, b) => a.places[0].y - b.places[0].y);
    const texts = [...new Set(this.#targets.map(({ text }) => text).reverse())];
    this.#labels = new Map(labelsFor(texts.length).map((label, i) => [texts[i], label]));
  }

  get isEmpty(): boolean {
    return this.#labels.size === 0;
  }

  /** The text whose label `letter` completes, if any. A letter that fits none is forgotten. */
  type(letter: string): string | undefined {
    const typed = this.#typed + letter;
    const [text, label] = [...this.#labels].find(([, label]) => label.startsWith(typed)) ?? [];
    this.#typed = label === undefined ? "" : typed;
    return label === typed ? text : undefined;
  }

  highlights(): Highlight[] {
    return this.#targets.flatMap(({ text, places }): Highlight[] => {
      const whole = this.#labels.get(text)!, label = whole.slice(this.#typed.length);
      if (!whole.startsWith(this.#typed)) return [];
      const [{ y, span: [x] }] = places;
      return [
        ...places.map((place) => ({ ...place, kind: "target" as const })),
        { y, span: [x, x + label.length], kind: "hint", label },
      ];
    });
  }
}
