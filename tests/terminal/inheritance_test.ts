/** A session starts as a child of its creator's shell would. */

import { match, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { nameOf } from "../../system/paths.ts";
import { Desk } from "../support/desk.ts";
import { MUX, until } from "../support/laptop.ts";
import { becomes, focusedOn } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { script } from "../support/remote.ts";

/** Has a shell run `before` and then make a session that runs `body`. Returns what that printed. */
async function inSession(box: Desk, before: string, body: string): Promise<string> {
  const out = `${box.home}/out`,
    inner = script(box, `{ ${body}\n} >${out}~ 2>&1; mv ${out}~ ${out}`);
  await box.mux("d", "start");
  const { code, stderr } = await box.run([], {
    program: script(box, `${before}\nmux a new ${nameOf(inner)} -- ${inner}`),
  });
  equal(code, 0, stderr);
  await until(() => existsSync(out), "the session's answer");
  const text = Deno.readTextFileSync(out).trim();
  Deno.removeSync(out);
  return text;
}

Deno.test("a session has its creator's limits, umask and niceness", async () => {
  await using box = new Desk();
  const before =
    "ulimit -Sn 1000; ulimit -Sc 8; ulimit -Ss 4096; umask 027; renice -n 7 $$ >/dev/null";
  // Niceness is set just after the start, so the daemon is first made to answer.
  const body =
    `${MUX} d status >/dev/null; echo $(ulimit -Sn) $(ulimit -Sc) $(ulimit -Ss) $(umask) $(nice)`;
  equal(await inSession(box, before, body), "1000 8 4096 0027 7");
});

Deno.test("a variable and a folder that are not UTF-8 arrive byte for byte", async () => {
  await using box = new Desk();
  const before = `odd=$(printf 'a\\377b'); export odd; mkdir "$odd"; cd "$odd"`;
  const body = `printf %s "$odd" "$(basename "$(pwd -P)")" | od -An -tx1; cd ..; rmdir "$odd"`;
  equal(await inSession(box, before, body), "61 ff 62 61 ff 62");
});

Deno.test("the outer terminal's identity stays outside", async () => {
  await using box = new Desk();
  const names = "XTERM_VERSION KITTY_PID WEZTERM_PANE ITERM_SESSION_ID LC_TERMINAL WT_SESSION " +
    "KONSOLE_VERSION ALACRITTY_WINDOW_ID TERM_PROGRAM kept";
  const before = `for name in ${names}; do export $name=outer; done`;
  equal(await inSession(box, before, "env | grep =outer; echo $TERM_PROGRAM"), "kept=outer\nmux");
});

Deno.test("variables that would steer the runtime do not, and reach the session", async () => {
  await using box = new Desk();
  const wanted = ["DENO_V8_FLAGS=--bad", "NODE_CHANNEL_FD=3", "NODE_OPTIONS=--require /missing.js"];
  const before = `export ${wanted.map((pair) => `'${pair}'`).join(" ")}`;
  const body = "env | grep -E '^(NODE|DENO|MUX_(SAVED|HIDDEN))' | sort";
  equal(await inSession(box, before, body), wanted.join("\n"));
  equal(await inSession(box, "", body), "");
});

Deno.test("with no agent outside, a session has no SSH_AUTH_SOCK", async () => {
  await using box = new Desk();
  equal(await inSession(box, "", "echo ${SSH_AUTH_SOCK-none}"), "none");
});

testWith(["zsh"], "the shell setting takes arguments and ~, and a wrong one is named", async () => {
  await using box = new Desk();
  box.write(`${box.home}/.zshrc`, "");
  Deno.symlinkSync(everyCopyOf("zsh")[0], `${box.home}/zsh`);
  for (const [name, shell] of [["a", "zsh -l"], ["b", "~/zsh"]]) {
    box.write(box.configPath, `shell = "${shell}"`);
    await box.mux("a", "new", name);
    match(await box.mux("a", "run", name, "--", "echo $ZSH_VERSION"), /^\d/);
  }
  box.write(box.configPath, 'shell = "zhs"');
  await box.refuses(["a", "new", "c"], 1, /zhs/);
});

Deno.test("a session's own program is continued when it stops itself", async () => {
  await using box = new Desk();
  equal(await inSession(box, "", "kill -STOP $$; echo awake"), "awake");
});

Deno.test("mux -s inside a pane shows that session on the wall around it", async () => {
  await using box = new Desk();
  const wall = await box.wall(["a"]);
  wall.type("mux -s foo\r");
  await becomes(() => box.saved().sort(), ["a", "foo"]);
  await focusedOn(wall, "foo");
});

testWith(
  ["bash"],
  "exported functions, and variables with odd names, reach a session",
  async () => {
    await using box = new Desk();
    const before = String
      .raw`greet() { printf 'hé\t%s\\\n' "$1"; }; export -f greet; env a.b='1 2' mux a new a -- bash -c 'greet x; printenv a.b; cat'`;
    equal((await box.run(["-c", before], { program: "bash" })).code, 0);
    await box.mux("a", "wait", "a", "--text", "hé +x\\\\\\n1 2", "--timeout", "20");
  },
);
