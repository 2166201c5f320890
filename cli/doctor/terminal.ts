/** Checking the terminal that the wall would open in. */

import { delay } from "../../system/clock.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { InputParser } from "../../term/input/input_parser.ts";
import {
  type Abilities,
  guessAbilities,
  isLastAnswer,
  learn,
  QUERIES,
} from "../../tui/abilities.ts";
import { writeOut } from "../report.ts";
import { hasTerminal } from "../terminal.ts";
import { type Finding, fine, problem, warning } from "./finding.ts";

/** A round trip to a terminal on the far side of a slow link. */
const ANSWER_PATIENCE_MS = 2000;
const COLOURS = { 4: "16 colours", 8: "256 colours", 24: "true colour" } as const;
const SUBJECT = "terminal";

/** Asks what the wall asks. Undefined if the terminal does not answer. */
async function query(guess: Abilities): Promise<Abilities | undefined> {
  let abilities = guess;
  const answered = new AbortController();
  const parser = new InputParser((event) => {
    if (event.kind !== "answer") return;
    abilities = learn(abilities, event.text);
    if (isLastAnswer(event.text)) answered.abort();
  });
  const read = async (): Promise<void> => {
    const buffer = new Uint8Array(4096);
    for (let count; !answered.signal.aborted && (count = await Deno.stdin.read(buffer));) {
      parser.push(toText(buffer.subarray(0, count)));
    }
  };
  Deno.stdin.setRaw(true);
  try {
    // Some terminals print the queries that they do not know.
    writeOut(toBytes(`${QUERIES}\r\x1b[K`));
    read().catch(() => {});
    await delay(ANSWER_PATIENCE_MS, answered.signal);
  } finally {
    Deno.stdin.setRaw(false);
  }
  return answered.signal.aborted ? abilities : undefined;
}

function checkLocale(): Finding[] {
  const locale = ["LC_ALL", "LC_CTYPE", "LANG"].map((name) => Deno.env.get(name)).find(Boolean);
  if (/utf-?8/i.test(locale ?? "")) return [];
  return [warning(
    "locale",
    `${locale ?? "C"} is not UTF-8, which mux reads and writes`,
    "set LANG to a UTF-8 locale, such as C.UTF-8",
  )];
}

/** The terminal on stdin and stdout, and the locale. */
export async function checkTerminal(): Promise<Finding[]> {
  if (!hasTerminal()) {
    return [warning(SUBJECT, "not checked", "run `mux doctor` with no pipe or redirection")];
  }
  const term = Deno.env.get("TERM") || "unset";
  if (term === "unset" || term === "dumb") {
    const advice = "use a terminal that can move the cursor, and set TERM, as in xterm-256color";
    return [problem(SUBJECT, `TERM is ${term}`, advice)];
  }
  const guess = guessAbilities(Deno.env.get), learned = await query(guess);
  const { columns, rows } = Deno.consoleSize(), { depth } = (learned ?? guess).support;
  const message = `${term}, ${columns}x${rows}, ${COLOURS[depth]}`;
  const finding = !learned
    ? warning(
      SUBJECT,
      `${message}; it does not answer queries`,
      "if it has true colour, set COLORTERM=truecolor",
    )
    : depth === 4
    ? warning(SUBJECT, message, "if it has more, set TERM=xterm-256color or COLORTERM=truecolor")
    : fine(SUBJECT, message);
  return [finding, ...checkLocale()];
}
