/** Splits a byte stream into text, controls and escape sequences. It gives them no meaning. */

import { ByteWriter, toText } from "../bytes.ts";
import { MAX_IMAGE_BYTES } from "../images/picture.ts";

/** xterm takes 30 parameters; a full SGR with three colours needs about 25. */
export const MAX_PARAMS = 32;
const MAX_PARAM_VALUE = 0xffff;
/** Room for a 1.5 MB clipboard in base64. Longer OSC and DCS strings are dropped whole. */
export const MAX_STRING_BYTES = 2 * 1024 * 1024;

const GROUND = 0;
const ESCAPE = 1;
const CSI = 2;
const CSI_IGNORED = 3;
const OSC = 4;
const DCS = 5;
/** PM, SOS, and any string that has grown too long. */
const STRING_IGNORED = 6;
const APC = 7;

/** Whether the body of a DCS starts as a sixel image does. */
function isSixel(body: Uint8Array): boolean {
  return /^[\d;]*q/.test(toText(body.subarray(0, 32)));
}

/** The numbers of a control sequence. */
export class Params {
  readonly values = new Int32Array(MAX_PARAMS);
  length = 0;
  /** Bit `i` is set when a colon, not a semicolon, came before value `i`. */
  colons = 0;

  /** The last {@link read} met more values than a sequence may have. */
  isOverfull = false;

  /** Takes in the digits and separators from `at`, and returns where they end. */
  read(bytes: Uint8Array, at: number, end: number): number {
    const values = this.values;
    let index = this.length === 0 ? 0 : this.length - 1;
    let value = this.length === 0 ? 0 : values[index];
    this.isOverfull = false;
    for (; at < end; at++) {
      const digit = bytes[at] - 0x30;
      if (digit < 0 || digit > 11) break;
      if (digit < 10) value = Math.min(value * 10 + digit, MAX_PARAM_VALUE);
      else if (index === MAX_PARAMS - 1) this.isOverfull = true;
      else {
        values[index++] = value;
        value = 0;
        if (digit === 10) this.colons |= 1 << index;
      }
    }
    values[index] = value;
    this.length = index + 1;
    return at;
  }

  get all(): number[] {
    return [...this.values.subarray(0, this.length)];
  }

  /** Value `index`, or `fallback` when it is absent or 0. */
  get(index: number, fallback = 0): number {
    return (index < this.length && this.values[index]) || fallback;
  }

  /** Whether value `index` is a sub-parameter of the one before. */
  isSub(index: number): boolean {
    return index < this.length && (this.colons >>> index & 1) === 1;
  }
}

/** What a parser calls. `marks` holds a sequence's private and intermediate bytes, first one highest. */
export interface ParserSink {
  /** Consumes at least one byte of the printable ASCII at `at`, and returns where it stopped. */
  ascii(bytes: Uint8Array, at: number, end: number): number;
  character(code: number): void;
  control(byte: number): void;
  escape(marks: number, final: number): void;
  csi(marks: number, final: number, params: Params): void;
  osc(text: string, endedByBell: boolean): void;
  dcs(text: string): void;
  /** These bodies are valid only during the call. True ends the write there, since much work has been done. */
  sixel(body: Uint8Array): boolean;
  apc(body: Uint8Array): boolean;
}

/** A parser caught between two bytes. */
export interface ParserState {
  state: number;
  marks: number;
  params: number[];
  colons: number;
  text: string;
  utf8: [code: number, missing: number, least: number];
}

/** An ECMA-48 parser for UTF-8 input that may be split anywhere. */
export class Parser {
  #state = GROUND;
  #marks = 0;
  #params = new Params();
  #string = new ByteWriter(0);
  #code = 0;
  #missing = 0;
  /** The smallest code that needs this many bytes; anything less is an overlong form. */
  #least = 0;
  #pauses = false;

  constructor(readonly sink: ParserSink) {}

  /** It is within no sequence and no character. */
  get isIdle(): boolean {
    return this.#state === GROUND && this.#missing === 0;
  }

