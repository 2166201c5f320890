import { deepStrictEqual as same, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { Laptop } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { saveWall, script } from "../support/remote.ts";

/** How each shell is started, with completions loaded as the manual says and a known prompt. */
const SHELLS: Record<string, { args: string[]; file: string; profile: string }> = {
  bash: {
    args: ["--noprofile"],
    file: ".bashrc",
    profile: `PS1='ready> '; eval "$(mux completions bash)"`,
  },
  zsh: {
    args: ["-d"],
    file: ".zshrc",
    profile: `PS1='ready> '; bindkey -e; autoload -U compinit; compinit -u -D
      eval "$(mux completions zsh)"`,
  },
  fish: {
    args: ["--private"],
    file: "config/fish/config.fish",
    profile: `function fish_prompt; echo -n 'ready> '; end
      set fish_autosuggestion_enabled 0; mux completions fish | source`,
  },
};

async function offered(box: Laptop, ...words: string[]): Promise<string[]> {
  const { stdout } = await box.run(["d", "complete", "--", "fish", "mux", ...words]);
  return stdout.split("\n").filter(Boolean).map((line) => line.split("\t")[0]);
}

for (const [shell, { args, file, profile }] of Object.entries(SHELLS)) {
  testWith([shell], `Tab in ${shell} completes commands, flags, hosts and sessions`, async () => {
    await using box = new Laptop();
    const awkward = `--sock ${box.home}/it's a $(touch ran) *`;
    saveWall(box, ["me@build#logs"], ["me@build", "quic://gpu:4000", awkward]);
    await box.run(["a", "new", "editor"]);
    // Without this folder, fish starts making completions out of every manual page.
    Deno.mkdirSync(`${box.home}/.local/share/fish/generated_completions`, { recursive: true });
    Deno.mkdirSync(`${box.home}/config/fish`, { recursive: true });
    Deno.writeTextFileSync(`${box.home}/${file}`, `${profile}\n`);
    const screen = box.open(args, { program: shell });
    await screen.waitFor("ready>");
    const cases = [
      ["mux doc", "mux doctor"],
      ["mux a capture --scr", "mux a capture --scrollback"],
      ["mux a send --key Up ed", "mux a send --key Up editor"],
      ["mux install me@b", "mux install me@build"],
      ["mux quic://g", "mux quic://gpu:4000"],
      ["mux -A me@build#l", "mux -A me@build#logs"],
      ["mux a list --host=me", "mux a list --host=me@build"],
      ["mux a new x --cwd sta", "mux a new x --cwd state/"],
      ["mux --sock=sta", "mux --sock=state/"],
    ];
    for (const [typed, completed] of cases) {
      screen.type(`\x15${typed}\t`);
      await screen.waitFor((text) => text.replaceAll("\\", "").includes(`ready> ${completed}`));
    }
    screen.type("\x15mux hosts rm --s\t");
    await screen.waitFor("touch");
    screen.type("; echo status''-shown\r");
    await screen.waitFor("status-shown");
    equal((await box.run(["hosts"])).stdout, "me@build\nquic://gpu:4000\n");
    ok(!existsSync(`${box.home}/ran`));
  });
}

Deno.test("completing starts no daemon, runs no ssh and outlives bad files", async () => {
  await using box = new Laptop();
  box.env.MUX_SSH = script(box, `: >${box.home}/ran`);
  saveWall(box, ["build#logs"], ["build", "a bad line"]);
  Deno.mkdirSync(`${box.home}/.ssh`);
  Deno.writeTextFileSync(`${box.home}/.ssh/config`, "Host web *.lan !x build\n HostName h\n");
  same(await offered(box, "a", "end", ""), []);
  same(await offered(box, "a", "end", "--host", "build", ""), ["logs"]);
  same(await offered(box, "build", "-s", ""), ["logs"]);
  same(await offered(box, "install", ""), ["build", "web"]);
  ok(!existsSync(box.env.MUX_SOCK) && !existsSync(`${box.home}/ran`));
});

Deno.test("a flag with a fixed set of values completes to that set", async () => {
  await using box = new Laptop();
  await box.run(["a", "new", "editor"]);
  same(await offered(box, "--backend", ""), ["tmux", "zellij", "zmx", "herdr"]);
  same(await offered(box, "--transport", ""), ["ssh", "mosh", "et"]);
  same(await offered(box, "--on-connect", ""), ["ask", "create", "plain"]);
});

Deno.test("hidden commands are in neither the completions nor the help", async () => {
  await using box = new Laptop();
  const verbs = await offered(box, "d", ""), { stdout } = await box.run(["d", "--help"]);
  ok(verbs.includes("status") && stdout.includes("status"));
  ok(!/ssh-terminal|complete/.test(verbs.join() + stdout));
});

Deno.test("completing gives up on a daemon that does not answer", async () => {
  await using box = new Laptop();
  using _silent = Deno.listen({ transport: "unix", path: `${box.home}/silent` });
  same(await offered(box, "--sock", `${box.home}/silent`, "-s", ""), []);
});

Deno.test("completions for an unknown shell are bad usage", async () => {
  await using box = new Laptop();
  const { code, stdout } = await box.run(["completions", "csh"]);
  same([code, stdout], [2, ""]);
});
