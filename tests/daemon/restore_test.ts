import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { libc } from "../../daemon/os/libc.ts";
import { formatFacts } from "../../daemon/saved/format.ts";
import { DAY_MS } from "../../daemon/saved/saved_sessions.ts";
import { readText } from "../../state/files.ts";
import { newId } from "../../system/ids.ts";
import { folderOf, nameOf, namesIn, statOf } from "../../system/paths.ts";
import { C } from "../../system/platform.ts";
import { DEFAULT_SIZE } from "../../term/screen/cell.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Desk } from "../support/desk.ts";
import { type Laptop, until } from "../support/laptop.ts";
import { becomes, shows } from "../support/panes.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { PREFIX, saveWall, stateFile, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

/** Its user has chosen to keep output. */
function keeping(...hosts: string[]): Desk {
  const box = new Desk(...hosts);
  box.write(box.configPath, 'restore = "history"');
  return box;
}

function desk(shell = "bash"): Desk {
  const box = keeping();
  box.env.SHELL = everyCopyOf(shell)[0];
  box.write(`${box.home}/.zshrc`, "PS1='$ '");
  box.write(
    `${box.home}/config/fish/config.fish`,
    "set fish_greeting; function fish_prompt; echo '$ '; end",
  );
  Deno.mkdirSync(`${box.home}/.local/share/fish/generated_completions`, { recursive: true });
  return box;
}

function filesOf(box: Desk, folder = `${box.env.XDG_STATE_HOME}/mux/sessions`): string[] {
  return namesIn(folder).flatMap((name) =>
    statOf(`${folder}/${name}`)?.isFile ? `${folder}/${name}` : filesOf(box, `${folder}/${name}`)
  );
}

function isOnDisk(box: Desk, text: string): boolean {
  return filesOf(box).some((path) => {
    try {
      return Deno.readTextFileSync(path).includes(text);
    } catch {
      return false;
    }
  });
}

async function saved(
  box: Laptop,
  ...args: string[]
): Promise<{ name: string; cwd: string; command: string | null }[]> {
  return JSON.parse((await box.run(["a", "list", "--saved", "--json", ...args])).stdout);
}

async function printing(box: Desk, name: string, line: string, awaited: string): Promise<void> {
  await box.mux("a", "new", name);
  await box.mux("a", "wait", name, "--text", "\\$");
  await box.mux("a", "send", name, line, "--key", "Enter");
  await box.mux("a", "wait", name, "--text", awaited);
}

const stop = (box: Desk) => box.mux("d", "stop", "--force");

testWith(
  ["bash"],
  "after a restart a pane shows its past, and Enter brings it back with its command typed",
  async () => {
    await using box = desk();
    Deno.mkdirSync(`${box.home}/work`);
    await printing(box, "a", "cd work; seq 300", "300\\n");
    const line = "echo 'a  b' >>ran; echo busy-$? | cat; sleep 100";
    await box.mux("a", "send", "a", line, "--key", "Enter");
    await box.mux("a", "wait", "a", "--text", "busy-0");
    await stop(box);
    for (const path of filesOf(box)) equal(Deno.statSync(path).mode! & 0o777, 0o600);

    saveWall(box, [`${box.local}#a`]);
    const wall = box.open([]);
    await wall.waitFor(/busy-0[^]*a is gone - saved just now *\nin ~\/work, it ran: echo/);
    same(await box.names(), []);
    wall.type(`${PREFIX}/^17$\rVy`);
    await becomes(() => wall.copies[0], "17\n");
    wall.type("\r\r");
    await wall.waitFor(/busy-0 *\n── restored [-\d]+ [:\d]+ ─+\n\$ echo 'a {2}b' >>ran.*sleep 100/);
    equal((await box.session("a")).cwd, `${box.home}/work`);
    equal((await box.mux("a", "capture", "a", "--scrollback")).match(/^\d+$/gm)?.length, 300);
    equal(readText(`${box.home}/work/ran`), "a  b\n");
    same(await saved(box), []);
  },
);

