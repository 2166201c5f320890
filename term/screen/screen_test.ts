import { deepStrictEqual as same } from "node:assert";
import { allRows, dump, Probe } from "../../tests/support/emulator.ts";

/** On a screen of 6x4, `^` standing for ESC. The dump includes the history. */
type Case = [name: string, output: string, rows: string];

const FULL = "a\r\nb\r\nc\r\nd";
/** Four rows, of which the middle two are the scroll region. */
const REGION = `${FULL}^[2;3r`;

const GRID = "abcdef\r\nghijkl\r\nmnopqr\r\nstuvwx";
/** Its second to fourth columns are between side margins, and the cursor is at home. */
const SIDES = `${GRID}^[?69h^[2;4s`;

// deno-fmt-ignore
const CASES: Record<string, Case[]> = {
  "side margins": [
    ["SU and SD move only their columns", `${SIDES}^[S^[2T`, "a   ef|g   kl|mhijqr|snopwx"],
    ["LF at the bottom scrolls them", `${SIDES}^[4;2H\n`, "ahijef|gnopkl|mtuvqr|s   wx"],
    ["LF outside them scrolls nothing", `${SIDES}^[4;6H\n`, "abcdef|ghijkl|mnopqr|stuvwx"],
    ["RI at the top scrolls them", `${SIDES}^[1;2H^M`, "a   ef|gbcdkl|mhijqr|snopwx"],
    ["IL and DL", `${SIDES}^[2;3H^[L^[1;2H^[M`, "a   ef|ghijkl|mnopqr|s   wx"],
    ["ICH and DCH", `${SIDES}^[1;2H^[@^[2;2H^[P`, "a bcef|gij kl|mnopqr|stuvwx"],
    ["text wraps from the right one to the left one", `${SIDES}^[1;3H1234`, "ab12ef\\g34jkl|mnopqr|stuvwx"],
    ["CR, CUB and CUF stop at them", `${SIDES}^[1;3H\r1^[9C2^[2;3H^[9D3`, "a1c2ef|g3ijkl|mnopqr|stuvwx"],
    ["origin mode counts from them", `${SIDES}^[?6h^[2;2H1^[1;9H2`, "abc2ef|gh1jkl|mnopqr|stuvwx"],
    ["EL ignores them", `${SIDES}^[1;3H^[K`, "ab|ghijkl|mnopqr|stuvwx"],
    ["leaving the mode lifts them", `${SIDES}^[?69l^[M`, "ghijkl|mnopqr|stuvwx"],
    ["without the mode, the same sequence saves the cursor", "ab^[sc^[uX", "abX"],
  ],
  "columns and rectangles": [
    ["DECIC and DECDC", `${GRID}^[1;2H^['}^[1;5H^['~`, "a bce|g hik|m noq|s tuw"],
    ["DECFI and DECBI", `${SIDES}^[1;4H^9`, "acd ef|gij kl|mop qr|suv wx"],
    ["DECCRA, onto itself", `${GRID}^[1;1;2;2;1;2;2;1$v`, "abcdef|gabjkl|mghpqr|stuvwx"],
    ["DECFRA", `${GRID}^[35;2;2;3;3$x`, "abcdef|g##jkl|m##pqr|stuvwx"],
    ["DECERA", `${GRID}^[2;2;9;3$z`, "abcdef|g  jkl|m  pqr|s  vwx"],
    ["DECSERA spares what is protected", 'a^[1"qb^[0"qc^[1;1;1;3${', " b"],
    ["a rectangle follows origin mode", `${SIDES}^[?6h^[35;1;1;1;9$x`, "a###ef|ghijkl|mnopqr|stuvwx"],
    ["reverse wrap follows a wrapped line", "^[?45habcdefg\b\bX", "abcdeX\\g"],
  ],
  wrapping: [
    ["the seventh character starts a new row", "abcdefg", "abcdef\\g"],
    ["a full row and CRLF make no empty row", "abcdef\r\ng", "abcdef|g"],
    ["CR cancels a pending wrap", "abcdef\rX", "Xbcdef"],
    ["a style keeps it", "abcdef^[1mg", "abcdef\\g"],
    ["a tab keeps it", "abcdef\tg", "abcdef\\g"],
    ["EL spares the last column", "abcdef^[K", "abcdef"],
    ["BS counts from the last column", "abcdef\bX", "abcdXf"],
    ["without autowrap the last column is overwritten", "^[?7labcdefgh", "abcdeh"],
    ["BS stops at the left edge", "abcdefg\b\bX", "abcdef\\X"],
    ["reverse wrap goes back up", "^[?45habcdefg\b\bX", "abcdeX\\g"],
    ["erasing a row's end breaks the line", "abcdefg^[A^[K", "a|g"],
  ],
  cursor: [
    ["CUP is clamped", "^[99;99HX", "|||     X"],
    ["zero counts as one", "^[2;2H^[0A^[0DX", "X"],
    ["LF keeps the column", "a\nb", "a| b"],
    ["LF returns in newline mode", "^[20ha\nb", "a|b"],
    ["CNL and CPL return", "ab^[2Ec^[Fd", "ab|d|c"],
    ["HPA, HPR, VPA and VPR", "^[2`a^[ab^[2dc^[ed", " a b|    c|     d"],
    ["DECRC restores the place", "a^7^[3;3H^8b", "ab"],
    ["DECRC restores a pending wrap", "abcdef^7^[H^8g", "abcdef\\g"],
    ["DECRC restores the character set", "^(0^7^(B^8q", "─"],
    ["DECRC with nothing saved goes home", "^[3;3H^8a", "a"],
    ["SCOSC and SCORC", "a^[s\n^[ub", "ab"],
  ],
  editing: [
    ["ICH pushes cells off the edge", "abcdef^[2G^[2@", "a  bcd"],
    ["DCH pulls cells in", "abcdef^[2G^[2P", "adef"],
    ["ECH leaves a gap", "abcdef^[2G^[2X", "a  def"],
    ["a huge count stops at the edge", "abcdef^[2G^[99999999999P", "a"],
    ["insert mode", "abc\r^[4hXY^[4lZ", "XYZbc"],
    ["EL 1 includes the cursor", "abcdef^[3G^[1K", "   def"],
    ["ED 0", `${FULL}^[2;2H^[J`, "a|b"],
    ["ED 1", `${FULL}^[2;1H^[1J`, "||c|d"],
    ["ED 2 keeps the cursor, and what was seen goes to the history", `${FULL}^[2JX`, "a|b|c|d|||| X"],
    ["so does an erasure from the top left corner", "a\r\nb^[H^[JX", "a|b|X"],
    ["an empty screen adds nothing to it", "^[2J^[2JX", "X"],
    ["nor does the alternate screen", "^[?1049ha^[2J^[?1049lX", "X"],
    ["ED 3 clears only the history", `${FULL}\r\ne^[3J`, "b|c|d|e"],
    ["selective erase spares protected cells", 'a^[1"qb^[0"qc^[?2K', " b"],
    ["plain erase does not", 'a^[1"qb^[2K', ""],
    ["REP", "ab^[3b", "abbbb"],
    ["REP stops after a screenful", "x^[9999b", `${"xxxxxx\\".repeat(4)}x`],
    ["REP of a cluster stops after a row", "e\u0301^[9999b", `${"e\u0301".repeat(6)}\\e\u0301`],
    ["REP with nothing before it", "^[3b", ""],
    ["DECALN", "^#8^[3H^[J", "EEEEEE|EEEEEE"],
    ["DECCOLM clears and goes home", "abc^[?3hX", "abc|X"],
    ["RIS keeps the history", `${FULL}\r\ne^cX`, "a|b|c|d|e|X"],
    ["DECSTR keeps the screen and ends the modes", "ab^[4h^(0^[!p\rq", "qb"],
  ],
  regions: [
    ["setting one goes home", `${REGION}X`, "X|b|c|d"],
    ["LF at its foot scrolls only it", `${REGION}^[3H\nX`, "a|c|X|d"],
    ["RI at its head scrolls only it", `${REGION}^[2H^MX`, "a|X|b|d"],
    ["LF below it scrolls nothing", `${REGION}^[4H\nX`, "a|b|c|X"],
    ["SU", `${REGION}^[S`, "a|c||d"],
    ["SD", `${REGION}^[9T`, "a|||d"],
    ["IL", `${REGION}^[2;3H^[LX`, "a|X|b|d"],
    ["DL", `${REGION}^[2H^[M`, "a|c||d"],
    ["IL outside it does nothing", `${REGION}^[L`, "a|b|c|d"],
    ["CUU and CUD stop at its margins", `${REGION}^[9BX^[9AY`, "a|bY|X|d"],
    ["one at the top feeds the history", `${FULL}^[1;2r^[2H\nX`, "a|b|X|c|d"],
    ["one that is upside down is ignored", "a^[3;2rb", "ab"],
    ["origin mode counts from its top", `${REGION}^[?6hX^[2;2HY`, "a|X|cY|d"],
    ["origin mode cannot leave it", `${REGION}^[?6h^[9HX`, "a|b|X|d"],
    ["origin mode moves across on the same row", `${REGION}^[?6h^[3GX^[CY`, "a|b X Y|c|d"],
    ["DECRC restores origin mode", `${REGION}^[?6h^7^[?6l^8^[HX`, "a|X|c|d"],
  ],
  tabs: [
    ["with no stop ahead, the last column", "\tX", "     X"],
    ["HTS sets a stop", "^[3G^H\r\tX", "  X"],
    ["a tab erases nothing", "abcd^[3G^H\r\t", "abcd"],
    ["TBC clears one", "^[3G^H^[5G^H^[3G^[g\r\tX", "    X"],
    ["TBC 3 clears all", "^[3G^H^[3g\r\tX", "     X"],
    ["CHT and CBT count stops", "^[2G^H^[4G^H\r^[2IX^[2ZY", " Y X"],
  ],
  charsets: [
    ["line drawing", "^(0lqk^(Bq", "┌─┐q"],
    ["SO and SI", "^)0q\x0eq\x0fq", "q─q"],
    ["G2 by locking shift", "^*0^nx", "│"],
    ["the British pound", "^(A#", "£"],
    ["an unknown set is ASCII", "^(Zq", "q"],
  ],
  "alternate screen": [
    ["it starts blank", "a^[?1049hb", " b"],
    ["leaving restores text and cursor", "a^[?1049h^[3Hb^[?1049lc", "ac"],
    ["leaving restores a pending wrap", "abcdef^[?1049hx^[?1049lg", "abcdef\\g"],
    ["47 does not restore the cursor", "a^[?47h^[2H^[?47lb", "a|b"],
    ["it has no history", `^[?1049h${FULL}\r\ne`, "b|c|d|e"],
    ["it has its own saved cursor", "a^[?1049h^[3H^7^[?1049lb", "ab"],
  ],
  "wide characters": [
    ["one that does not fit wraps whole", "abcde漢", "abcde\\漢"],
    ["without autowrap it is dropped", "^[?7labcde漢", "abcde"],
    ["overwriting the left half", "漢b\rX", "X b"],
    ["overwriting the right half", "漢b^[2GX", " Xb"],
    ["one across two others", "漢字^[2G語x", " 語x"],
    ["DCH of a half", "漢b^[2G^[P", " b"],
    ["ICH pushing a half off the edge", "abcd漢\r^[@", " abcd"],
    ["REP", "漢^[2b", "漢漢漢"],
  ],
};

for (const [topic, cases] of Object.entries(CASES)) {
  for (const [name, output, rows] of cases) {
    Deno.test(`${topic}: ${name}`, () => {
      same(dump(allRows(new Probe().feed(output.replaceAll("^", "\x1b")))), rows);
    });
  }
}
