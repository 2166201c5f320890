/** Finding URLs, paths and hashes in text. */

const URL_TEXT =
  /\b(?:[a-z][a-z0-9+]{1,15}:\/\/|mailto:)[^\s"'<>`│\u3000-\u303f\uff01-\uff20“”‘’«»]+/gi;
const PATH_TEXT =
  /(?:~|\.{1,2}|[\p{L}\p{N}_.@+-]+)?(?:\/[\p{L}\p{N}_.@+%=-]+)+\/?(?::\d+){0,2}|[\p{L}_][\p{L}\p{N}_.-]*\.[a-z][a-z0-9]{0,5}\b(?::\d+){0,2}/gu;
const SCP_TEXT = /\b[\w.-]+@[\w.-]+:[\w~/][\w./~-]*/g;
const HASH_TEXT =
  /\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{7,128}\b|\b\d{1,3}(?:\.\d{1,3}){3}(?::\d+)?\b/gi;
/** No path is as long, and a longer word would take the patterns too long. */
const LONG_WORD = /\S{1024,}/g;
const OPENERS: Record<string, string | undefined> = { ")": "(", "]": "[", "}": "{" };

/** A stretch of text, by its UTF-16 offset. */
export interface Found {
  index: number;
  text: string;
}

/** `text` without the punctuation of the sentence around it. A bracket that it opens is its own. */
function trimmed(text: string): string {
  const count = (char: string): number => text.split(char).length;
  for (let last; (last = text.at(-1)!) && /[.,:;!?)\]}]/.test(last);) {
    const opener = OPENERS[last];
    if (opener && count(opener) >= count(last)) break;
    text = text.slice(0, -1);
  }
  return text;
}

export function findUrls(line: string): Found[] {
  return [...line.matchAll(URL_TEXT)].map(({ index, 0: text }) => ({ index, text: trimmed(text) }));
}

/** All that a hint can stand for, in order. Where two overlap, a URL comes before a path, and that before a hash. */
export function findHintable(line: string): Found[] {
  const blank = (text: string): string => " ".repeat(text.length);
  const all = findUrls(line);
  let rest = line.replace(URL_TEXT, blank).replace(LONG_WORD, blank);
  for (const pattern of [SCP_TEXT, PATH_TEXT, HASH_TEXT]) {
    rest = rest.replace(pattern, (text: string, index: number) => {
      // Dates, fractions and abbreviations.
      if (/^[\d/]+$(?<!^\d{7,})|^\w\.\w$/.test(text)) return text;
      all.push({ index, text: trimmed(text) });
      return blank(text);
    });
  }
  return all.filter(({ text }) => text.length > 1).sort((a, b) => a.index - b.index);
}
