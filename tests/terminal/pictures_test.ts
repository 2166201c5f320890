/** xterm.js stands in for the outer terminal here. It draws no images, so these read what was written to it. */

import { doesNotMatch } from "node:assert";
import { deflateSync } from "node:zlib";
import { encode } from "fast-png";
import { Desk } from "../support/desk.ts";
import { pngOf, showing, twoTones } from "../support/images.ts";
import { type Screen, until } from "../support/laptop.ts";
import { becomes, shows } from "../support/panes.ts";
import { answers, PREFIX, script } from "../support/remote.ts";

const PNG = showing("f=100", pngOf(40, 40));

/** The colours of the half blocks on each row of `wall` that has some. */
function blocksOn({ terminal: { buffer: { active }, rows, cols } }: Screen): string[] {
  const colourAt = (x: number, y: number) => {
    const cell = active.getLine(y)!.getCell(x)!;
    return cell.getChars() !== "▀"
      ? ""
      : cell.getFgColor() >> 16 > 200
      ? "r"
      : (cell.getFgColor() & 255) > 200
      ? "b"
      : "?";
  };
  return Array.from(
    { length: rows },
    (_, y) => Array.from({ length: cols }, (_, x) => colourAt(x, y)).join(""),
  ).filter(Boolean);
}

async function wallWith(desk: Desk, pictures: string) {
  desk.write(desk.configPath, `pictures = "${pictures}"\n`);
  const probe = await desk.probe("p");
  return { probe, wall: await desk.wall(["p", "next"], { env: { COLORTERM: "truecolor" } }) };
}

Deno.test("every format is decoded, and a damaged image costs only itself", async () => {
  await using desk = new Desk();
  const { probe, wall } = await wallWith(desk, "auto"),
    tones = twoTones(40, 20),
    png = pngOf(40, 20);
  const deep = encode({
    width: 40,
    height: 20,
    depth: 16,
    channels: 3,
    data: Uint16Array.from(tones, (tone) => tone << 8),
  });
  await probe.print([
    showing("f=24,s=40,v=20,o=z", deflateSync(new Uint8Array(50_000_000))),
    showing("f=100", png.subarray(0, 50)),
    showing("f=100", png),
    showing("f=100", deep),
    showing("f=100,o=z", deflateSync(png)),
    showing("f=24,s=40,v=20", tones),
    showing("f=24,s=40,v=20,o=z", deflateSync(tones)),
    `\x1bPq#1;2;100;0;0#2;2;0;0;100${"#1!20~#2!20~-".repeat(3)}#1!20B#2!20B\x1b\\`,
  ].join("\r\n"));
  await becomes(() => blocksOn(wall), Array(6).fill("rrbb"));
});

Deno.test("a picture outlasts a detach and an upgrade, and shows in the scrollback", async () => {
  await using desk = new Desk();
  const { probe, wall } = await wallWith(desk, "blocks");
  await probe.print(PNG);
  await wall.close();
  await desk.mux("d", "upgrade");
  const again = desk.open([], { env: { COLORTERM: "truecolor" } });
  await becomes(() => blocksOn(again), ["rrbb", "rrbb"]);
  await probe.print("\r\n".repeat(40));
  await becomes(() => blocksOn(again), []);
  again.type(`${PREFIX}[\x1b[5~`);
  await becomes(() => blocksOn(again), ["rrbb", "rrbb"]);
});

Deno.test("kitty gets an image once, cropped as it scrolls, and keeps nothing after a change of tab or leaving", async () => {
  await using desk = new Desk();
  const { probe, wall } = await wallWith(desk, "kitty");
  const commands = () =>
    [...wall.written().matchAll(/_Gq=2,(a=[^;\x1b]*)/g)].map(([, keys]) =>
      keys.replace(/,[ip]=\d+|,X.*|,m=1/g, "")
    );
  const seen: string[] = [],
    next = (...more: string[]) => (seen.push(...more), becomes(commands, seen));
  await probe.print(PNG);
  await next("a=t,f=100", "a=p,x=0,y=0,w=40,h=40");
  await probe.print("\x1b[S");
  await next("a=p,x=0,y=20,w=40,h=20", "a=d,d=i");
  wall.type(`${PREFIX}c`);
  await next("a=d,d=i");
  wall.type(`${PREFIX}<`);
  await next("a=p,x=0,y=20,w=40,h=20");
  wall.type(`${PREFIX}d`);
  await next("a=d,d=I");
});

Deno.test("sixel stops at the pane's edge, and a program is told the terminal's pixels", async () => {
  await using desk = new Desk();
  const { probe, wall } = await wallWith(desk, "sixel");
  wall.type("\x1b[6;16;8t");
  wall.type(
    `${PREFIX}2perl -e 'ioctl STDIN, 0x5413, $_ = "x" x 8; print join("-", unpack "S4"), "\\n"'\r`,
  );
  await shows(wall, "next", /29-74-592-464/);
  await probe.print(showing("f=100", pngOf(2000, 32)));
  await becomes(() => wall.written().match(/\[\d+;\d+H\x1bP[\d;]*q"[\d;]*/g), [
    '[2;1H\x1bP0;1;q"1;1;600;32',
  ]);
});

Deno.test("an answer about images waits for a program that is about to go raw, and never reaches the shell", async () => {
  await using desk = new Desk();
  const ask = (keys: string) => `printf '\\033_Gi=5,${keys};AAAA\\033\\\\'`;
  const wall = await desk.wall(["a"]);
  wall.type(
    `${
      script(
        desk,
        `${
          ask("a=q,s=1,v=1,f=24")
        }; stty raw -echo; x=$(head -c 11); stty sane; echo "$x" | cut -c 4-9`,
      )
    }\r`,
  );
  await wall.waitFor("i=5;OK");
  wall.type(`${script(desk, `${ask("a=f")}; sleep 0.1; echo sent$?`)}\r`);
  await wall.waitFor("sent0");
  await answers(wall);
  doesNotMatch(wall.text(), /ENOTSUPPORTED/);
});

Deno.test("a picture shows in a preview", async () => {
  await using desk = new Desk();
  desk.write(desk.configPath, 'pictures = "blocks"\n');
  await (await desk.probe("away")).print(PNG);
  const wall = await desk.wall(["a"], { env: { COLORTERM: "truecolor" } });
  wall.type(`${PREFIX}faway`);
  await becomes(() => blocksOn(wall), ["rrbb", "rrbb"]);
});

Deno.test("with sixel, a frame of an animation is drawn over the last, which is never erased", async () => {
  await using desk = new Desk();
  const { probe, wall } = await wallWith(desk, "sixel"),
    drawn = () => wall.written().match(/\x1bP[\d;]*q/g)?.length ?? 0;
  const frame = (red: number) => `\x1b[5;5H\x1bPq#1;2;${red};0;0${"#1!40~-".repeat(6)}\x1b\\`;
  await probe.print(frame(10));
  await until(() => drawn() === 1, "the first frame");
  const from = wall.written().length;
  for (let count = 2; count < 5; count++) {
    await probe.print(frame(20 * count));
    await until(() => drawn() === count, "the next frame");
  }
  doesNotMatch(wall.written().slice(from).replace(/\x1bP.*?\x1b\\/gs, ""), / {2}|\x1b\[\d*[XK]/);
});
