import { deepStrictEqual as same, ok, throws } from "node:assert";
import * as fc from "fast-check";
import { cellsOf, dump, output, Probe, sizes, steps, take } from "../../tests/support/emulator.ts";
import { damaged, damages, property } from "../../tests/support/fuzz.ts";
import { ByteWriter, toText } from "../bytes.ts";
import { ansiText } from "../painting/dump.ts";
import type { Terminal } from "../terminal.ts";
import { Mirror, ScreenSender } from "./screen_sync.ts";

class Client {
  readonly sender = new ScreenSender();
  readonly mirror = new Mirror();

  /** Takes one update, and returns it. */
  update(terminal: Terminal): Uint8Array {
    const out = new ByteWriter();
    this.sender.write(terminal, out);
    this.mirror.settle();
    this.mirror.apply(out.view());
    return out.view();
  }
}

function checkLevel(mirror: Mirror, terminal: Terminal): void {
  const { screen, kittyFlags, otherKeys, cursorShape } = terminal;
  same(cellsOf(mirror.lines), cellsOf(screen.lines));
  same(
    [mirror.x, mirror.y, mirror.modes, mirror.kittyFlags, mirror.otherKeys, mirror.cursorShape],
    [screen.column, screen.y, screen.modes, kittyFlags, otherKeys, cursorShape],
  );
}

property(
  "a client's screen equals the daemon's after any output and resizes, however often it looks",
  fc.tuple(sizes, steps),
  ([size, steps]) => {
    const terminal = new Probe(size);
    const clients = [new Client(), new Client(), new Client()];
    steps.forEach((step, time) => {
      take(terminal, step);
      for (const client of clients.filter((_, i) => time % (i + 1) === 0)) {
        const { mirror } = client, before = cellsOf(mirror.lines);
        client.update(terminal);
        checkLevel(mirror, terminal);
        cellsOf(mirror.lines).forEach((row, y) =>
          ok(row === before[y] || (y >= mirror.changedTop && y < mirror.changedBottom))
        );
      }
    });
  },
);

property(
  "a damaged update is refused, or shows only text and styles",
  fc.tuple(sizes, output, output, damages),
  ([size, first, second, injuries]) => {
    const terminal = new Probe(size), client = new Client(), victim = new Mirror();
    victim.apply(client.update(terminal.feed(first)));
    try {
      victim.apply(damaged(client.update(terminal.feed(second)), injuries));
    } catch (error) {
      ok(error instanceof RangeError, error as Error);
    }
    ok(victim.x < victim.cols && victim.y < victim.lines.length);
    for (const row of victim.lines) {
      const text = ansiText(row).replace(
        /\x1b\[[\d;:]*m|\x1b\]8;[^\x00-\x1f\x7f-\x9f]*\x1b\\/g,
        "",
      );
      ok(!/[\x00-\x1f\x7f-\x9f]/.test(text), JSON.stringify(text));
    }
  },
);

Deno.test("a scroll is sent as a scroll, with only the new row", () => {
  const terminal = new Probe().feed("one\r\ntwo\r\nthree\r\nfour"), client = new Client();
  client.update(terminal);
  same(toText(client.update(terminal.feed("\r\nfive"))).match(/[a-z]{3,}/g), ["five"]);
  same(client.mirror.scrolls, [{ top: 0, bottom: 4, count: 1 }]);
  same([dump(client.mirror.lines), client.mirror.scrolled], ["two|three|four|five", 1]);
});

Deno.test("a screen too large for one update arrives in several", () => {
  const terminal = new Probe({ cols: 1000, rows: 120 }), client = new Client();
  client.update(terminal.feed("\x1b[31ma\x1b[32mb".repeat(60_000)));
  ok(client.sender.unfinished);
  client.update(terminal);
  ok(!client.sender.unfinished);
  same(client.mirror.lines.map((row) => row.cells), terminal.screen.lines.map((row) => row.cells));
});

Deno.test("a longer header from a newer daemon is skipped", () => {
  const update = new Client().update(new Probe().feed("hi")), end = update[0] + 1;
  const mirror = new Mirror();
  mirror.apply(Uint8Array.of(end + 1, ...update.slice(1, end), 7, 7, ...update.slice(end)));
  same(dump(mirror.lines), "hi");
});

Deno.test("an update of an impossible size is refused", () => {
  throws(() => new Mirror().apply(Uint8Array.of(19, 255, 255, 0, 1)), /a screen of 65535x1/);
  throws(() => new Mirror().apply(Uint8Array.of(19, 0, 1, 0, 0)), /a screen of 1x0/);
});
