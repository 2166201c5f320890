import { equal, match, ok, throws } from "node:assert";
import * as fc from "fast-check";
import { messageOf } from "../../system/errors.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { printable } from "../../term/screen/unicode.ts";
import { Terminal } from "../../term/terminal.ts";
import { property } from "../../tests/support/fuzz.ts";
import { expandFormat, type FormatScope } from "./formats.ts";
import { runsOf } from "./styles.ts";
import { parseStatements } from "./syntax.ts";

function scopeOf(values: Record<string, string>): FormatScope {
  return {
    variable: (name) => values[name],
    option: (name) => name[0] === "@" ? values[name] : undefined,
    each: () => [],
  };
}

property(
  "a value is one word of a shell, in any quotes, and no style",
  fc.tuple(
    fc.string({ unit: fc.constantFrom(..."a '\"$`\\;#{}[]()\n"), minLength: 1 }),
    fc.constantFrom("", "'", '"'),
  ),
  ([title, quote]) => {
    const line = expandFormat(`printf %s ${quote}#{title}${quote}`, scopeOf({ title }), {
      into: "shell",
    });
    equal(toText(new Deno.Command("sh", { args: ["-c", line] }).outputSync().stdout), title);
    const runs = runsOf(
      expandFormat("#{?title,#{E:title},}", scopeOf({ title }), { into: "styled" }),
      { fg: 0, bg: 0 },
    );
    equal(runs.map(({ text }) => text).join(""), printable(title));
  },
  40,
);

Deno.test("a format that feeds on itself ends", () => {
  equal(expandFormat("#{E:@a}", scopeOf({ "@a": "#{E:@a}" })), "");
  throws(() => expandFormat("#{E:@a}", scopeOf({ "@a": "#{E:@a}#{E:@a}" })), /too large/);
});

property(
  "any text is read as statements, or refused with its cause",
  fc.string({ unit: fc.constantFrom(..."ab {}'\"\\;#$\n~") }),
  (text) => {
    try {
      ok(parseStatements(text, () => "x").every(({ commands }) => commands.length > 0));
    } catch (error) {
      match(messageOf(error), /left open/);
    }
  },
);

Deno.test("a sequence in tmux's passthrough is carried out", () => {
  const terminal = new Terminal({ cols: 20, rows: 5 });
  terminal.write(toBytes("\x1bPtmux;\x1b\x1b_Ga=T,f=24,s=1,v=1;AAAA\x1b\x1b\\\x1b\\"));
  equal(terminal.imageStore?.pictures.size, 1);
});

Deno.test("a value stays one word inside a substitution, and in another shell's script", () => {
  const title = `a 'b" $(echo RAN); echo RAN`;
  for (
    const format of [
      `printf %s "$(printf %s #{title})"`,
      `printf %s "$(printf %s "#{title}")"`,
      `printf %s "$(printf %s '#{title}')"`,
      'printf %s "`printf %s #{title}`"',
      `sh -c 'printf %s #{title}'`,
      `sh -ec "printf %s #{title}"`,
      `eval 'printf %s #{title}'`,
    ]
  ) {
    const line = expandFormat(format, scopeOf({ title }), { into: "shell" });
    equal(
      toText(new Deno.Command("sh", { args: ["-c", line] }).outputSync().stdout),
      title,
      format,
    );
  }
});

Deno.test("a command's output has styles, unless it may have them from a title", () => {
  const styled = (title: string) =>
    runsOf(
      expandFormat("#(echo #{title})", scopeOf({ title }), {
        into: "styled",
        command: () => "#[bold]x",
      }),
      { fg: 0, bg: 0 },
    ).map(({ text }) => text).join("");
  equal(styled("a b"), "x");
  equal(styled("#[bold]x"), "#[bold]x");
});
