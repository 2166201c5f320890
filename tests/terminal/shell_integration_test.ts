import { deepStrictEqual as same, doesNotMatch, match, strictEqual as equal } from "node:assert";
import { readText } from "../../state/files.ts";
import { Desk } from "../support/desk.ts";
import { becomes, shows } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { answers, PREFIX } from "../support/remote.ts";

const size = { cols: 70, rows: 14 };

/** Each file says that it was read, and the last sets a plain prompt. */
const FILES = {
  bash: {
    ".bash_profile": "echo profile >>~/read; . ~/.bashrc",
    ".bashrc": "echo rc >>~/read; PS1='> '",
  },
  zsh: {
    ".zshenv": "echo env >>~/read",
    ".zprofile": "echo profile >>~/read",
    ".zshrc": "echo rc >>~/read; PS1='> '",
    ".zlogin": "echo login >>~/read",
  },
  fish: {
    "config/fish/config.fish":
      "echo config >>~/read; set fish_greeting; function fish_prompt; echo '> '; end",
  },
};

/** What each shell would show differently if the integration left anything behind. */
const STATE = {
  bash: "env; set -o; shopt; echo $0 $# $HISTFILE $MAILCHECK $ENV",
  zsh: "env; setopt; echo $0 $# $ZDOTDIR",
  fish: "env; status is-login; echo $status",
};

for (const [shell, files] of Object.entries(FILES)) {
  const desk = (): Desk => {
    const box = new Desk();
    box.env.SHELL = everyCopyOf(shell)[0];
    for (const [name, text] of Object.entries(files)) box.write(`${box.home}/${name}`, text);
    // Or fish makes its completions from the manual, in the background.
    Deno.mkdirSync(`${box.home}/.local/share/fish/generated_completions`, { recursive: true });
    return box;
  };

  testWith([shell], `${shell} starts the same with the integration as without`, async () => {
    await using box = desk();
    const seen = [];
    for (const isOn of [false, true]) {
      box.write(box.configPath, `shell_integration = ${isOn}`);
      box.write(`${box.home}/read`, "");
      await box.mux("a", "new", "a");
      await box.mux("a", "wait", "a", "--text", ">");
      const out = `${box.home}/state-${isOn}`, commands = STATE[shell as "zsh"].split(";");
      await box.mux(
        "a",
        "send",
        "a",
        `${commands.map((one) => `${one} >>${out}`).join(";")}; echo fin''ished\r`,
      );
      await box.mux("a", "wait", "a", "--text", "finished");
      seen.push([
        readText(`${box.home}/read`),
        readText(out).replace(/(MUX_SESSION_ID=)\w+/, "$1").split("\n").sort(),
      ]);
      await box.mux("a", "end", "a");
    }
    same(seen[1], seen[0]);
  });

  testWith(
    [shell],
    `under ${shell} prompts, failures and output are found, and scripts get no marks`,
    async () => {
      await using box = desk();
      const wall = await box.wall(["a"], { size });
      for (
        const [line, awaited] of [["seq 30", /30\n>/], ["sh -c 'echo oops; exit 3'", /oops\n>/], [
          "seq 41 43",
          /43\n>/,
        ]] as const
      ) {
        await shows(wall, "a", /^>$/m);
        wall.type(`${line}\r`);
        await shows(wall, "a", awaited);
      }
      wall.type(`${PREFIX}y`);
      await becomes(() => wall.copies[0]?.trimEnd(), "41\n42\n43");
      wall.type(`${PREFIX}[(`);
      await wall.waitFor(/exit 3'.*3/);
      wall.type("Oy");
      await becomes(() => wall.copies[1]?.trimEnd(), "oops");
      wall.type(`${PREFIX}[3[Vy`);
      await becomes(() => wall.copies[2], "> seq 30\n");
      wall.type("\x0c");
      await shows(wall, "a", /#a.*\n>\n/);
      wall.type(`${PREFIX}y`);
      await becomes(() => wall.copies[3]?.trimEnd(), "41\n42\n43");
      wall.type("seq 51 52\r");
      await shows(wall, "a", /52\n>/);
      wall.type(`${PREFIX}y`);
      await becomes(() => wall.copies[4]?.trimEnd(), "51\n52");
      equal(await box.mux("a", "run", "a", "--", "echo plain"), "plain\n");
      const piped = await box.run(["-s", "b"], { stdin: "echo piped\nexit\n" });
      match(piped.stdout, /piped/);
      doesNotMatch(piped.stdout, /\]133;|\]7;/);
    },
  );

  testWith(
    [shell],
    `${shell} tells the line as it was typed, and the folder as it was spelled`,
    async () => {
      await using box = desk();
      Deno.mkdirSync(`${box.home}/real`);
      Deno.symlinkSync("real", `${box.home}/a link`);
      const wall = await box.wall(["a"], { size });
      await shows(wall, "a", /^>$/m);
      wall.type("cd 'a link'\r");
      await becomes(async () => (await box.session("a")).cwd, `${box.home}/a link`);
      wall.type("sleep 100 | grep 'a  b'\r");
      await becomes(async () => (await box.session("a")).line, "sleep 100 | grep 'a  b'");
    },
  );
}

testWith(
  ["bash"],
  "a prompt that marks itself is counted once, and a resize leaves one of it",
  async () => {
    await using box = new Desk();
    box.env.SHELL = everyCopyOf("bash")[0];
    box.write(
      `${box.home}/.bash_profile`,
      String.raw`PS1='\[\e]133;A\a\]top${"-".repeat(67)}\n> \[\e]133;B\a\]'`,
    );
    const wall = await box.wall(["a"], { size });
    await shows(wall, "a", /^>$/m);
    wall.type("echo one\r");
    await shows(wall, "a", /^one\ntop-+\n>$/m);
    wall.type(`${PREFIX}y`);
    await becomes(() => wall.copies[0]?.trimEnd(), "one");
    wall.resize({ cols: 50, rows: 14 });
    await box.sized("a", "50x12");
    await answers(wall);
    equal((await box.mux("a", "capture", "a", "--scrollback")).match(/top/g)?.length, 3);
    equal((await box.mux("a", "capture", "a", "--scrollback")).match(/-/g)?.length, 3 * 67);
  },
);

testWith(["bash"], "Ctrl-L keeps what was on the screen in the history", async () => {
  await using box = new Desk();
  box.env.SHELL = everyCopyOf("bash")[0];
  const wall = await box.wall(["a"]);
  wall.type("seq 60\r");
  await shows(wall, "a", /^60\n\$/m);
  wall.type("\x0c");
  await shows(wall, "a", /#a.*\n\$\n/);
  equal((await box.mux("a", "capture", "a", "--scrollback")).match(/^\d+$/gm)?.length, 60);
});
