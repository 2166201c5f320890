/** `mux tmux` beside the real one, and the real tools through the shim. */

import { deepStrictEqual as same, equal, match, ok } from "node:assert";
import { existsSync } from "node:fs";
import * as fc from "fast-check";
import { parseConfig } from "../../state/config.ts";
import { readText } from "../../state/files.ts";
import { newId } from "../../system/ids.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { answers, PREFIX } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

const REAL = everyCopyOf("tmux").at(-1)!;

/** A desk whose sessions get the shim, with the tools on its PATH. */
function toolDesk(config = "", ...hosts: string[]) {
  const desk = new Desk(...hosts);
  desk.write(desk.configPath, `tmux_tools = true\n${config}`);
  return desk;
}

/** Runs a command line in both, on servers of their own, and gives what each has said. */
function pairOn(desk: Desk, stack: AsyncDisposableStack) {
  const socket = `${desk.home}/real`, name = `test-${newId()}`;
  const both = (...args: string[]) =>
    Promise.all([
      desk.run(["-u", "-S", socket, "-f", "/dev/null", ...args], { program: REAL }),
      desk.run(["tmux", "-L", name, ...args]),
    ])
      .then((all) => all.map(({ code, stdout, stderr }) => `${code} ${stdout}${stderr}`));
  stack.defer(async () => void await both("kill-server"));
  return both;
}

const { format } = fc.letrec((tie) => {
  const inner = tie("format") as fc.Arbitrary<string>,
    name = fc.constantFrom("@a", "@b", "@none", "session_name", "window_index", "pane_width");
  const around = (parts: fc.Arbitrary<string>[], join: (...texts: string[]) => string) =>
    fc.tuple(...parts).map((texts) => join(...texts));
  return {
    format: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("x", "0", "12", "#S", "#I", "##", "#,", "é", " "),
      name.map((one) => `#{${one}}`),
      around([inner, inner], (a, b) => a + b),
      around([name, inner, inner], (test, a, b) => `#{?${test},${a},${b}}`),
      around(
        [fc.constantFrom("==", "!=", "<", ">=", "||", "&&"), inner, inner],
        (how, a, b) => `#{${how}:${a},${b}}`,
      ),
      around([
        fc.constantFrom(
          "=3",
          "=-4",
          "=/2/~",
          "p9",
          "p-9",
          "n",
          "w",
          "b",
          "d",
          "q",
          "s/o/0/",
          "s|(u)(s)|\\2\\1|;=6",
        ),
        name,
      ], (how, one) => `#{${how}:${one}}`),
      around(
        [fc.constantFrom("+", "-", "*", "m", "<"), fc.constantFrom("7", "#{pane_width}")],
        (how, a) => `#{e|${how}:${a},3}`,
      ),
      around(
        [fc.constantFrom("m:*o*", "m/r:^/u", "m/i:*FOO"), name],
        (how, one) => `#{${how},#{${one}}}`,
      ),
    ),
  };
});

testWith(["tmux"], "formats expand as tmux expands them (seeded)", async () => {
  await using desk = new Desk();
  await using stack = new AsyncDisposableStack();
  const both = pairOn(desk, stack), formats = await fc.sample(format, { seed: 27, numRuns: 60 });
  const setUp = [
    "new",
    "-d",
    "-s",
    "work",
    ";",
    "set",
    "-g",
    "@a",
    "/usr/lo cal/foo",
    ";",
    "set",
    "-g",
    "@b",
    "0",
  ];
  const [real, ours] = await both(
    ...setUp,
    ...formats.flatMap((one) => [";", "display", "-p", `[${one}]`]),
  );
  const byFormat = (text: string) => text.split("\n").map((line, i) => `${formats[i]} → ${line}`);
  same(byFormat(ours), byFormat(real));
});

