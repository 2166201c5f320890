/** kitty's graphics protocol: `APC G`. */

import { ByteWriter, toText } from "../bytes.ts";
import type { TerminalState } from "../screen/terminal_state.ts";
import type { ImageStore, Upload } from "./image_store.ts";
import { count, type Keys, parseKeys, Refusal } from "./kitty_keys.ts";
import { erase, imageNamed, place, remove } from "./kitty_placements.ts";
import { type Image, isWithinLimits, MAX_IMAGE_BYTES, sizeOfPng } from "./picture.ts";

const FORMATS: Record<string, Image["format"] | undefined> = { 24: "rgb", 32: "rgba", 100: "png" };

/** The way to zlib that, unlike an import, costs nothing until it is taken. */
interface WithZlib {
  process: {
    getBuiltinModule(name: "zlib"): {
      inflateSync(bytes: Uint8Array, options: { finishFlush: number }): Uint8Array;
      constants: { Z_SYNC_FLUSH: number };
    };
  };
}

/** The start of what `bytes` inflate to. A kilobyte of them cannot make more than a megabyte. */
function inflatedStart(bytes: Uint8Array): Uint8Array {
  const { inflateSync, constants } = (globalThis as unknown as WithZlib).process.getBuiltinModule(
    "zlib",
  );
  try {
    return inflateSync(bytes.subarray(0, 1024), { finishFlush: constants.Z_SYNC_FLUSH });
  } catch {
    throw new Refusal("EINVAL:the data is not from zlib");
  }
}

/** Refuses all that can be told from the keys alone. */
function check(keys: Keys): void {
  if (keys.i && keys.I) throw new Refusal("EINVAL:both an id and a number");
  if (/[fac]/.test(keys.a ?? "")) throw new Refusal("ENOTSUPPORTED:no animation");
  // What kitty says of a file that it cannot open, on which programs fall back to sending the bytes.
  if ((keys.t ?? "d") !== "d") throw new Refusal("EBADF:only direct transmission");
  if (!FORMATS[keys.f ?? 32] || (keys.o ?? "z") !== "z") throw new Refusal("EINVAL:unknown format");
}

function shapeOf(keys: Keys, bytes: Uint8Array): Omit<Image, "serial" | "length"> {
  const format = FORMATS[keys.f ?? 32]!, isDeflated = keys.o === "z";
  const size = format === "png"
    ? sizeOfPng(isDeflated ? inflatedStart(bytes) : bytes)
    : { width: count(keys, "s"), height: count(keys, "v") };
  if (!size) throw new Refusal("EBADPNG:no PNG header");
  if (!isWithinLimits(size)) throw new Refusal("EINVAL:the size is 0, or past the limit");
  if (format !== "png" && !isDeflated && bytes.length < size.width * size.height * format.length) {
    throw new Refusal("ENODATA:too little data for the size");
  }
  return { ...size, format, isDeflated };
}

/** Does a whole command. An image that came by number has its id put in `keys`, for the answer. */
function carryOut(
  terminal: TerminalState,
  imageStore: ImageStore,
  keys: Keys,
  bytes: Uint8Array,
): void {
  const { a: action = "t" } = keys;
  let stored = keys.i || action === "p" ? imageNamed(imageStore, keys) : undefined;
  if (action !== "p") {
    if (!/[tTq]/.test(action)) throw new Refusal("EINVAL:unknown action");
    const shape = shapeOf(keys, bytes);
    if (action === "q") return;
    if (stored) {
      remove(terminal.screen, imageStore, [...stored.pictures]);
      imageStore.discard(stored);
    }
    let id = count(keys, "i");
    if (keys.I) {
      for (const taken = new Set(imageStore.images.values().map(({ id }) => id)); taken.has(++id););
    }
    stored = imageStore.store(shape, bytes.slice(), id, count(keys, "I"));
  }
  if (!stored) throw new Refusal("ENOENT:no such image");
  if (keys.I) keys.i = `${stored.id}`;
  if (action !== "t") place(terminal, imageStore, stored, keys);
}

/** The refusal that `work` ends in, if any. */
function refusalOf(work: () => void): string | undefined {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return error.message;
  }
}

function append({ bytes }: Upload, base64: Uint8Array): void {
  if (bytes.length + base64.length * 3 / 4 > MAX_IMAGE_BYTES + 2) {
    throw new Refusal("EFBIG:past the limit");
  }
  try {
    bytes.raw(Uint8Array.fromBase64(toText(base64)));
  } catch {
    throw new Refusal("EINVAL:the data is not base64");
  }
}

/** `body` is all that follows the `G`. */
export function runKitty(terminal: TerminalState, imageStore: ImageStore, body: Uint8Array): void {
  const cut = body.subarray(0, 1024).indexOf(0x3b),
    end = cut < 0 ? Math.min(body.length, 1024) : cut;
  const own = parseKeys(toText(body.subarray(0, end)));
  if (!own) return;
  // Some programs repeat their keys in each chunk. Others start another command: the upload was cut off.
  const first = imageStore.upload?.keys ?? {};
  if (
    [..."fsvti"].some((key) => key in own && own[key] !== first[key]) || /[dp]/.test(own.a ?? "")
  ) {
    imageStore.upload = undefined;
  }
  if (own.a === "d") return erase(terminal.screen, imageStore, own);
  const upload = imageStore.upload ??= {
    keys: own,
    bytes: new ByteWriter(),
    failure: refusalOf(() => check(own)),
  };
  upload.failure ??= refusalOf(() => append(upload, body.subarray(end + 1)));
  if (upload.failure) upload.bytes = new ByteWriter(0);
  if (own.m === "1") return;
  imageStore.upload = undefined;
  const { keys } = upload, quiet = count(own, "q") || count(keys, "q");
  const failure = upload.failure ??
    refusalOf(() => carryOut(terminal, imageStore, keys, upload.bytes.view()));
  if (!(count(keys, "i") || count(keys, "I")) || quiet > (failure ? 1 : 0)) return;
  const names = ["i", "I", "p"].filter((key) => count(keys, key) > 0).map((key) =>
    `${key}=${count(keys, key)}`
  );
  terminal.reply(`\x1b_G${names.join(",")};${failure ?? "OK"}\x1b\\`);
}