testWith(
  ["bash"],
  "scripts read, restore and delete saved sessions with no daemon running",
  async () => {
    await using box = desk();
    Deno.mkdirSync(`${box.home}/x/y`, { recursive: true });
    await printing(box, "a", "cd x/y; seq 100; printf '\\e[?1049hfull%s' screen", "fullscreen");
    await printing(box, "b", " echo in-$?; sleep 100", "in-0");
    await stop(box);
    same((await saved(box)).map(({ name, cwd, command }) => [name, cwd, command]), [[
      "a",
      `${box.home}/x/y`,
      null,
    ], ["b", box.home, null]]);
    equal(isOnDisk(box, "fullscreen"), false);
    match(await box.mux("a", "capture", "a", "--saved"), /^100$/m);
    equal(await box.mux("a", "search", "^5$", "--saved"), "a:6:5\n");
    await box.mux("a", "end", "b", "--saved");
    await box.refuses(["a", "capture", "b", "--saved"], 1, /no saved session named b/);
    equal((await box.run(["d", "status"])).code, 1);
    Deno.removeSync(`${box.home}/x/y`);
    await box.mux("a", "restore", "a");
    equal(await box.mux("a", "run", "a", "--", "pwd"), `${box.home}/x\n`);
  },
);

testWith(
  ["sshd"],
  "R restores every gone pane on every host, and types a launch command without running it",
  async () => {
    await using far = await Sshd.start();
    await using box = keeping(far.clientConfig({}, "far"));
    await box.mux("a", "new", "far#r", "--", "sh", "-c", "echo far-$?; exec cat");
    await far.mux("a", "wait", "r", "--text", "far-0");
    await far.mux("d", "stop", "--force");
    await box.create("l", ["sh", "-c", "echo near-$? | tee -a ran; exec cat"]);
    await box.mux("a", "wait", "l", "--text", "near-0");
    await stop(box);
    saveWall(box, ["far#r", `${box.local}#l`]);
    const wall = box.open([]);
    await shows(wall, "r", /far-0[^]*it runs: sh -c/);
    wall.type(`${PREFIX}R`);
    await shows(wall, "r", /far-0\n── restored[^]*sh -c 'echo far/);
    await shows(wall, "l", /near-0\n── restored[^]*sh -c 'echo near/);
    equal(readText(`${box.home}/ran`), "near-0\n");
  },
);

for (const level of ["history", "off"]) {
  Deno.test(`with restore = ${level} a command that fails keeps its pane, and Enter runs it again`, async () => {
    await using box = keeping();
    box.write(box.configPath, `restore = "${level}"`);
    const wall = await box.wall(["a"]);
    await box.mux(
      "w",
      "split",
      "--name",
      "job",
      "--",
      "echo x >>runs; echo run-$(wc -l <runs); exit 3",
    );
    await shows(wall, "job", /run-1[^]*job failed with status 3/);
    match(await box.mux("a", "capture", "job", "--saved"), /run-1/);
    same(await box.names(), ["a"]);
    wall.type(`${PREFIX}2\r`);
    await shows(wall, "job", /run-1\n── restored.*\nrun-2[^]*job failed/);
    wall.type("x");
    await becomes(() => box.saved(), ["a"]);
  });
}

Deno.test("an end deletes the record, and undo brings the pane back with its history", async () => {
  await using box = keeping();
  const wall = await box.wall(["a", "b"]);
  wall.type("echo kept-$?\r");
  await until(() => isOnDisk(box, "kept-0"), "the save");
  wall.type(`${PREFIX}X`);
  await becomes(() => box.saved(), ["b"]);
  await until(() => !isOnDisk(box, "kept-0"), "the record to go");
  same(await saved(box), []);
  wall.type(`${PREFIX}u`);
  await shows(wall, "a", /kept-0[^]*── restored/);
});

Deno.test("a clean start keeps the old record under another name, and automatic names skip saved ones", async () => {
  await using box = keeping();
  for (const name of ["a", "0"]) await printing(box, name, "echo old-$?", "old-0");
  await stop(box);
  await box.mux("a", "new", "a");
  doesNotMatch(await box.mux("a", "capture", "a", "--scrollback"), /old/);
  same((await saved(box)).map(({ name }) => name), ["0", "a.1"]);
  const wall = await box.wall(["a"]);
  wall.type(`${PREFIX}|`);
  await becomes(() => box.saved(), ["a", "1"]);
  wall.type(`${PREFIX}fa.1`);
  await wall.waitFor(/a\.1.*saved[^]*old-0/);
});

Deno.test("erasing the history erases it on disk, and lowering the setting deletes the rest", async () => {
  await using box = keeping();
  await printing(box, "gone", "echo other-$?", "other-0");
  await stop(box);
  await printing(box, "a", "seq -f secret-%g 9000", "secret-9000");
  await until(() => isOnDisk(box, "secret-9000"), "the save");
  await box.mux("a", "run", "a", "--", "printf '\\033[H\\033[2J\\033[3J'; echo after-$?");
  await until(() => isOnDisk(box, "after-0") && !isOnDisk(box, "secret-"), "the erasure");
  box.write(box.configPath, 'restore = "place"');
  await becomes(() => filesOf(box).map(nameOf), ["facts", "facts"]);
  box.write(box.configPath, 'restore = "off"');
  await becomes(() => filesOf(box), []);
});

testWith(["sshd"], "a client's stricter setting holds on another host", async () => {
  await using far = await Sshd.start();
  await using box = keeping(far.clientConfig({}, "far"));
  await box.mux("a", "new", "far#kept");
  box.write(box.configPath, 'restore = "off"');
  await box.mux("a", "new", "far#unkept");
  await far.mux("d", "stop", "--force");
  same((await saved(box, "--host", "far")).map(({ name }) => name), ["kept"]);
});

Deno.test("a damaged or newer record is named, is left as it is, and costs no other", async () => {
  await using box = keeping();
  for (const name of ["cut", "newer", "whole"]) await printing(box, name, "echo old-$?", "old-0");
  await stop(box);
  const fileOf = (name: string, file: string) =>
    filesOf(box).find((path) => RegExp(`/${name}@\\w+/${file}$`).test(path))!;
  box.write(fileOf("cut", "facts"), '{"vers');
  box.write(fileOf("newer", "facts"), '{"version":2}');
  const { stderr } = await box.run(["a", "list", "--saved"]);
  match(stderr, /cut@\w+\/facts is damaged\n.*newer@\w+: it is from a newer mux/);
  await box.run(["a", "restore", "--all"]);
  match(await box.mux("a", "capture", "whole"), /old-0/);
  match(await box.mux("a", "capture", "cut"), /old-0[^]*damaged/);
  await stop(box);
  same(["cut.1", "newer.1"].map((name) => readText(fileOf(name, "facts"))), [
    '{"vers',
    '{"version":2}',
  ]);
});

Deno.test("a record follows a rename and an upgrade, and outlives SIGKILL", async () => {
  await using box = keeping();
  await printing(box, "a", "echo one-$?", "one-0");
  await until(() => isOnDisk(box, "one-0"), "the save");
  await box.mux("a", "rename", "a", "b");
  await box.mux("a", "run", "b", "--", "echo two-$?");
  await box.mux("d", "upgrade");
  await until(() => isOnDisk(box, "two-0"), "the second save");
  same(await saved(box), []);
  Deno.kill(await box.daemonPid(), "SIGKILL");
  await becomes(async () => (await saved(box)).map(({ name }) => name), ["b"]);
  match(await box.mux("a", "capture", "b", "--saved"), /one-0[^]*two-0/);
});

Deno.test("a record that has not been used for 30 days is deleted", async () => {
  await using box = keeping();
  for (const name of ["old", "recent"]) await box.create(name);
  await stop(box);
  const then = new Date(Date.now() - 31 * DAY_MS);
  Deno.utimeSync(folderOf(filesOf(box).find((path) => path.includes("/old@"))!), then, then);
  await box.mux("d", "start");
  await becomes(async () => (await saved(box)).map(({ name }) => name), ["recent"]);
});

for (const shell of ["bash", "zsh", "fish"]) {
  testWith(
    [shell],
    `under ${shell} no order of a shutdown's signals loses a pane or a record`,
    async () => {
      for (const order of ["daemon", "shell job daemon", "job shell daemon", "daemon shell job"]) {
        await using box = desk(shell);
        const wall = await box.wall(["a"]), line = "sh -c 'echo job-$$; exec sleep 100'";
        await shows(wall, "a", /^\$$/m);
        wall.type(`${line}\r`);
        await wall.waitFor(/job-\d+/);
        const pids = {
          daemon: await box.daemonPid(),
          shell: (await box.session("a")).pid,
          job: +/job-(\d+)/.exec(wall.text())![1],
        };
        for (const who of order.split(" ") as (keyof typeof pids)[]) {
          for (const signal of who === "shell" ? [C.SIGTERM, C.SIGHUP] : [C.SIGTERM]) {
            libc.kill(pids[who], signal);
          }
          if (order.startsWith("job") && who === "job") {
            await shows(wall, "a", /job-\d+[^]*^\$$/m);
          }
          if (order.startsWith("job") && who === "shell") await wall.waitFor("[gone]");
        }
        await wall.waitFor("[unreachable]");
        same([order, box.saved(), (await saved(box)).map(({ name, command }) => [name, command])], [
          order,
          ["a"],
          [["a", line]],
        ]);
        match(await box.mux("a", "capture", "a", "--saved"), /job-\d/);
        // The first Enter only starts the daemon.
        await wall.waitFor(/dials now|restores it/);
        if (wall.text().includes("dials now")) wall.type("\r");
        await wall.waitFor("restores it");
        wall.type("\r");
        await wall.waitFor("── restored");
      }
    },
  );
}

Deno.test("a mistake elsewhere in the config does not turn saving on", async () => {
  await using box = keeping();
  box.write(box.configPath, 'restore = "off"\nhistroy = 5');
  await printing(box, "a", "echo secret-$?", "secret-0");
  await stop(box);
  same(filesOf(box), []);
});

testWith(
  ["prlimit"],
  "a write that fails is told to the wall, the doctor and the stop, and the last good save survives it",
  async () => {
    await using box = keeping();
    await printing(box, "a", "echo old-$?", "old-0");
    await until(() => isOnDisk(box, "old-0"), "the save");
    await box.run(["--pid", `${await box.daemonPid()}`, "--fsize=4000"], { program: "prlimit" });
    await box.mux("a", "run", "a", "--", "seq 3000");
    const wall = await box.wall(["a"]);
    await shows(wall, "a", "[not saved: File too large");
    match((await box.run(["doctor"])).stdout, /^problem +daemon: not saved: a: File too large/m);
    await box.refuses(["d", "stop", "--force"], 1, /not saved: a: File too large/);
    match(stateFile(box, "daemon.log"), /session a was not saved/);
    const { stdout, stderr } = await box.run(["a", "capture", "a", "--saved"]);
    same([/old-0/.test(stdout), stderr], [true, ""]);
  },
);

Deno.test("with no config no output reaches the disk, and the card says how to keep it", async () => {
  await using box = new Desk();
  await printing(box, "a", "echo token-$?", "token-0");
  await box.mux("w", "split", "--", "echo failed-$?; exit 3");
  await stop(box);
  same([filesOf(box).map(nameOf), isOnDisk(box, "token-0")], [["facts", "facts"], false]);
  saveWall(box, [`${box.local}#a`]);
  const wall = box.open([]);
  await wall.waitFor(/a is gone[^]*keep_output/);
  wall.type(`${PREFIX}:keep output\r`);
  await wall.waitFor("output is now saved");
  wall.type("\r");
  await untilLive(wall, 1);
  wall.type("echo kept-$?\r");
  await wall.waitFor("kept-0");
  await stop(box);
  ok(isOnDisk(box, "kept-0"));
});

Deno.test("output that is on disk stays whole under the default, through a restore and a stop", async () => {
  await using box = keeping();
  await printing(box, "a", "echo old-$?", "old-0");
  await stop(box);
  box.write(box.configPath, "");
  await box.mux("a", "restore", "a");
  await box.mux("a", "run", "a", "--", "echo new-$?");
  await stop(box);
  same([isOnDisk(box, "old-0"), isOnDisk(box, "new-0")], [true, false]);
});

testWith(
  ["sshd"],
  "a host with no config keeps output only for a client that has chosen so",
  async () => {
    await using far = await Sshd.start();
    await using box = new Desk(far.clientConfig({}, "far"));
    await box.mux("w", "new_tab", "--host", "far", "--name", "shown");
    await box.mux("a", "new", "far#other");
    await box.mux("w", "keep_output");
    for (const name of ["shown", "other"]) await far.mux("a", "run", name, "--", "echo token-$?");
    await far.mux("d", "stop", "--force");
    match(await far.mux("a", "search", "^token", "--saved"), /^shown:\d+:token-0\n$/);
  },
);

Deno.test("more saved sessions than one frame can describe are listed and restored", async () => {
  await using box = new Desk();
  await box.create("a");
  await stop(box);
  const set = folderOf(folderOf(filesOf(box)[0])), launch = ["echo", "x".repeat(4000)];
  for (let i = 0; i < 600; i++) {
    box.write(`${set}/s${i}@${newId()}/facts`, formatFacts({ size: DEFAULT_SIZE, launch }));
  }
  equal((await saved(box)).length, 601);
  await box.mux("a", "restore", "a");
  equal((await saved(box)).length, 600);
});

Deno.test("a command that is over at once is saved with its folder", async () => {
  await using box = new Desk();
  await box.create("a");
  const connection = await box.connect(),
    names = [..."bcdefghijklmnopqrstu"],
    cwd = `${box.home}/work`;
  Deno.mkdirSync(cwd);
  await Promise.all(
    names.map((name) =>
      new Attachment(connection, {
        name,
        output: "none",
        create: { command: ["false"], cwd, size: { cols: 80, rows: 24 } },
      }).ready
    ),
  ).finally(() => connection.close());
  await becomes(async () => (await saved(box)).map((one) => one.cwd), names.map(() => cwd));
});