testWith(
  ["tmux"],
  "sequences of commands leave the windows and panes that they leave in tmux (seeded)",
  async () => {
    await using desk = new Desk();
    await using stack = new AsyncDisposableStack();
    const both = pairOn(desk, stack);
    const lines = fc.constantFrom(
      ...[
        "neww -n w",
        "neww -d -n d",
        "neww -t :5 -n five",
        "neww -a -n after",
        "neww -d -b -n before",
        "killw -t :5",
        "movew -t :7",
        "movew -r",
        "selectw -t :0",
      ],
      ...[
        "splitw -h",
        "splitw -d -l 30%",
        "splitw -b",
        "selectp -t 1",
        "selectp -t {right}",
        "killp -t 1",
        "swapp -U",
        "next",
        "last",
      ],
      ...[
        "renamew logs",
        "selectl tiled",
        "selectl even-horizontal",
        "has -t nope",
        "selectw -t =lo",
        "breakp -d -n out -s :0.1",
      ],
    );
    const state = [
      "lsp",
      "-a",
      "-F",
      "#S:#I.#P #W #{window_active}#{pane_active} #{pane_width}x#{pane_height}",
    ];
    await both("new", "-d", "-s", "work", "-n", "first", "-x", "200", "-y", "60");
    const done: string[] = [];
    for (const line of await fc.sample(lines, { seed: 27, numRuns: 30 })) {
      // The sizes that are left after a pane has gone are each program's own.
      const evened = /^(killp|breakp)/.test(line)
        ? [";", "selectl", "-t", line.startsWith("k") ? ":" : ":0", "tiled"]
        : [];
      const [real, ours] = await both(...line.split(" "), ...evened, ";", ...state);
      equal(ours, real, `${[...done, line].join("; ")}\n${real}\n${ours}`);
      done.push(line);
    }
  },
);

testWith(
  ["tmuxp", "tmuxinator"],
  "tmuxp and tmuxinator start their projects as workspaces",
  async () => {
    await using desk = toolDesk();
    await desk.create("a");
    desk.write(
      `${desk.home}/p.yaml`,
      "session_name: api\nwindows:\n- window_name: code\n  layout: main-vertical\n  panes: [echo one-$((1+1)), echo two, echo three]\n",
    );
    desk.write(
      `${desk.home}/t.yml`,
      "name: web\nwindows:\n- editor:\n    layout: tiled\n    panes: [echo four, echo five]\n- logs: echo six-$((3+3))\n",
    );
    await desk.mux(
      "a",
      "run",
      "a",
      "--",
      "tmuxp load -d p.yaml && tmuxinator start -p t.yml --no-attach --suppress-tmux-version-warning",
    );
    equal(
      await desk.mux("tmux", "lsw", "-a", "-F", "#S #W #{window_panes}"),
      "api code 3\nweb editor 2\nweb logs 1\n",
    );
    for (const [target, text] of [["api:code.0", "one-2"], ["web:logs", "six-6"]]) {
      await until(
        async () => (await desk.mux("tmux", "capturep", "-p", "-t", target)).includes(text),
        text,
      );
    }

    match((await desk.run(["tmux", "kill-server"])).stderr, /refused/);
    match((await desk.run(["tmux", "pipe-pane"])).stderr, /does not have pipe-pane/);
  },
);

