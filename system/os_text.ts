/**
 * Names and variables as the system has them, which need not be UTF-8. Each byte that is not is
 * kept as a lone surrogate from U+DC80, which JSON carries too.
 */

const ESCAPED = /([\udc80-\udcff])/u;
// deno-lint-ignore no-control-regex
const CHARACTER =
  /[\x00-\x7f]+|[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}|[^]/g;

const decoder = new TextDecoder("utf-8", { ignoreBOM: true }), encoder = new TextEncoder();

export function decodeOsText(bytes: Uint8Array): string {
  const text = decoder.decode(bytes);
  if (!text.includes("\ufffd")) return text;
  return Array.from(bytes, (byte) => String.fromCharCode(byte)).join("").replace(
    CHARACTER,
    (run) => {
      const codes = Uint8Array.from(run, (char) => char.charCodeAt(0)),
        decoded = decoder.decode(codes);
      const isValid = !decoded.includes("\ufffd") || run === "\xef\xbf\xbd";
      return isValid ? decoded : String.fromCharCode(...Array.from(codes, (code) => 0xdc00 + code));
    },
  );
}

export function encodeOsText(text: string): Uint8Array<ArrayBuffer> {
  if (text.isWellFormed()) return encoder.encode(text);
  return Uint8Array.from(
    text.split(ESCAPED).flatMap((part, i) =>
      i % 2 ? part.charCodeAt(0) - 0xdc00 : [...encoder.encode(part)]
    ),
  );
}
