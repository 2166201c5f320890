import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import * as v from "valibot";
import * as fc from "fast-check";
import { decode } from "sixel/lib/Decoder.js";
import { between, cuts, cutUp, property, soupOf } from "../../tests/support/fuzz.ts";
import { concatBytes, toBytes } from "../bytes.ts";
import { packRows, unpackRows } from "../history/row_codec.ts";
import { Terminal } from "../terminal.ts";
import { ImageStore, MAX_IMAGES } from "./image_store.ts";
import { cellsOf } from "./laying.ts";
import { PLACEHOLDER } from "./picture.ts";
import { markNumbers } from "./placeholders.ts";
import { ImageStoreFields } from "./schema.ts";
import { sizeOfSixel } from "./sixel.ts";
import { writeSixel } from "./sixel_writer.ts";

const kitty = (keys: string, bytes = new Uint8Array(0)) =>
  `\x1b_G${keys};${bytes.toBase64()}\x1b\\`;
/** 30x40 pixels, which is 3x2 cells. */
const RGB = "f=24,s=30,v=40", PIXELS = new Uint8Array(30 * 40 * 3);
const SIXEL = '\x1bP0;1q"1;1;30;40#1!30~\x1b\\';

function fed(...texts: string[]) {
  const replies: string[] = [];
  const terminal = new Terminal({ cols: 8, rows: 4 }, 100, {
    reply: (text) => replies.push(text.slice(1)),
    event() {},
  });
  for (const text of texts) terminal.write(toBytes(text));
  return Object.assign(terminal, { replies });
}

/** Each cell of a picture that is there as its column, and a `/` between rows. */
function drawn(terminal: Terminal, rows = terminal.lines) {
  return rows.map((row) => {
    const cells = Array.from({ length: row.cols }, (_, x) => row.textAt(x) || " ");
    for (const { x, count, id, col } of row.pictureRuns()) {
      const area = terminal.imageStore!.pictures.get(id)?.picture.area;
      for (let i = 0; area && i < Math.min(count, cellsOf(area).cols - col); i++) {
        cells[x + i] = `${col + i}`;
      }
    }
    return cells.join("").trimEnd();
  }).join("/");
}

const mark = (number: number) => String.fromCodePoint([...markNumbers().keys()][number]);
const HOLDER = String.fromCodePoint(PLACEHOLDER),
  SENT = kitty(`i=7,${RGB}`, PIXELS),
  PUT = kitty("a=p,i=7,p=1");

// deno-fmt-ignore
for (const [name, texts, wanted] of [
  ["sixel leaves the cursor on its last row", ["a", SIXEL, "x"], "a012/ x12//"],
  ["a prompt starts below a sixel", [SIXEL, "\x1b]133;A\x07$"], "012/012/$/"],
  ["sixel with no declared size is measured", ["\x1bPq#1!25~-!12~-~-~\x1b\\"], "012/012//"],
  ["kitty leaves the cursor after the picture", [kitty(`a=T,${RGB}`, PIXELS), "x"], "012/012x//"],
  ["C=1 neither moves nor scrolls", ["\x1b[4H", kitty(`a=T,C=1,${RGB}`, PIXELS), "x"], "///x12"],
  ["a picture scrolls with its lines", [SIXEL, "\r\n\n\nx"], "012///x"],
  ["the edge cuts a picture", ["\x1b[7G", SIXEL], "      01/      01//"],
  ["one side gives the other", [SENT, kitty("a=p,i=7,c=6")], "012345/012345/012345/012345"],
  ["a placement of the same id moves", [SENT, PUT, "\x1b[3;5H", PUT], "//    012/    012"],
  ["one behind the text spares it", ["a c\r", SENT, kitty("a=p,i=7,z=-1")], "a1c/012//"],
  ["chunks join, whatever keys they repeat", [kitty(`a=T,m=1,${RGB}`, PIXELS.subarray(600)), kitty("a=T", PIXELS.subarray(3000))], "012/012//"],
  ["chunks may repeat their keys", [kitty(`a=T,${RGB},m=1`, PIXELS.subarray(0, 1800)), kitty(`a=T,${RGB},m=0`, PIXELS.subarray(1800))], "012/012//"],
  ["an upload that is cut off costs only itself", [kitty(`a=T,m=1,f=32,s=9,v=9`, PIXELS), kitty(`a=T,${RGB}`, PIXELS)], "012/012//"],
  ["delete-all leaves sixel", [SIXEL, "\x1b[3H", SENT, PUT, kitty("a=d")], "012/012//"],
  ["delete by cell", [SENT, PUT, "\x1b[3H", kitty("a=p,i=7"), kitty("a=d,d=p,x=2,y=4")], "012/012//"],
  ["a capital letter frees the image", [SENT, PUT, kitty("a=d,d=I,i=7"), PUT], "///"],
  ["a small letter keeps it", [SENT, PUT, kitty("a=d,d=i,i=7"), "\x1b[3H", PUT], "//012/012"],
  ["placeholders take marks, or follow on", [SENT, kitty("a=p,U=1,i=7,c=3,r=2"), `\x1b[38;5;7m${HOLDER}${mark(0)}${mark(1)}${HOLDER}\r\n${HOLDER}${mark(1)}${HOLDER}x`], "12/01x//"],
  ["placeholders may come first, and outlast a new image", [`\x1b[38;2;0;0;7m${HOLDER}${HOLDER}`, ...Array(2).fill(kitty(`a=T,U=1,i=7,${RGB}`, PIXELS))], "01///"],
  ["a size past the limit draws nothing", ['\x1bPq"1;1;10001;5~\x1b\\x'], "x///"],
] as const) {
  Deno.test(name, () => equal(drawn(fed(...texts)), wanted));
}

