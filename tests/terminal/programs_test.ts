/** Real programs, each run on a bare terminal and in a pane of the same size, and compared. */

import { deepStrictEqual as same } from "node:assert";
import { isDeepStrictEqual } from "node:util";
import xterm from "@xterm/headless";
import { toText } from "../../term/bytes.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Desk } from "../support/desk.ts";
import { type Screen, until } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { PREFIX, script, untilLive } from "../support/remote.ts";

const size = { cols: 80, rows: 24 };

/** What to type, or a new size, and text that shows that the program has dealt with it. */
type Step = [action: string | typeof size, awaited: string | RegExp];

/** The rows from `top` on, with each change of style spelled out, and then the cursor. */
function picture(terminal: xterm.Terminal, top: number, reversed = false): string[] {
  const { active } = terminal.buffer;
  const rows = Array.from({ length: terminal.rows - top }, (_, y) => {
    const line = active.getLine(active.baseY + top + y)!;
    let row = "", last = "";
    for (let x = 0; x < terminal.cols; x++) {
      const cell = line.getCell(x)!, text = cell.getChars() || " ";
      if (cell.getWidth() === 0) continue;
      // A blank shows neither its ink nor its weight.
      const inverse = Boolean(cell.isInverse()) !== reversed;
      const inked = text !== " " || inverse || cell.isUnderline();
      const flags = {
        b: cell.isBold(),
        d: cell.isDim(),
        i: cell.isItalic(),
        u: cell.isUnderline(),
        r: inverse,
      };
      const style = [
        ...inked && !cell.isFgDefault() ? [`fg${cell.getFgColor()}`] : [],
        ...cell.isBgDefault() ? [] : [`bg${cell.getBgColor()}`],
        ...Object.entries(flags).flatMap(([name, on]) => inked && on ? [name] : []),
      ].join();
      row += (style === last ? "" : `{${last = style}}`) + text;
    }
    return row.trimEnd();
  });
  return [...rows, `cursor ${Math.min(active.cursorX, terminal.cols - 1)},${active.cursorY - top}`];
}

/** Waits until the pane that starts `top` rows down looks as `wanted` does. */
async function lookAlike(
  wall: Screen,
  top: number,
  wanted: () => string[],
  step: string,
): Promise<void> {
  await until(() => isDeepStrictEqual(picture(wall.terminal, top), wanted()), "the same screen")
    .catch(() => same(picture(wall.terminal, top).concat(step), wanted().concat(step)));
}

/** Takes both screens through `steps`. The pane starts `top` rows down. */
async function compare(bare: Screen, wall: Screen, top: number, steps: Step[]): Promise<void> {
  for (const [action, awaited] of steps) {
    for (const [screen, extra] of [[bare, 0], [wall, top]] as const) {
      if (typeof action === "string") screen.type(action);
      else screen.resize({ ...action, rows: action.rows + extra });
    }
    await Promise.all([bare.waitFor(awaited), wall.waitFor(awaited)]);
    await lookAlike(wall, top, () => picture(bare.terminal, 0), `${awaited}`);
  }
}

/** Runs the shell command `command` both ways. */
async function bothWays(box: Desk, command: string, steps: Step[]): Promise<Screen[]> {
  box.env.COLORTERM = "truecolor";
  box.write(box.configPath, 'bar = "off"');
  const program = script(box, `${command}\necho finished; read line`);
  const bare = box.open([], { program, size });
  const wall = box.open(["-s", "a"], {
    size: { ...size, rows: size.rows + 1 },
    env: { SHELL: program },
  });
  await untilLive(wall, 1);
  await compare(bare, wall, 1, steps);
  return [bare, wall];
}

/** A file of C with tabs, long lines, wide characters and accents. */
function writeSample(box: Desk): void {
  const line = (n: number): string =>
    `int value${n} = ${n};\t/* 界面 e\u0301 ${"long ".repeat(n % 7 === 0 ? 25 : 1)}*/\n`;
  box.write(`${box.home}/sample.c`, Array.from({ length: 300 }, (_, i) => line(i + 1)).join(""));
}

