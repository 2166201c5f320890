import { deepStrictEqual as same, equal, ok, throws } from "node:assert";
import * as fc from "fast-check";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { damaged, damages, listOf, property } from "../tests/support/fuzz.ts";
import { type Config, DEFAULT_CONFIG, parseConfig, preferencesFor } from "./config.ts";
import { withSetting } from "./config_edit.ts";
import { parseHost } from "./host.ts";

function parse(text: string): Config {
  return parseConfig(text, "config.toml", (config) => config);
}

const SAMPLE = `prefix = "C-a"
history = 500
mouse = false
[keys]
zoom = ["f", "d"]
[colours]
rail = "Bright-Red"
focus = "#00ff80"
label = 200
[defaults]
transport = "mosh"
[hosts."me@box"]
backend = "tmux"
`;

Deno.test("an empty config gives the defaults", () => {
  same(parse("# nothing\n"), DEFAULT_CONFIG);
});

Deno.test("each setting is read", () => {
  const { prefix, keys, history, mouse, colours } = parse(SAMPLE);
  same([prefix, keys.get("zoom"), history, mouse], ["C-a", ["f", "d"], 500, false]);
  same(colours, { rail: { index: 9 }, focus: { rgb: 0x00ff80 }, label: { index: 200 } });
});

Deno.test("a host's table lies over the defaults", () => {
  const [mine, other] = ["me@box", "box"].map((line) =>
    preferencesFor(parse(SAMPLE), parseHost(line))
  );
  same([mine.backend, mine.transport, other.backend], ["tmux", "mosh", undefined]);
});

Deno.test("line ends and blank lines change nothing", () => {
  for (const end of ["\r\n", "\r", " \n\n"]) {
    same(parse(SAMPLE.replaceAll("\n", end)), parse(SAMPLE));
  }
});

const MISTAKES: [name: string, text: string, message: RegExp][] = [
  ["a misspelled key", "\nhistroy = 1", /:2: unknown key `histroy`; did you mean `history`/],
  ["a misspelled table", "mouse = true\n[key]", /:2: .*did you mean `keys`/],
  [
    "a misspelled action",
    '[scrollback_keys]\nselect_blok = "r"',
    /:2: .*did you mean `select_block`/,
  ],
  ["a misspelled colour", 'colours.rail = "gren"', /:1: .*did you mean `green`/],
  ["a short colour", '[colors]\nrail = "#fff"', /:2: `rail` must be #RRGGBB/],
  ["a quoted flag", 'mouse = "no"', /:1: `mouse` must be true or false/],
  ["a negative history", "history = -1", /:1: `history` must be a whole number/],
  ["a key that does not exist", 'prefix = "Hyper"', /:1: `prefix` must be a key/],
  ["a value where a table belongs", "keys = 1", /:1: `keys` must be a table/],
  ["a key of every object", "constructor = 1", /:1: unknown key/],
  ["broken TOML", "mouse = true\nshell = /bin/sh", /:2: /],
  ["UTF-16", "m\0o\0", /:1: the file is not UTF-8/],
  [
    "a bad value for the second host",
    '[hosts.a]\nbackend = "tmux"\n[hosts."b.c"]\nbackend = "tmx"',
    /:4: .*`tmux`/,
  ],
  ["a bad value under a literal name", "[hosts.'[::1]']\n\nbackend = 1", /:3: /],
  ["many quotes on a line", `x = [\n[${'"a",'.repeat(100)}\n]]`, /:1: unknown key `x`/],
  ["a long blank line", `${" ".repeat(500_000)}\nx = 1`, /:2: unknown key `x`/],
];

for (const [name, text, message] of MISTAKES) {
  Deno.test(`a config with ${name} is refused at its line`, () => {
    throws(() => parse(text), { message, status: BAD_INPUT });
  });
}

// deno-fmt-ignore
const NAMES = [
  "prefix", "history", "shell", "mouse", "keys", "zoom", "colours", "rail", "defaults", "hosts",
  "backend", "__proto__", '""',
];
const VALUES = ["1", "-1", "1e99", "nan", "true", '"a"', '""', "[]", "[[1]]", "{}", "2020-01-01"];
const path = fc.array(fc.constantFrom(...NAMES), { minLength: 1, maxLength: 3 })
  .map((names) => names.join("."));
const line = fc.tuple(path, fc.constantFrom(...VALUES))
  .chain(([key, value]) => fc.constantFrom(`${key} = ${value}`, `[${key}]`, `[[${key}]]`));
const texts = fc.oneof(
  listOf(line, 3).map((lines) => lines.join("\n")),
  damages.map((hurt) => new TextDecoder().decode(damaged(new TextEncoder().encode(SAMPLE), hurt))),
);

property("any config is read, or refused at one of its lines", texts, (text) => {
  try {
    parse(text);
  } catch (error) {
    ok(error instanceof MuxError, error as Error);
    const number = Number(/^config\.toml:(\d+): /.exec(error.message)?.[1]);
    ok(number >= 1 && number <= text.split(/[\r\n]/).length, error.message);
  }
}, 1000);

Deno.test("a value in quotes or in capitals is taken where that is not ambiguous", () => {
  const read = (text: string) => parseConfig(text, "", (config) => config);
  same(
    read(
      'restore = "PLACE"\nhistory = "50000"\nmouse = "False"\nbar = " Top"\ncolours.rail = "240"',
    ),
    read('restore = "place"\nhistory = 50000\nmouse = false\nbar = "top"\ncolours.rail = 240'),
  );
  throws(() => read('history = "50k"'), /whole number/);
});

Deno.test("a setting is changed in place, or added above the tables", () => {
  equal(
    withSetting("# mine\r\nrestore='off'\r\n", "restore", "history"),
    '# mine\r\nrestore = "history"\r\n',
  );
  equal(
    withSetting('[keys]\nrestore = "R"', "restore", "history"),
    'restore = "history"\n[keys]\nrestore = "R"\n',
  );
});
