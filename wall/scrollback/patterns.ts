/** Finding URLs, paths and hashes in text. */

const URL_TEXT = /\b(?:[a-z][a-z0-9+]{1,15}:\/\/|mailto:)[^\s"'<>`│]+/gi;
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