const VIM =
  "vim -N -n -u NONE -i NONE -c 'syntax on | set number hlsearch background=dark ruler' sample.c";
const VIM_STEPS: Step[] = [
  ["", "value12 "],
  ["\x06\x05\x05\x05", "value35 "],
  ["/value15\r", "/value15"],
  ["3ddOtyped 界", /typed 界[^]*INSERT/],
  ["\x1b:redraw | echo 5*5\r", /\n25 /],
  [":vsplit | split | set cursorline\r", /sample.c \[\+\][^]*sample.c \[\+\].*sample.c/],
  ["G\x19\x19\x19:redraw | echo 6*7\r", /\n42/],
];

testWith(["vim"], "vim looks the same in a pane", async () => {
  await using box = new Desk();
  writeSample(box);
  await bothWays(box, `echo before; ${VIM}`, [
    ...VIM_STEPS,
    [":set termguicolors | colorscheme desert | redraw | echo 7*8\r", /\n56/],
    [{ cols: 100, rows: 30 }, /^.{99}%$/m],
    [":redraw | echo &columns &lines\r", "100 30"],
    [":qa!\r", /before\n+finished/],
  ]);
});

testWith(["less"], "less looks the same in a pane", async () => {
  await using box = new Desk();
  writeSample(box);
  await bothWays(box, "echo before; LESSHISTFILE=- less -M sample.c", [
    ["", "lines 1-"],
    ["jjjj", "lines 5-"],
    ["kk\x1bOA", "lines 2-"],
    ["/value14\r", "lines 14-"],
    ["G", "(END)"],
    ["g", "lines 1-"],
    [{ cols: 50, rows: 15 }, "lines 1-11/"],
    ["q", /before\s+finished/],
  ]);
});

testWith(["htop"], "htop looks the same in a pane", async () => {
  await using box = new Desk();
  // Only meters and columns that stand still, and one process that does too.
  const settings =
    "fields=0 48 1\ncolumn_meters_0=Hostname\ncolumn_meter_modes_0=2\ncolumn_meters_1=Blank\ncolumn_meter_modes_1=2\n";
  box.write(
    `${box.home}/htoprc`,
    `config_reader_min_version=3\nheader_layout=two_50_50\n${settings}`,
  );
  await box.create("still", ["sleep", "1000"]);
  await bothWays(box, `HTOPRC=htoprc htop -p ${(await box.session("still")).pid}`, [
    ["", "sleep 1000"],
    ["h", "CPU usage bar"],
    [" ", "sleep 1000"],
    ["\x1bOQ", "Categories"],
    ["\x1bOB\x1bOB", "Meters"],
  ]);
});

const SHELLS = {
  bash: "PS1='\\[\\e[32m\\]ready\\[\\e[m\\]> ' HISTFILE= bash --norc",
  zsh: "PS1='%F{green}ready%f> ' RPS1='right' zsh -f -o emacs",
  fish:
    `fish -N -P -C 'function fish_prompt; set_color green; echo -n "ready> "; end; set fish_greeting'`,
};

for (const [shell, command] of Object.entries(SHELLS)) {
  testWith([shell], `${shell} edits, completes and recalls the same in a pane`, async () => {
    await using box = new Desk();
    for (const name of ["choice-one", "choice-two"]) box.write(`${box.home}/in/${name}`, "");
    await bothWays(box, command, [
      ["", "ready>"],
      ["seq 40\r", /40\s+ready>/],
      [`echo ${"wide界 ".repeat(20)}end`, "end"],
      ["\x01\x06\x06\x06\x06 first", "echo first"],
      ["\r", /\nfirst wide[^]*ready>/],
      ["\x1b[A", /\nfirst wide[^]*echo first/],
      ["\x05\x15ls in/choice-", "ls in/choice-"],
      ["\t\t", "choice-two"],
      ["\x05\x15\x0cprintf 'no line end'\r", /^no line end/m],
    ]);
  });
}

