/** Shells as people set them up: the hooks change nothing that shows, and no state hangs on a mark. */

import { deepStrictEqual as same, doesNotMatch, equal, match, ok } from "node:assert";
import { toBytes } from "../../term/bytes.ts";
import { plainText } from "../../term/painting/dump.ts";
import { DEFAULT_SIZE } from "../../term/screen/cell.ts";
import { ENDED, STATUS_SHIFT } from "../../term/screen/prompt.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";

const FISH = "config/fish/config.fish";
const FILE_OF = { bash: ".bash_profile", zsh: ".zshrc", fish: FISH };
const PLAIN = {
  bash: "PS1='> '",
  zsh: "PS1='> '; unsetopt prompt_sp",
  fish:
    "set fish_greeting; set fish_autosuggestion_enabled 0; function fish_prompt; echo '> '; end",
};
/** bash-preexec's way of running its hooks first, and the user's own command after them. */
const PREEXEC =
  `bash_preexec_imported=yes; run_hooks() { local s=$? f; for f in "\${precmd_functions[@]}"; do (exit $s); $f; done; }`;

/** Each prompt ends in `>`. One that `hidesStatus` leaves mux, once it has been read again, no way to learn a status. */
const CASES: [shell: keyof typeof PLAIN, name: string, rc: string, hidesStatus?: true][] = [
  ["bash", "strict options", "set -u -o pipefail -o noclobber; shopt -s failglob"],
  ["bash", "a locked PROMPT_COMMAND", "readonly PROMPT_COMMAND='n=$((n+1))'; PS1='$n> '", true],
  [
    "bash",
    "a locked PROMPT_COMMAND that sets the prompt",
    `readonly PROMPT_COMMAND='PS1="$?> "'`,
    true,
  ],
  ["bash", "a locked prompt", "readonly PS1", true],
  ["bash", "an array of hooks", `PROMPT_COMMAND=('n=$((n+1))' 'PS1="$n> "')`],
  ["bash", "an exported PROMPT_COMMAND", `export PROMPT_COMMAND='PS1="$?> "'`, true],
  [
    "bash",
    "hooks that run before the one that sets the prompt",
    `${PREEXEC}; PROMPT_COMMAND='run_hooks; PS1="x> "'`,
  ],
  [
    "bash",
    "a trap that counts commands",
    `trap 'n=$((n+1))' DEBUG; PROMPT_COMMAND='PS1="t> "'`,
    true,
  ],
  ["bash", "prompts that are not expanded", "shopt -u promptvars", true],
  [
    "zsh",
    "ksh_arrays",
    'setopt ksh_arrays; draw() { PS1="$((++n))> "; }; precmd_functions+=(draw)',
  ],
  ["zsh", "strict options", "setopt nounset warn_create_global sh_word_split no_clobber"],
  [
    "zsh",
    "arrays that are assigned",
    'draw() { PS1="$?> "; }; precmd_functions=(draw); preexec_functions=()',
  ],
  ["zsh", "a locked array", "draw() { PS1='r> '; }; typeset -ar precmd_functions=(draw)"],
  ["zsh", "a widget of its own", "own() { :; }; zle -N zle-line-init own"],
  [
    "fish",
    "handlers of its own",
    "function count_up --on-event fish_prompt; set -g n \"x$n\"; end; function fish_prompt; echo $n'> '; end",
  ],
  ["bash", "starship", 'eval "$(starship init bash)"'],
  ["zsh", "starship", 'eval "$(starship init zsh)"'],
  ["fish", "starship", "starship init fish | source"],
];

function deskWith(shell: keyof typeof PLAIN, rc: string): Desk {
  const box = new Desk();
  box.env.SHELL = everyCopyOf(shell)[0];
  const path = shell === "bash" ? `PATH='${box.env.PATH}'\n` : "";
  box.write(`${box.home}/${FILE_OF[shell]}`, `${path}${PLAIN[shell]}\n${rc}\n`);
  box.write(
    `${box.home}/.config/starship.toml`,
    'add_newline = false\nformat = "$status> "\n[status]\ndisabled = false\nformat = "$status"',
  );
  box.env.STARSHIP_CONFIG = `${box.home}/.config/starship.toml`;
  Deno.mkdirSync(`${box.home}/.local/share/fish/generated_completions`, { recursive: true });
  return box;
}

/** Types each line at a prompt, and returns the screen from the first prompt on. */
async function converse(
  type: (text: string) => void,
  screen: () => string,
  lines: string[],
): Promise<string> {
  const text = () => screen().replace(/ +$|^-/gm, "").trim();
  for (const [count, line] of [...lines, ""].entries()) {
    await until(
      () => text().endsWith(">") && text().match(/>( |$)/gm)!.length > count,
      `prompt ${count}`,
    )
      .catch((error) => Promise.reject(new Error(`${error.message} in\n${screen()}`)));

    if (line) type(`${line}\r`);
  }
  return text();
}

