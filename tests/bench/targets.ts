/** What mux's figure is judged against. Less is always better. */

import type { Figures, Outcome } from "./samples.ts";

export interface Target {
  text: string;
  /** The most that mux may score; NaN when a figure that it depends on is missing. */
  limit(figures: Figures): number;
}

/** Two runs of the same thing differ by about this much. */
const NOISE = 1.25;

export function atMost(limit: number, text = `at most ${limit}`): Target {
  return { text, limit: () => limit };
}

export function timesPeer(factor: number, peer: string): Target {
  const text = factor === 1 ? `below ${peer}` : `${factor}x ${peer}`;
  return { text, limit: (figures) => factor * figures[peer] };
}

export function timesBestPeer(factor: number): Target {
  const text = factor === 1 ? "below both peers" : `${factor}x the best peer`;
  return { text, limit: ({ tmux, zellij }) => factor * Math.min(tmux, zellij) };
}

/** Against mux's own figure in another case. */
export function timesOwn(factor: number, name: string, { figures: { mux } }: Outcome): Target {
  return atMost(factor * mux, `${factor}x ${name}`);
}

export function unchangedFrom(name: string, outcome: Outcome): Target {
  return timesOwn(NOISE, name, outcome);
}
