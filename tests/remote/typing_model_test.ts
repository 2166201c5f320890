/** The outbox, the predictor and the daemon's typist, around a model of a line editor and of a link. */

import * as fc from "fast-check";
import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { InputStream, InputStreams } from "../../daemon/session/input_streams.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { plainText } from "../../term/painting/dump.ts";
import { Outbox } from "../../wall/panes/outbox.ts";
import { Predictor } from "../../wall/widgets/prediction/predictor.ts";
import { FakeClock } from "../support/clock.ts";
import { Probe } from "../support/emulator.ts";
import { between, listOf, property } from "../support/fuzz.ts";

const SIZE = { cols: 40, rows: 4 };

class Far {
  readonly clock = new FakeClock();
  readonly terminal = new Probe(SIZE);
  readonly pty = { handlesKeys: false, readsLines: false, foreground: 1, pid: 1 };
  readonly typing = new InputStreams(this.pty, this.terminal);
  readonly outbox = new Outbox(() => this.clock.now());
  /** What the program has read, what it should have, and each row that was ever guessed. */
  read = "";
  owed = "";
  guesses: string[] = [];
  drops = 0;
  tripMs = 200;
  #line = "";
  #at = 0;
  #isSecret = false;
  #link;
  #shown;
  predictor = new Predictor();

  constructor() {
    this.#prompt();
    this.redial();
  }

  /** What is on its way is lost. */
  strand() {
    this.#link.isDead = true;
  }

  redial() {
    if (this.#link) this.strand();
    const { offset, bytes } = this.outbox.resume(true);
    const inputStream = new InputStream(
      this.typing,
      "me",
      offset,
      () => this.#paint(link),
      this.clock,
    );
    const link = this.#link = { inputStream, isDead: false, up: 0, down: 0 };
    this.predictor = new Predictor();
    this.#paint(link);
    if (bytes) return this.#send(bytes);
    this.drops++;
    this.owed = this.read;
  }

  type(key: string) {
    this.owed += key;
    this.outbox.add(toBytes(key), this.clock.now());
    this.#send(toBytes(key));
    this.predictor.typed(key, this.outbox.sent);
    this.#look();
  }

  /** The cursor's row and column, as the person sees them. */
  get seen() {
    const { row, x } = this.predictor.guess ?? this.#shown;
    return [plainText(row), x];
  }

  get real() {
    return [plainText(this.terminal.lines[this.terminal.y]), this.terminal.x];
  }

  #carry(link, way: "up" | "down", arrive: () => void) {
    link[way] = Math.max(link[way], this.clock.now() + this.tripMs / 2);
    this.clock.after(link[way] - this.clock.now(), () => link.isDead || arrive());
  }

  #send(bytes: Uint8Array) {
    const link = this.#link;
    this.#carry(link, "up", () => {
      const fresh = link.inputStream.take(bytes);
      this.typing.typed(fresh, 1);
      for (const [key] of toText(fresh).matchAll(/\x1b\[.|[^]/gu)) this.#edit(key);
      this.#paint(link);
    });
  }

  #paint(link) {
    const { x, y, lines } = this.terminal, line = { row: lines[y].clone(), x, y };
    const receipt = link.inputStream.nextReceipt();
    this.#carry(link, "down", () => {
      if (receipt) this.outbox.acknowledge(receipt);
      this.predictor.painted(this.#shown = line, this.outbox.receipt);
      this.#look();
    });
  }

  #look() {
    if (this.predictor.guess) this.guesses.push(plainText(this.predictor.guess.row));
  }

  #prompt() {
    this.terminal.feed("$ ");
    this.typing.note({ kind: "prompt", isOwn: true });
  }

  /** A line that ends in `!` asks for a secret. */
  #edit(key: string) {
    this.read += key;
    if (key === "\r") {
      this.#isSecret = this.#line.endsWith("!");
      [this.#line, this.#at] = ["", 0];
      this.terminal.feed("\r\n");
      return this.#isSecret ? this.terminal.feed("Password: ") : this.#prompt();
    }
    if (this.#isSecret) return;
    let head = this.#line.slice(0, this.#at), tail = this.#line.slice(this.#at);
    if (key === "\x7f") head = head.slice(0, -1);
    else if (key === "\x15") head = "";
    else if (key === "\x1b[D") [head, tail] = [head.slice(0, -1), head.slice(-1) + tail];
    else if (key === "\x1b[C") [head, tail] = [head + tail.slice(0, 1), tail.slice(1)];
    else if (this.#line.length < 30) head += key;
    [this.#line, this.#at] = [head + tail, head.length];
    this.terminal.feed(`\r$ ${this.#line}\x1b[K\x1b[${3 + this.#at}G`);
  }
}

const keys = fc.constantFrom(..."abcé -", "\x7f", "\x15", "\r", "\x1b[D", "\x1b[C");

const steps = listOf(
  fc.oneof(
    { weight: 10, arbitrary: keys.map((key) => (far: Far) => far.type(key)) },
    { weight: 5, arbitrary: between(1, 400).map((ms) => (far: Far) => far.clock.pass(ms)) },
    between(0, 600).map((ms) => (far: Far) => void (far.tripMs = ms)),
    fc.constantFrom((far: Far) => far.strand(), (far: Far) => far.redial()),
    fc.constant((far: Far) => far.clock.pass(20_000)),
  ),
  60,
);

property(
  "whatever the keys, delays and cuts, each key arrives once and in order or is said to be dropped, and the screen settles",
  steps,
  async (steps) => {
    const far = new Far();
    await far.clock.pass(200);
    for (const step of steps) {
      await step(far);
      ok(far.owed.startsWith(far.read));
    }
    await far.clock.pass(2000);
    if (far.read === far.owed && far.outbox.receipt?.settled === far.outbox.sent) {
      same(far.seen, far.real);
    }
    far.redial();
    await far.clock.pass(2000);
    equal(far.read, far.owed);
    same(far.seen, far.real);
  },
  150,
);

property(
  "a secret is never guessed, however early it is typed",
  fc.tuple(between(0, 600), listOf(between(0, 300), 24)),
  async ([tripMs, gaps]) => {
    const far = new Far();
    far.tripMs = tripMs;
    await far.clock.pass(600);
    for (const [i, key] of [..."ls\rsu!\rSECRET\rab!\rXY\r"].entries()) {
      far.type(key);
      await far.clock.pass(gaps[i] ?? 0);
    }
    await far.clock.pass(2000);
    ok(far.guesses.length > 0);
    same(far.guesses.filter((row) => /[SECRTXY]/.test(row)), []);
  },
  150,
);

Deno.test("at a prompt, letters, Backspace and the arrows show before any answer", async () => {
  const far = new Far();
  await far.clock.pass(200);
  const seen = ["a", "c", "\x1b[D", "b", "\x1b[C", "\x7f"].map((key) => (far.type(key), far.seen));
  same(seen, [["$ a", 3], ["$ ac", 4], ["$ ac", 3], ["$ abc", 4], ["$ abc", 5], ["$ ab", 4]]);
  equal(far.read, "");
});

Deno.test("keys outlast 30 s of a dead link, and no longer", async () => {
  for (const [ms, read, drops] of [[30_000, "ab", 0], [30_001, "", 1]] as const) {
    const far = new Far();
    far.strand();
    far.type("a");
    await far.clock.pass(ms);
    far.type("b");
    far.redial();
    await far.clock.pass(1000);
    same([far.read, far.drops], [read, drops]);
  }
});
