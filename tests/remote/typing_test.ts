/** Real shells behind a slow or failing link. */

import { doesNotMatch, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { Desk } from "../support/desk.ts";
import { type Screen, until } from "../support/laptop.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, ESCAPE, saveWall } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

const DELAY_MS = 60;

/** A wall of one ssh pane, whose shell is `shell`. */
async function farWall(stack: AsyncDisposableStack, shell: string, config = "") {
  const far = stack.use(
    await Sshd.start({ env: { SHELL: everyCopyOf(shell)[0], LANG: "C.UTF-8" } }),
  );
  const relay = stack.use(await TcpRelay.start(far.port));
  const desk = stack.use(new Desk(far.clientConfig({ Port: relay.port })));
  desk.write(desk.configPath, config);
  desk.write(`${far.home}/.bash_profile`, "PS1='ready> '\n");
  desk.write(`${far.home}/.zshrc`, "PS1='ready> ' RPS1=right\n");
  desk.write(`${far.home}/config/fish/config.fish`, "function fish_prompt; echo 'ready> '; end\n");
  Deno.mkdirSync(`${far.home}/.local/share/fish/generated_completions`, { recursive: true });
  // The wall is to find the shell at rest: one that is starting or redrawing is not at its prompt.
  await far.mux("a", "new", "far", "--size", "150x29");
  await until(async () => (await far.mux("a", "capture", "far")).includes("ready>"), "a prompt");
  saveWall(desk, ["box#far"]);
  const wall = desk.open([]);
  await wall.waitFor("ready>");
  return { far, relay, desk, wall };
}

/** As a person does: each key in a write of its own. */
async function tap(wall: Screen, keys: string) {
  for (const key of keys) {
    wall.type(key);
    await new Promise((resolve) => setTimeout(resolve, 15));
  }
}

for (const shell of ["bash", "zsh", "fish"]) {
  testWith(
    ["sshd", shell],
    `at ${shell}'s prompt, keys show while the link is silent, and for this viewer alone`,
    async () => {
      await using stack = new AsyncDisposableStack();
      const { far, relay, wall } = await farWall(stack, shell, 'predict = "always"\n');
      relay.stall();
      await tap(wall, "eco quickx\x7f");
      wall.type("\x1b[D".repeat(7));
      wall.type("h");
      wall.type("\x1b[C".repeat(7));
      await tap(wall, " 日本");
      await wall.waitFor("ready> echo quick 日本");
      doesNotMatch(await far.mux("a", "capture", "far"), /quick/);
      relay.restore();
      wall.type("\r");
      await wall.waitFor(/^quick/m);
    },
  );
}

testWith(["sshd", "bash", "python3"], "no character of a secret is ever drawn", async () => {
  await using stack = new AsyncDisposableStack();
  const { far, relay, desk, wall } = await farWall(stack, "bash", 'predict = "always"\n');
  const further = stack.use(await Sshd.start({ alias: "further", env: { LANG: "C.UTF-8" } }));
  desk.write(
    `${far.home}/further`,
    `exec ${further.command} -t further bash -c "'read -sp pass: x; echo got \\\${#x}'"\n`,
  );
  relay.delayMs = DELAY_MS;
  const SECRET = "§¶§¶§¶§¶", told = "; echo got ${#x}";
  const askers = [
    `read -sp pass: x${told}`,
    `read -s -n 8 -p pass: x${told}`,
    `python3 -c 'import getpass as g; print("got", len(g.getpass("pass"+":")))'`,
    `stty -echo; printf pass:; read x; stty echo${told}`,
    "sh further",
  ];
  for (const asker of askers) {
    wall.type(`clear; ${asker}\r`);
    await wall.waitFor((text) => /^pass: *$/m.test(text) && !text.includes("got 8"));
    await tap(wall, `${SECRET}\r`);
    await wall.waitFor(/got 8[^]*ready>/);
  }
  // The shell has turned echo off by the time that these arrive, and the person has seen no prompt yet.
  wall.type(`clear; stty -echo\r`);
  await wall.waitFor((text) => !text.includes("got 8") && /^ready> *$/m.test(text));
  await tap(wall, `read x${told}\r${SECRET}\r`);
  await wall.waitFor("got 8");
  doesNotMatch(wall.written(), /[§¶]/);
});

testWith(
  ["sshd", "bash", "vim"],
  "vim's insert mode is predicted, and its normal mode is not",
  async () => {
    await using stack = new AsyncDisposableStack();
    const { far, relay, wall } = await farWall(stack, "bash");
    relay.delayMs = DELAY_MS;
    await until(
      async () => (await answers(wall), /#far .*\d+ ms/.test(wall.text())),
      "the round trip",
    );
    wall.type("vim -u NONE -N -n --cmd 'set showmode ttimeoutlen=0'\r");
    await wall.waitFor("~");
    wall.type("i");
    await wall.waitFor("INSERT");
    for (const text of ["a", "ab"]) {
      wall.type(text.at(-1)!);
      await until(async () => (await far.mux("a", "capture", "far")).startsWith(text), text);
      await wall.waitFor(new RegExp(`^${text}`, "m"));
    }
    relay.stall();
    await tap(wall, "cde");
    await wall.waitFor(/^abcde/m);
    wall.type(ESCAPE);
    await tap(wall, "0ZQ");
    relay.restore();
    await wall.waitFor("ready>");
    doesNotMatch(wall.written(), /ZQ|e0/);
  },
);

testWith(
  ["sshd", "bash"],
  "a slow host's round trip is on its rail, and turns prediction on",
  async () => {
    await using stack = new AsyncDisposableStack();
    const { relay, wall } = await farWall(stack, "bash");
    relay.delayMs = DELAY_MS;
    await until(
      async () => (await answers(wall), /#far .*\d+ ms/.test(wall.text())),
      "the round trip",
    );
    await wall.waitFor(/^ready> *\n\s*$/m);
    relay.stall();
    wall.type("early");
    await wall.waitFor("ready> early");
    relay.restore();
  },
);

testWith(
  ["sshd", "bash"],
  "keys typed into a link that has silently died arrive once, in order",
  async () => {
    await using stack = new AsyncDisposableStack();
    const { far, relay, wall } = await farWall(stack, "bash", 'predict = "off"\n');
    wall.type("echo one");
    await wall.waitFor("ready> echo one");
    relay.strand();
    await tap(wall, " two");
    relay.cut();
    await wall.waitFor("[unreachable]");
    await tap(wall, " three >> said\r");
    await wall.waitFor("keys are held");
    relay.restore();
    await wall.waitFor("three >> said");
    await answers(wall);
    equal(readText(`${far.home}/said`), "one two three\n");
  },
);

testWith(["sshd"], "mux is on the PATH of a session, wherever it is installed", async () => {
  await using far = await Sshd.start({ mux: false });
  await far.mux("a", "new", "bare", "--", "sh", "-c", "mux --version; cat");
  await far.mux("a", "wait", "bare", "--text", "mux 0.");
});

testWith(
  ["sshd", "zsh"],
  "a secret that a prompt's hook asks for, and masks, is not drawn",
  async () => {
    await using stack = new AsyncDisposableStack();
    const { relay, wall } = await farWall(stack, "zsh", 'predict = "always"\n');
    wall.type(
      "ask() { unfunction ask; printf pa''ss:; repeat 6 { read -sk1 k; printf '*' }; echo }; precmd_functions+=(ask)\r",
    );
    await wall.waitFor(/^pass: *$/m);
    relay.delayMs = DELAY_MS;
    await tap(wall, "§¶§¶§¶");
    await wall.waitFor(/pass:\*+ *\nready>/);
    doesNotMatch(wall.written(), /[§¶]/);
  },
);

testWith(
  ["sshd", "bash"],
  "by default nothing is guessed for a program that may pass keys on, as ssh does",
  async () => {
    await using stack = new AsyncDisposableStack();
    const { far, relay, desk, wall } = await farWall(stack, "bash");
    const further = stack.use(await Sshd.start({ alias: "further", env: { LANG: "C.UTF-8" } }));
    desk.write(
      `${far.home}/further`,
      `exec ${further.command} -t further "stty -icanon; printf name:; dd bs=1 count=3 >/dev/null 2>&1; stty -echo; : >${far.home}/off; read x; echo got"`,
    );
    relay.delayMs = DELAY_MS;
    await until(
      async () => (await answers(wall), /#far .*\d+ ms/.test(wall.text())),
      "the round trip",
    );
    wall.type("sh further\r");
    await wall.waitFor(/^name:/m);
    for (const text of ["a", "ab", "abc"]) {
      wall.type(text.at(-1)!);
      await wall.waitFor(`name:${text}`);
    }
    await until(() => existsSync(`${far.home}/off`), "the echo to go off");
    await tap(wall, "§¶§\r");
    await wall.waitFor("got");
    doesNotMatch(wall.written(), /[§¶]/);
  },
);