/** xterm.js leaves out two things that vttest needs: DECCOLM clears, and DECSCNM reverses. */
async function pictureOnVt100(output: string): Promise<string[]> {
  const terminal = new xterm.Terminal({ ...size, allowProposedApi: true });
  const cleared = output.replace(/\x1b\[\?3[hl]/g, "\x1b[r\x1b[2J\x1b[H");
  await new Promise<void>((resolve) => terminal.write(cleared, resolve));
  return picture(terminal, 0, output.lastIndexOf("\x1b[?5h") > output.lastIndexOf("\x1b[?5l"));
}

const VTTEST_PAGES = { "cursor movement": ["1", 6], "screen feature": ["2", 15] } as const;

for (const [name, [choice, pages]] of Object.entries(VTTEST_PAGES)) {
  testWith(["vttest"], `vttest's ${name} pages look the same in a pane`, async () => {
    await using box = new Desk();
    const [bare, wall] = await bothWays(box, "vttest 24x80.80", [["", "Enter choice number"]]);
    // Some pages look like the one before, so they are counted in what the program prints.
    let printed = "";
    const connection = await box.connect(),
      output = (bytes: Uint8Array): void => void (printed += toText(bytes));
    await new Attachment(connection, { name: "a", output: "raw" }, { output }).ready;
    for (let page = 1; page <= pages; page++) {
      for (const screen of [bare, wall]) screen.type(page === 1 ? `${choice}\r` : "\r");
      const isDrawn = (text: string): boolean => text.split("<RETURN>").length > page;
      await until(() => isDrawn(printed) && isDrawn(bare.written()), `page ${page}`);
      const wanted = await pictureOnVt100(bare.written());
      await lookAlike(wall, 1, () => wanted, `page ${page}`);
    }
    connection.close();
    // The menu shows that no page was left out.
    wall.type("\r");
    await wall.waitFor("Enter choice number");
  });
}

/** A tmux with a socket of its own, which ends with its terminal. */
function tmux(box: Desk, settings: string): string {
  const path = `${box.home}/tmux.conf`;
  box.write(
    path,
    `set -g exit-unattached on\nset -s escape-time 10\nset -g assume-paste-time 0\n${settings}\n`,
  );
  return `tmux -u -f ${path} -S ${box.home}/tmux$$.sock`;
}

testWith(["tmux", "vim"], "tmux looks the same in a pane", async () => {
  await using box = new Desk();
  writeSample(box);
  const settings =
    "set -g status-right ''\nset -g automatic-rename off\nset -g default-shell /bin/sh";
  await bothWays(box, `${tmux(box, settings)} new -n main "${VIM}"`, [
    ...VIM_STEPS,
    ["\x02%", /│\$/],
    ["seq 100\r", /│100 *\n.*│\$/],
    ["\x02z", "main*Z"],
    ["\x02z\x02[\x1b[5~", /\[\d+\/\d+\]/],
  ]);
});

testWith(
  ["tmux", "vim"],
  "a wall inside tmux shows what a program shows in tmux alone",
  async () => {
    await using box = new Desk();
    writeSample(box);
    box.env.COLORTERM = "truecolor";
    box.write(box.configPath, 'bar = "off"');
    const start = tmux(box, "set -g status off\nset -g default-shell /bin/sh");
    const program = script(box, `TERM=xterm-256color ${VIM}`);
    const bare = box.open([], { program: script(box, `${start} new ${program}`), size });
    const wall = box.open([], {
      program: script(box, `${start} new 'SHELL=${program} mux; echo left $?; read line'`),
      size: { ...size, rows: size.rows + 1 },
    });
    await untilLive(wall, 1);
    await compare(bare, wall, 1, VIM_STEPS);
    wall.type(`${PREFIX}d`);
    await wall.waitFor(/^left 0\s*$/);
  },
);