  /** Returns where it stopped. */
  write(bytes: Uint8Array, at = 0, end: number = bytes.length): number {
    const sink = this.sink;
    this.#pauses = false;
    while (at < end) {
      const byte = bytes[at];
      if (this.#state !== GROUND) {
        at = this.#sequence(bytes, at, end);
        if (this.#pauses) break;
      } else if (byte >= 0x80 || this.#missing > 0) at = this.#utf8(bytes, at, end);
      else if (byte >= 0x20 && byte < 0x7f) at = sink.ascii(bytes, at, end);
      else {
        at++;
        if (byte === 0x1b) this.#begin(ESCAPE);
        else sink.control(byte);
      }
    }
    return at;
  }

  save(): ParserState {
    return {
      state: this.#state,
      marks: this.#marks,
      params: this.#params.all,
      colons: this.#params.colons,
      text: this.#string.view().toBase64(),
      utf8: [this.#code, this.#missing, this.#least],
    };
  }

  restore(saved: ParserState): void {
    this.#state = saved.state;
    this.#marks = saved.marks;
    this.#params.values.set(saved.params);
    this.#params.length = saved.params.length;
    this.#params.colons = saved.colons;
    this.#string.raw(Uint8Array.fromBase64(saved.text));
    [this.#code, this.#missing, this.#least] = saved.utf8;
  }

  #begin(state: number): void {
    this.#state = state;
    this.#marks = this.#params.length = this.#params.colons = 0;
  }

  #utf8(bytes: Uint8Array, at: number, end: number): number {
    let code = this.#code, missing = this.#missing, least = this.#least;
    for (; at < end; at++) {
      const byte = bytes[at];
      if (missing > 0) {
        if ((byte & 0xc0) === 0x80) {
          code = code << 6 | byte & 63;
          if (--missing > 0) continue;
          const valid = code >= least && code <= 0x10ffff && (code & ~0x7ff) !== 0xd800;
          if (!valid) this.sink.character(0xfffd);
          else if (code >= 0xa0) this.sink.character(code);
          continue;
        }
        missing = 0;
        this.sink.character(0xfffd);
      }
      if (byte < 0x80) break;
      if (byte < 0xc2 || byte > 0xf4) this.sink.character(0xfffd);
      else {
        missing = byte < 0xe0 ? 1 : byte < 0xf0 ? 2 : 3;
        least = byte < 0xe0 ? 0x80 : byte < 0xf0 ? 0x800 : 0x10000;
        code = byte & 63 >> missing;
      }
    }
    this.#code = code;
    this.#missing = missing;
    this.#least = least;
    return at;
  }

  #sequence(bytes: Uint8Array, at: number, end: number): number {
    if (this.#state >= OSC) return this.#stringBody(bytes, at, end);
    const byte = bytes[at];
    if (byte === 0x1b) this.#begin(ESCAPE);
    else if (byte === 0x18 || byte === 0x1a) this.#state = GROUND;
    else if (byte < 0x20) this.sink.control(byte);
    else if (byte >= 0x80) {
      this.#state = GROUND;
      return at;
    } else if (byte === 0x7f) return at + 1;
    else if (byte < 0x30) this.#marks = (this.#marks << 8 | byte) & 0xffffff;
    else if (this.#state === ESCAPE) this.#escapeFinal(byte);
    else if (byte >= 0x40) {
      const wanted = this.#state === CSI;
      this.#state = GROUND;
      if (wanted) this.sink.csi(this.#marks, byte, this.#params);
    } else if (byte < 0x3c) {
      const stop = this.#params.read(bytes, at, end);
      if (this.#params.isOverfull) this.#state = CSI_IGNORED;
      return stop;
    } else if (this.#params.length === 0 && this.#marks === 0) this.#marks = byte;
    else this.#state = CSI_IGNORED;
    return at + 1;
  }

  #escapeFinal(byte: number): void {
    this.#state = GROUND;
    if (this.#marks !== 0) this.sink.escape(this.#marks, byte);
    else if (byte === 0x5b) this.#state = CSI;
    else if (byte === 0x5d) this.#state = OSC;
    else if (byte === 0x50) this.#state = DCS;
    else if (byte === 0x5f) this.#state = APC;
    // SOS, PM, and the `ESC k` title that shells send when they take us for screen.
    else if (byte === 0x58 || byte === 0x5e || byte === 0x6b) {
      this.#state = STRING_IGNORED;
    } else this.sink.escape(0, byte);
  }

  #stringBody(bytes: Uint8Array, start: number, end: number): number {
    let at = start, byte = 0;
    for (; at < end; at++) {
      byte = bytes[at];
      if (byte === 0x1b || byte === 0x18 || byte === 0x1a || byte === 7) break;
    }
    if (this.#isTooLong(this.#string.length + at - start)) this.#state = STRING_IGNORED;
    if (this.#state !== STRING_IGNORED) this.#string.raw(bytes.subarray(start, at));
    if (at === end) return at;
    const kind = byte === 0x1b || byte === 7 ? this.#state : STRING_IGNORED;
    const body = this.#string.view();
    if (this.#string.bytes.length > 8192) this.#string = new ByteWriter(0);
    this.#string.length = 0;
    this.#begin(byte === 0x1b ? ESCAPE : GROUND);
    if (kind === OSC) this.sink.osc(toText(body), byte === 7);
    else if (kind === APC) this.#pauses = this.sink.apc(body);
    else if (kind === DCS && isSixel(body)) this.#pauses = this.sink.sixel(body);
    else if (kind === DCS) this.sink.dcs(toText(body));
    return at + 1;
  }

  #isTooLong(length: number): boolean {
    if (length <= MAX_STRING_BYTES || this.#state === STRING_IGNORED) return false;
    const isImage = this.#state === APC || (this.#state === DCS && isSixel(this.#string.bytes));
    return !isImage || length > MAX_IMAGE_BYTES;
  }
}