testWith(
  ["fzf", "nvim", "sshd"],
  "fzf opens its popup, from a remote pane too, and Neovim copies and pastes",
  async () => {
    await using far = await Sshd.start();
    await using desk = toolDesk("", far.clientConfig());
    const wall = await desk.wall(["a"]), [fzf] = everyCopyOf("fzf");
    const pick = async (word: string) => {
      wall.type(`echo "got $(printf 'no\\n${word}\\n' | ${fzf} --tmux 40,10)"\r`);
      await wall.waitFor("2/2");
      wall.type(word);
      await wall.waitFor("1/2");
      wall.type("\r");
      await wall.waitFor(`got ${word}`);
    };
    await pick("near");
    wall.type(
      `nvim --clean -c 'call setreg("+", "yanked")' -c 'sleep 300m' -c q; tmux show-buffer; echo; echo done$?\r`,
    );
    await wall.waitFor(/^yanked\s+done0/m);
    ok(wall.written().includes(`]52;c;${btoa("yanked")}`));
    wall.type(`tmux set-buffer past$((1+1)); nvim --clean -c 'normal "+p'\r`);
    await wall.waitFor(/^past2/m);
    wall.type(":q!\r");
    await wall.waitFor("tmux set-buffer");
    await answers(wall);
    await desk.mux("w", "new_tab", "far", "--host", "box");
    await wall.waitFor("2 far");
    wall.type(`${PREFIX}>`);
    await wall.waitFor(/box#0 ━/);
    await answers(wall);
    await pick("far");
    wall.type("tmux list-buffers; tmux lsp -a -F 'on #{pane_host} in #W'; echo end$?\r");
    await wall.waitFor(/\$\?\s+on local in far\s+end0/);
  },
);

testWith(
  ["vim"],
  "keys run tmux's commands, pass to named programs, and the bar follows its formats",
  async () => {
    await using desk = toolDesk(`bar_left = "[#S #{pane_title}]"
bar_right = "#(echo ran #{pane_title} > $HOME/seen; echo fine)"
bar_tab_current = "<#I:#W>"
[keys]
"tmux split-window -h ; rename-window 'two #{window_panes}'" = "v"
last_pane = 'C-\\'
send_prefix = "a"
[direct_keys]
focus_left = "C-h"
[pass_keys]
"C-h" = ["vim"]
`);
    const probe = await desk.probe("p"),
      wall = await desk.wall(["p"]),
      hostile = "#[fg=red]#{pid}$(touch x)'";
    await probe.print(`\x1b]2;${hostile}\x07`);
    await wall.waitFor(`[default ${hostile}]<1:main>`);
    await until(
      () => readText(`${desk.home}/seen`) === `ran ${hostile}\n`,
      "the title as one word",
    );
    await wall.waitFor(/fine *$/);
    wall.type(`${PREFIX}a`);
    await probe.receives("\x1c");
    wall.type(`${PREFIX}v`);
    await wall.waitFor("<1:two 2>");
    wall.type(`vim -u NONE -N -c 'nnoremap <C-h> :echo "mapped"<CR>'\r`);
    await wall.waitFor(/2 local#0 .*vim[^]*~/);
    wall.type("\x08");
    await wall.waitFor(/mapped *$/m);
    wall.type(`${PREFIX}${PREFIX}z`);
    await probe.receives("z");
  },
);

Deno.test("a config is imported without running anything, and what is left says why", async () => {
  await using desk = new Desk();
  desk.write(desk.configPath, "history = 77\n");
  desk.write(
    `${desk.home}/.tmux.conf`,
    "\ufeff" + String.raw`set -g prefix C-a # mine
unbind C-b
set -sg escape-time 0
is_vim="ps -o comm= -t '#{pane_tty}' | grep -q vim"
bind -n C-h if-shell "$is_vim" "send-keys C-h" "select-pane -L"
bind | split-window -h \
  -c "#{pane_current_path}"
bind -r K {
  kill-window
}
bind -T copy-mode-vi v send -X begin-selection
set -g status-bg blue
if-shell "touch ${"$"}HOME/ran" "set -g mouse off"
source-file ~/.tmux.conf
`.replaceAll("\n", "\r\n"),
  );
  const outcomes = JSON.parse(await desk.mux("import", "tmux", "--write", "--json"));
  same(outcomes.map(({ result }) => result[0]).join(""), "ccnnccccclc");
  const config = parseConfig(readText(desk.configPath), "", (config) => config);
  same([config.prefix, config.history, config.bar_style, config.pass_keys.has("C-h")], [
    "C-a",
    77,
    "bg=blue",
    true,
  ]);
  same([
    config.keys.get("split_beside"),
    config.keys.get("tmux kill-window"),
    config.direct_keys.get("focus_left"),
  ], [["%", "|"], ["K"], ["C-h"]]);
  same(config.repeat_keys, ["K"]);
  match(readText(desk.configPath), /# left, since its test would have to be run:\n# +if-shell/);
  same([readText(`${desk.configPath}.before-tmux`), existsSync(`${desk.home}/ran`)], [
    "history = 77\n",
    false,
  ]);
});

Deno.test("keys follow a new pane along a line and in a hook, and a session off the wall must name its target", async () => {
  await using desk = new Desk();
  desk.write(desk.configPath, "tmux_tools = true");
  const wall = await desk.wall(["a"]);
  const holding = async (text: string) => {
    const screens = await Promise.all(
      (await desk.names()).map(async (name) => [name, await desk.mux("a", "capture", name)]),
    );
    return screens.filter(([, screen]) => screen.includes(text)).map(([name]) => name);
  };
  wall.type('tmux splitw \\; send "echo first$((1+1))" Enter\r');
  await becomes(() => holding("first2"), ["0"]);
  await desk.mux("tmux", "set-hook", "-g", "after-split-window", "send 'echo hook$((1+1))' Enter");
  await desk.mux("tmux", "splitw", "-d");
  await becomes(() => holding("hook2"), ["1"]);
  await desk.create("away");
  const { code, stdout } = await desk.run(["a", "run", "away", "--", "tmux", "kill-pane"]);
  same([code, /needs -t/.test(stdout), (await desk.names()).length], [1, true, 4]);
});

Deno.test("an imported key that stops a broadcast never starts one", async () => {
  await using desk = new Desk();
  desk.write(
    `${desk.home}/.tmux.conf`,
    "bind e setw synchronize-panes on\nbind E setw synchronize-panes off\nset -g message-style fg=colour2,bg=colour0",
  );
  await desk.mux("import", "tmux", "--write");
  same(parseConfig(readText(desk.configPath), "", ({ colours }) => colours.notice), { index: 2 });
  const wall = await desk.wall(["a", "b"]),
    format = "#{pane_synchronized}#{m/r:(a+)+$," + "a".repeat(99) + "b}";
  for (const [keys, shown] of [["ee", "10\n"], ["EE", "00\n"]]) {
    wall.type([...keys].map((key) => `\x02${key}`).join(""));
    await answers(wall);
    equal(await desk.mux("tmux", "display", "-p", format), shown);
  }
});

testWith(["tmux"], "a pane's modes, scroll region and history read as in tmux", async () => {
  await using desk = new Desk();
  await using stack = new AsyncDisposableStack();
  const both = pairOn(desk, stack);
  const names =
    "cursor_flag insert_flag keypad_cursor_flag keypad_flag origin_flag wrap_flag mouse_any_flag " +
    "mouse_button_flag mouse_standard_flag mouse_sgr_flag scroll_region_upper scroll_region_lower history_size";
  await both(
    "new",
    "-d",
    String.raw`seq 30; printf '\033[?25l\033[?1h\033[?1002h\033[?1006h\033[3;9r'; cat`,
  );
  const read = () => both("display", "-p", names.replace(/\w+/g, "#{$&}"));
  await becomes(read, Array(2).fill("0 0 0 1 0 0 1 1 1 0 1 2 8 7\n"));
});

Deno.test("a command with no target follows its caller's own moves of the focus, and never the person's", async () => {
  await using desk = toolDesk();
  const wall = await desk.wall(["a", "b"]);
  const inA = (line: string) => desk.mux("a", "run", "a", "--", line);
  const own = await inA("echo $TMUX_PANE");
  wall.type(`${PREFIX}2`);
  await becomes(() => inA("tmux display -p '#{pane_active} #D'"), `0 ${own}`);
  const [made, meant] = (await inA("tmux splitw -P -F '#D'; tmux display -p '#D'")).split("\n");
  equal(meant, made);
  wall.type(`${PREFIX}1`);
  await becomes(() => inA("tmux display -p '#D'"), own);
  wall.type(`${PREFIX}2`);
  await becomes(() => inA("tmux display -p '#{pane_active} #D'"), `0 ${own}`);
});

Deno.test("a script's keys go to a scrollback that a script has opened, and past the person's", async () => {
  await using desk = toolDesk();
  await desk.wall(["a"]);
  await desk.mux("a", "run", "a", "--", "seq 200");
  const read = (...args: string[]) =>
    desk.mux("tmux", ...args, ";", "display", "-p", "#{pane_in_mode} #{scroll_position}");
  equal(await read("copy-mode", ";", "send", "-X", "-N", "3", "scroll-up"), "1 3\n");
  equal(await read("send", "C-d"), "1 0\n");
  equal(await read("send", "q"), "0 \n");
  equal(await desk.mux("a", "run", "a", "--", "echo $TERM_PROGRAM"), "tmux\n");
  await desk.mux("tmux", "send", "");
  await desk.mux("w", "scroll", "--pane", "local#a");
  await desk.mux("tmux", "send", "echo typed$((1+1))", "Enter");
  await desk.mux("a", "wait", "a", "--text", "typed2");
});

testWith(
  ["tmux"],
  "a separate server types in synchronized panes, and goes with its last session",
  async () => {
    await using desk = new Desk();
    await using stack = new AsyncDisposableStack();
    const both = pairOn(desk, stack);
    await both(
      "new",
      "-d",
      "cat",
      ";",
      "splitw",
      "cat",
      ";",
      "setw",
      "synchronize-panes",
      "on",
      ";",
      "send",
      "hello",
    );
    const read = async (pane: string) =>
      (await both("capturep", "-p", "-t", pane)).map((text) => text.trim());
    for (const pane of ["0.0", "0.1"]) await becomes(() => read(pane), ["0 hello", "0 hello"]);
    const pid = parseInt((await both("display", "-p", "#{pid}"))[1].slice(2));
    await both("send", "C-c");
    await until(() => !existsSync(`/proc/${pid}/exe`), "the daemon has gone");
  },
);

testWith(
  ["tmux"],
  "with no client, a separate server has its config's options, hooks, marks and zoom as tmux does",
  async () => {
    await using desk = new Desk();
    await using stack = new AsyncDisposableStack();
    const both = pairOn(desk, stack), config = `${desk.home}/conf`;
    desk.write(config, "set -g base-index 3\nbind x kill-pane\n");
    await both("-f", config, "new", "-d", "cat", ";", "splitw", "-h", "cat");
    for (
      const line of [
        "display -p #I",
        "neww -d -b cat ; display -p #I",
        "resizep -Z ; display -p #{window_zoomed_flag}:#{pane_width}",
        "selectp -t 0 ; display -p #{window_zoomed_flag}:#{pane_width}",
        "selectp -m -t 1 ; display -p -t ~ #P#{pane_marked}",
        "set-hook -g session-renamed selectp ; show-hooks -g session-renamed",
        "set status-style nonsense",
        "display a b",
      ]
    ) {
      const [real, ours] = await both(...line.split(" "));
      equal(ours, real, line);
    }
    await both("set", "-g", "remain-on-exit", "on", ";", "neww", "-d", "-t", ":9", "exit 3");
    await becomes(() => both("display", "-p", "-t", ":9", "#{pane_dead_status}"), [
      "0 3\n",
      "0 3\n",
    ]);
    match((await both("display", "-p", "#{pane_tty}"))[1], /^0 \/dev\/(pts\/|ttys)\d+\n$/);
  },
);

Deno.test("kill-server never takes a state folder that is not a separate server's", async () => {
  await using desk = new Desk();
  await desk.create("a");
  await desk.mux("w", "add", "local#a");
  const { stderr } = await desk.run(["tmux", "kill-server"], {
    env: { MUX_TMUX_SOCKET: `${desk.home}/x` },
  });
  match(stderr, /refused/);
  same(desk.saved(), ["a"]);
});

Deno.test("a config with a syntax error is named, and a separate server still starts", async () => {
  await using desk = new Desk();
  const server = ["tmux", "-L", `test-${newId()}`];
  desk.write(`${desk.home}/.tmux.conf`, "set -g status-left 'open\n");
  const { code, stderr } = await desk.run([...server, "new", "-d", "cat"]);
  await desk.mux(...server, "kill-server");
  same([code, /\.tmux\.conf: syntax error/.test(stderr)], [0, true]);
});