Deno.test("queries succeed with no viewer, and what is not taken is refused", () => {
  const answerTo = (text: string) => fed(text).replies.join().replace("\x1b\\", "");
  equal(answerTo(kitty("a=q,i=3,s=1,v=1,f=24", new Uint8Array(3))), "_Gi=3;OK");
  equal(answerTo(kitty(`I=9,${RGB}`, PIXELS)), "_Gi=1,I=9;OK");
  equal(answerTo(kitty(`i=3,q=1,${RGB}`, PIXELS)), "");
  same(["\x1b[16t", "\x1b[14t", "\x1b[?2;1S"].map(answerTo), [
    "[6;20;10t",
    "[4;80;80t",
    "[?2;0;80;80S",
  ]);
  const refused = {
    "t=f": "EBADF",
    "t=s": "EBADF",
    "a=f": "ENOTSUPPORTED",
    "a=p": "ENOENT",
    "f=100": "EBADPNG",
    "s=99,v=99": "ENODATA",
    "s=9000,v=9000,o=z": "EINVAL",
  };
  for (const [keys, code] of Object.entries(refused)) {
    match(answerTo(kitty(`i=3,${keys}`, PIXELS)), new RegExp(`^_Gi=3;${code}:`));
  }
});

Deno.test("a picture is cut by a narrow screen, whole on a wide one, and kept in the history", () => {
  const terminal = fed(SIXEL, "\r\nx");
  terminal.resize({ cols: 2, rows: 4 });
  equal(drawn(terminal), "01/01/x/");
  terminal.resize({ cols: 6, rows: 4 });
  equal(drawn(terminal), "012/012/x/");
  terminal.write(toBytes("\n".repeat(9)));
  for (const cols of [6, 2, 9]) {
    terminal.resize({ cols, rows: 4 });
    equal(
      drawn(
        terminal,
        unpackRows(
          concatBytes(Array.from(terminal.transcript(true).packedRows(0, 2), (row) => row.slice())),
          cols,
          2,
        ),
      ),
      cols === 2 ? "01/01" : "012/012",
    );
  }
});

Deno.test("an image store keeps a repeated image once, and drops the oldest past its limits", () => {
  equal(fed(SIXEL, SIXEL).imageStore!.images.size, 1);
  const { imageStore } = fed(
    ...Array.from(
      { length: MAX_IMAGES + 5 },
      (_, i) => kitty(`a=T,i=${i + 1},s=1,v=1`, new Uint8Array(4)),
    ),
  );
  same([imageStore!.images.size, imageStore!.pictures.size, imageStore!.weight], [
    MAX_IMAGES,
    MAX_IMAGES,
    4 * MAX_IMAGES,
  ]);
});

Deno.test("there are 297 marks for placeholders", () => equal(markNumbers().size, 297));

const WORDS = [
  ...'\x1b_G \x1bPq \x1b\\ \x1b\\ a=T, a=p, a=d, a=q, d=I, d=c, d=r, i=1, i=2, I=1, p=1, U=1, C=1, m=1, m=0, o=z, f=24, f=100, s=1,v=1, c=999, r=3, x=9, w=4000000000, X=99, z=-1, ; ;AAAAAA== "1;1;20;30 !999 ~ - $ #1 \n \x1b[38;5;1m \x1b[2J \x1b[?1049h'
    .split(" "),
  HOLDER,
  mark(1),
  SENT,
  PUT,
  SIXEL,
];

property(
  "any commands, cut anywhere, leave pictures that a client and an upgrade accept",
  fc.tuple(soupOf(WORDS, 60), cuts),
  ([text, places]) => {
    const whole = fed(text), parts = fed();
    for (const part of cutUp(toBytes(text), places)) parts.write(part);
    equal(drawn(parts), drawn(whole));
    equal(drawn(whole, unpackRows(packRows(whole.lines), 8, 4)), drawn(whole));
    if (!whole.imageStore) return;
    const { fields, parts: bytes } = whole.imageStore.save();
    const resumed = ImageStore.resume(
      v.parse(ImageStoreFields, JSON.parse(JSON.stringify(fields))),
      () => bytes.shift()!,
    );
    same([resumed.pictures.size, resumed.weight], [
      whole.imageStore.pictures.size,
      whole.imageStore.weight,
    ]);
  },
);

property(
  "the sixel library reads back what is written as sixel",
  fc.tuple(between(1, 40), between(1, 20), fc.uint8Array({ minLength: 1, maxLength: 99 })),
  ([width, height, tones]) => {
    const rgba = Uint8Array.from(
      { length: width * height * 4 },
      (_, i) => i % 4 === 3 ? 255 : tones[((i >> 4) * 3 + i % 4) % tones.length],
    );
    const body = writeSixel(rgba, { width, height }).subarray(7, -2), read = decode(body);
    same([read.width, read.height, sizeOfSixel(body)], [width, height, { width, height }]);
    ok(rgba.every((tone, i) => Math.abs(tone - read.data8[i]) <= 5));
  },
  60,
);

Deno.test("a write that is late stops after one picture", () => {
  const terminal = fed(SENT);
  ok(terminal.write(toBytes(PUT.repeat(9)), () => true) <= PUT.length);
});