for (const [shell, name, rc, hidesStatus] of CASES) {
  testWith(
    [shell, ...name === "starship" ? [name] : []],
    `${shell} with ${name} is as outside mux, even read twice, and its jobs are seen`,
    async () => {
      await using box = deskWith(shell, rc);
      const lines = ["false", "cd .", `source ~/${FILE_OF[shell]}`, "false", "cd ./"];
      const outside = box.open(["-l"], { program: shell, size: DEFAULT_SIZE });
      const wanted = await converse((text) => outside.type(text), () => outside.text(), lines);
      await box.create("a");
      const connection = await box.connect(),
        pane = new Attachment(connection, { name: "a", output: "screen" });
      const type = (text: string) => pane.type(toBytes(text));
      equal(
        await converse(type, () => pane.mirror.lines.map(plainText).join("\n"), lines),
        wanted,
      );

      const state = async () => (await box.session("a")).state;
      await becomes(state, "idle");
      type("sh -c 'while [ ! -e over ]; do sleep .05; done; exit 3'\r");
      await becomes(state, "working");
      box.write(`${box.home}/over`, "");
      await until(async () => await state() !== "working", "the job's end");
      if (!hidesStatus) {
        await pane.rows(0, 0, "all");
        const { notes } = await connection.request("notes", { attachment: pane.channel, near: 0 });
        ok(notes.some(({ note }) => note & ENDED && (note >> STATUS_SHIFT & 255) === 3));
      }
      equal(await box.mux("a", "run", "a", "--", "echo ran"), "ran\n");
      connection.close();
    },
  );
}

const QUESTIONS: [shell: keyof typeof PLAIN, rc: string, answer: string][] = [
  ["zsh", "read -k1 'reply?Update now? [Y/n] '; echo; echo got-$reply", "n"],
  [
    "zsh",
    "ask() { [[ -n $reply ]] || { read 'reply?Update now? '; echo got-$reply } }; precmd_functions+=(ask)",
    "n\r",
  ],
  ["zsh", "vared -c -p 'Update now? ' reply; echo got-$reply", "n\r"],
  ["bash", "read -ep 'Update now? > ' reply; echo got-$reply", "n\r"],
  ["bash", "echo Update now?; head -n1 | sed s/^/got-/", "n\r"],
  ["fish", "read -P 'Update now? ' reply; echo got-$reply", "n\r"],
];

for (const [shell, rc, answer] of QUESTIONS) {
  testWith(
    [shell],
    `a project's command waits while ${shell} asks by ${rc.split(/['; ]/)[0]}`,
    async () => {
      await using box = deskWith(shell, rc);
      box.write(`${box.home}/mux.layout`, "mux-layout 2\npane local#a\n run echo hi-$HOME\n");
      await box.mux("up");
      await box.mux("a", "wait", "a", "--text", "Update now");
      equal((await box.run(["a", "run", "a", "--timeout", "0.8", "--", "echo never"])).code, 124);
      await box.mux("a", "send", "a", answer);
      await box.mux("a", "wait", "a", "--text", "^hi-/", "--timeout", "20");
      const screen = await box.mux("a", "capture", "a");
      match(screen, /^got-n\n[^]*> echo hi-\$HOME\nhi-/m);
      doesNotMatch(screen, /never/);
    },
  );
}

testWith(
  ["bash", "zsh"],
  "a profile that becomes another shell still gets its project's command",
  async () => {
    await using box = deskWith("bash", "exec zsh");
    box.write(`${box.home}/.zshrc`, PLAIN.zsh);
    box.write(`${box.home}/mux.layout`, "mux-layout 2\npane local#a\n run echo hi-$ZSH_NAME\n");
    await box.mux("up");
    await box.mux("a", "wait", "a", "--text", "hi-zsh", "--timeout", "20");
  },
);

testWith(
  ["zsh"],
  "with the integration off, a hook under ksh_arrays runs at every prompt",
  async () => {
    await using box = deskWith("zsh", CASES.find(([, name]) => name === "ksh_arrays")![2]);
    box.write(box.configPath, "shell_integration = false");
    const wall = await box.wall(["a"]);
    await wall.waitFor("1>");
    wall.type("\r\r");
    await wall.waitFor("3>");
  },
);

for (const line of ["echo | sleep 100", "(sleep 100; :)", "true | true | sleep 100"]) {
  Deno.test(`in sh, \`${line}\` is a job`, async () => {
    await using box = new Desk();
    await box.create("a");
    await box.mux("a", "send", "a", `${line}\r`);
    await becomes(() => box.session("a").then(({ state, command }) => [state, command]), [
      "working",
      "sleep 100",
    ]);
  });
}

testWith(["zsh"], "the hooks leave zsh its last status, argument and pipe's statuses", async () => {
  await using box = deskWith("zsh", "");
  await box.create("a");
  for (
    const line of [
      "false | true",
      'echo "<$pipestatus>"',
      "false word",
      'echo "<$? $_>"',
      "source /dev/null; false it",
      'echo "<$? $_>"',
    ]
  ) {
    await box.mux("a", "send", "a", `${line}\r`);
  }
  await box.mux("a", "wait", "a", "--text", "<1 it>", "--timeout", "10");
  match(await box.mux("a", "capture", "a"), /<1 0>[^]*<1 word>/);
});

for (
  const [shell, rc] of [["bash", "set -a; alias printf='echo X'"], ["zsh", "printf() { echo X }"], [
    "fish",
    "function printf; echo X; end",
  ]] as const
) {
  testWith(
    [shell],
    `under ${shell} a run survives the user's own printf, and the hooks export nothing`,
    async () => {
      await using box = deskWith(shell, rc);
      await box.create("a");
      const { code, stdout } = await box.run([
        "a",
        "run",
        "a",
        "--",
        "sh -c 'env | grep ^__mux_[cfo]; env | grep FUNC___mux; exit 7'",
      ]);
      same([code, stdout], [7, ""]);
    },
  );
}
