import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { existsSync } from "node:fs";
import { Desk } from "../support/desk.ts";
import { Laptop, until } from "../support/laptop.ts";
import { arranged, becomes, focusedOn, isLive, shows } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { answers, PREFIX, saveWall, untilLive, untilSaved, useBuiltin } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

async function tabsOf(box: Desk): Promise<string[]> {
  const tabs: { name: string; panes: { host: string; session: string }[] }[] = JSON.parse(
    await box.mux("w", "list", "--json"),
  );
  return tabs.map(({ name, panes }) =>
    [name, ...panes.map(({ host, session }) => `${host}#${session}`)].join(" ")
  );
}

Deno.test("mux w edits the layout with no wall open, and refuses what needs one", async () => {
  await using box = new Desk();
  for (const name of ["a", "b"]) await box.create(name);
  await box.mux("w", "add", "a");
  await box.mux("w", "add", "local#b", "--tab", "api");
  const { id, ...place } = JSON.parse(
    await box.mux("w", "split", "b", "--below", "--name", "c", "--json", "--", "sleep", "9"),
  );
  same(place, { tab: "api", host: "local", session: "c" });
  ok(box.layout().includes(`id ${id.slice(1)} `));
  await box.mux("w", "move", "a", "--tab", "api");
  await box.mux("w", "tile", "rows", "--tab", "api");
  match(box.shape(), /^tab api\n +stacked\n( +pane local#.\n){3} +focus/m);
  await box.mux("w", "remove", "b");
  same(await tabsOf(box), ["api local#a local#c"]);
  for (let i = 0; i < 3; i++) await box.mux("w", "undo");
  same(await tabsOf(box), ["main local#a", "api local#b local#c"]);
  await box.refuses(["w", "focus", "a"], 1, /needs an open wall/);
  await box.refuses(["w", "add", "absent"], 1, /no session named absent/);
  await box.refuses(["w", "tile", "round"], 2, /one of grid/);
  await box.refuses(["w", "move", "a", "--tab", "no\ngood"], 2, /bad tab name/);
});

Deno.test("mux w commands the viewer that was last typed in, and splits the pane that it runs in", async () => {
  await using box = new Desk();
  const first = await box.wall(["a", "b"]), second = box.open([]);
  await untilLive(second, 2);
  for (const [wall, other] of [[second, first], [first, second]]) {
    await answers(wall, 1);
    await becomes(async () => (await box.run(["w", "focus", "b"])).code, 0);
    await focusedOn(wall, "b");
    await answers(other, 1);
  }
  await box.mux("a", "run", "b", "--", "mux w split --below --name under");
  await arranged(second, "*a 75x29", "b 74x14", "under 74x14");
});

Deno.test("mux w sees and edits the whole wall from inside one of its panes", async () => {
  await using box = new Desk();
  for (const name of ["a", "c", "0"]) await box.create(name);
  Deno.mkdirSync(`${box.home}/deep/er`, { recursive: true });
  await box.mux("w", "add", "a");
  const saved = await box.mux(
    "a",
    "run",
    "a",
    "--",
    "cd deep; mux w add c; mux w split; mux w new_tab t --cwd er; mux w save",
  );
  const wall = box.open(["-t", "main"]);
  await box.mux("a", "rename", "a", "b");
  await isLive(wall, "b");
  await becomes(() => box.saved()[0], "b");
  await box.create("a");
  await box.mux("a", "run", "b", "--", "mux w split -- true; mux w remove 1; mux w split --name d");
  same(await tabsOf(box), ["main local#b local#d local#c", "t local#2"]);
  match(saved, /local#a\n +cwd \.\n[^]*local#c\n +cwd ~\n[^]*local#2\n +cwd er\n/);
});

Deno.test("a second up follows a rename, and leaves a tab of a like name alone", async () => {
  await using box = new Desk();
  await box.create("b");
  await box.mux("w", "add", "b", "--tab", "api-2");
  box.write(
    `${box.home}/mux.layout`,
    "mux-layout 2\ntab api\n beside\n  pane local#one\n  pane local#b\n",
  );
  await box.mux("up");
  await box.mux("a", "rename", "one", "uno");
  for (let run = 0; run < 2; run++) await box.mux("up");
  same(await tabsOf(box), ["api-2 local#b", "api local#uno local#b"]);
  await box.mux("down", "--force");
  same([await tabsOf(box), await box.names()], [["api-2 local#b"], ["b"]]);
});

const AWKWARD = `it's a "#1" $dir`;

Deno.test("a folder or command arrives as written, and what save prints brings up the same wall", async () => {
  await using box = new Desk();
  Deno.mkdirSync(`${box.home}/repo/${AWKWARD}`, { recursive: true });
  const lines = [
    "\ufeffmux-layout 2 ",
    "",
    "tab api",
    "\tbeside",
    "\t\tpane 2 local#edit",
    `\t\t\tcwd ${AWKWARD}`,
    `\t\t\trun grep -e 'a  "b" # c'`,
    "\t\tpane local#tests",
  ];
  box.write(`${box.home}/repo/mux.layout`, lines.join("\r\n"));
  match(await box.mux("up", "repo/mux.layout", "--dry-run"), /would create local#edit/);
  same([box.layout(), existsSync(box.socket)], ["", false]);
  const look = async () => (await box.list()).map(({ name, cwd, command }) => [name, cwd, command]);
  const wanted = [["edit", `${box.home}/repo/${AWKWARD}`, `grep -e 'a  "b" # c'`], [
    "tests",
    `${box.home}/repo`,
    undefined,
  ]];
  await box.mux("up", "repo/mux.layout");
  await becomes(look, wanted);
  const saved = await box.mux("w", "save");
  box.write(`${box.home}/mux.layout`, saved);
  await box.refuses(["down", "repo/mux.layout"], 1, /--force/);
  await box.mux("down", "repo/mux.layout", "--force");
  same([await tabsOf(box), await box.names()], [[], []]);
  await box.mux("up");
  await becomes(look, wanted);
  equal(await box.mux("w", "save"), saved);
});

Deno.test("a project file with a mistake gets its line and cause, and nothing is created", async () => {
  await using box = new Desk();
  await box.refuses(["up"], 2, /no such file/);
  box.write(
    `${box.home}/mux.layout`,
    "mux-layout 2\ntab a\n pane local#a\ntab b\n pane -oProxyCommand=x#b\n",
  );
  await box.refuses(["up"], 2, /mux\.layout:5: /);
  same([box.layout(), existsSync(box.hostsPath), existsSync(box.socket)], ["", false, false]);
});

Deno.test("a word that is both a command and a host is the command, and the host has another spelling", async () => {
  await using box = new Desk();
  saveWall(box, [], ["up"]);
  await box.refuses(["up"], 2, /no such file/);
  await box.refuses(["up#0"], 1, /connection refused/);
});

testWith(
  ["sshd"],
  "a project comes up over two hosts twice with nothing doubled, and down ends only its own",
  async () => {
    await using one = await Sshd.start();
    await using two = await Sshd.start();
    await using box = new Desk();
    box.write(
      `${box.home}/ssh_config`,
      `${one.clientConfig().replace("Host box", "Host one")}${
        two.clientConfig().replace("Host box", "Host two")
      }Host *\n HostName 127.0.0.1\n Port 1\n`,
    );
    await two.mux("a", "new", "theirs");
    box.write(
      `${box.home}/mux.layout`,
      "mux-layout 2\ntab api\n beside\n  pane one#edit\n   run echo once >> ~/ran\n  pane local#tests\ntab ml\n beside\n  pane two#train\n  pane two#theirs\n  pane dark#x\n",
    );
    for (let run = 0; run < 2; run++) {
      await box.refuses(["up", ...run ? [] : ["--yes"]], 1, /^mux: dark#x: connection refused\n$/);
      same(await tabsOf(box), ["api one#edit local#tests", "ml two#train two#theirs dark#x"]);
      equal(await one.mux("a", "run", "edit", "--", "cat ~/ran"), "once\n");
    }
    const wall = box.open(["up"]);
    await arranged(wall, "*edit 75x29", "tests 74x29");
    await answers(wall);
    await box.mux("down", "--force");
    await wall.waitFor("The wall is empty");
    same([await box.names(), await one.mux("a", "list")], [[], ""]);
    match(await two.mux("a", "list"), /^theirs .*\n$/);
  },
);

for (const client of ["OpenSSH", "the built-in client"]) {
  testWith(
    ["sshd"],
    `scripts use an open wall's login, and outlast the wall, with ${client}`,
    async () => {
      await using far = await Sshd.start({ passphrase: "sesame" });
      await using box = new Laptop(far.clientConfig());
      if (client !== "OpenSSH") useBuiltin(box);
      const wall = box.open(["box#main"]);
      await wall.waitFor(/passphrase/i);
      wall.type("sesame\r");
      await untilLive(wall, 1);
      await untilSaved(box, "hosts", "box");
      match((await box.run(["ls"])).stdout, /^box:\n +main/m);
      const env = { MUX_SSH: `ssh -q -F ${box.home}/ssh_config` };
      match((await box.run(["ls"], { env })).stdout, /box: unreachable/);
      const running = box.run([
        "a",
        "run",
        "box#main",
        "--",
        "echo begun; read word; echo got-$word",
      ]);
      await wall.waitFor("begun");
      wall.type(`${PREFIX}d`);
      await until(() => wall.written().includes("\x1b[?1049l"), "the wall to close");
      if (client === "OpenSSH") await wall.close();
      await far.mux("a", "send", "main", "it", "--key", "Enter");
      match((await running).stdout, /got-it/);
      equal(await wall.exited(), 0);
      equal(far.logins(), 1);
    },
  );
}

Deno.test("help reaches a verb and lists an argument's choices, and a slip is pointed out", async () => {
  await using box = new Desk();
  match(await box.mux("help", "w", "tile"), /arrangement: grid, columns, rows, main/);
  await box.refuses(["doctr"], 1, /did you mean `mux doctor`/);
});

Deno.test("a project's steps on other hosts are shown, and asked about once until they change", async () => {
  await using box = new Desk();
  const write = (lines: string) =>
    box.write(`${box.home}/mux.layout`, `mux-layout 2\ntab t\npane prod#x\n${lines}`);
  for (const lines of ["run deploy", "cwd /srv\nrun deploy", "forward prod 5432"]) {
    write(lines);
    match((await box.run(["up", "--dry-run"])).stdout, /deploy|5432/);
    match((await box.run(["up"])).stderr, /would:\n.*prod[^]*--yes/);
    for (const flags of [["--yes"], []]) {
      await box.refuses(["up", ...flags], 1, /connection refused/);
    }
  }
  write("");
  await box.refuses(["up"], 1, /connection refused/);
});

Deno.test("two folders whose projects name one session get one each, and down ends only its own", async () => {
  await using box = new Desk();
  for (const folder of ["one", "two"]) {
    box.write(
      `${box.home}/${folder}/mux.layout`,
      `mux-layout 2\ntab ${folder}\npane local#server\n`,
    );
    for (let run = 0; run < 2; run++) await box.mux("up", `${folder}/mux.layout`);
  }
  same(await box.names(), ["server", "server-two"]);
  await box.mux("down", "two/mux.layout", "--force");
  same([await box.names(), await tabsOf(box)], [["server"], ["one local#server"]]);
});

for (const shell of ["sh", "bash", "zsh"]) {
  testWith(
    [shell],
    `save leaves out a command that ${shell} was given with a space in front`,
    async () => {
      await using box = new Desk();
      box.env.SHELL = everyCopyOf(shell)[0];
      box.write(`${box.home}/.zshrc`, "PS1='$ '");
      const wall = await box.wall(["a"]);
      await shows(wall, "a", /^\$$/m);
      wall.type(" sleep 100\r");
      await becomes(async () => (await box.session("a")).command, "sleep 100");
      doesNotMatch(await box.mux("w", "save"), /sleep/);
    },
  );
}
