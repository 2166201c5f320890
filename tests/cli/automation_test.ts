import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { readText, splitLines } from "../../state/files.ts";
import { ID_PATTERN } from "../../system/ids.ts";
import { toText } from "../../term/bytes.ts";
import { Desk } from "../support/desk.ts";
import { showing } from "../support/images.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { answers, saveWall } from "../support/remote.ts";

Deno.test("new creates what it is told to, list describes it, and neither records a host", async () => {
  await using box = new Desk();
  equal(await box.mux("a", "list", "--json"), "[]\n");
  await box.refuses(["a", "list", "--host", box.other], 1, /no daemon is running/);
  ok(!existsSync(box.socket));
  Deno.mkdirSync(`${box.home}/work`);
  await box.mux("a", "new", "plain");
  const command = [
    "sh",
    "-c",
    `printf '\\033]2;%s\\007ready' "$1"; read line`,
    "sh",
    "--json $HOME",
  ];
  const { pid } = JSON.parse(
    await box.mux("a", "new", "job", "--json", "--size", "40x5", "--cwd", "work", "--", ...command),
  );
  await box.mux("a", "wait", "job", "--text", "ready");
  const [plain, { id, uid, command: running, line, since: _, ...job }] = JSON.parse(
    await box.mux("a", "list", "--json"),
  );
  match(running, /^sh -c .* sh '--json \$HOME'$/);
  same([typeof id, line], ["number", running]);
  match(uid, ID_PATTERN);
  same([plain.cols, plain.rows, plain.cwd], [80, 24, box.home]);
  same(job, {
    name: "job",
    pid,
    clients: 0,
    cols: 40,
    rows: 5,
    title: "--json $HOME",
    cwd: `${box.home}/work`,
    state: "working",
    message: "",
  });
  match(await box.mux("a", "list"), /^plain +80x24 .*\njob +40x5 /);
  ok(!existsSync(box.hostsPath));
});

Deno.test("new takes one word with spaces as a command line, unless it names a program", async () => {
  await using box = new Desk();
  box.write(`${box.home}/my program`, "#!/bin/sh\necho by name; read line\n");
  Deno.chmodSync(`${box.home}/my program`, 0o755);
  await box.mux("a", "new", "program", "--", "./my program");
  await box.mux("a", "new", "line", "--", "echo $((6*7)); read line");
  await box.mux("a", "wait", "program", "--text", "by name", "--timeout", "30");
  await box.mux("a", "wait", "line", "--text", "42", "--timeout", "30");
});

Deno.test("bad usage is status 2, a failure is status 1, and each says why", async () => {
  await using box = new Desk();
  await box.create("a");
  const cases: [string, number, RegExp][] = [
    ["new a", 1, /already exists/],
    ["new a/b", 2, /bad session name/],
    ["new b --size 0x9", 2, /bad size/],
    ["new b --cwd missing", 1, /no such folder/],
    ["new b -- no-such-program", 1, /command not found/],
    ["send a typed --key Nonsense", 2, /unknown key/],
    ["send b text", 1, /no session/],
    ["capture b", 1, /no session/],
    ["end b", 1, /no session/],
    ["run a", 2, /needs a command/],
    ["wait a", 2, /one of/],
    ["wait misspelt --exit", 1, /no session named misspelt/],
    ["wait a --exit --timeout soon", 2, /takes a number/],
    ["wait a --text (", 2, /regular expression/],
    ["search [", 2, /regular expression/],
    ["search x --all --host far", 2, /one of --all and --host/],
    ["lst", 2, /list/],
  ];
  for (const [line, status, message] of cases) {
    await box.refuses(["a", ...line.split(" ")], status, message);
  }
  same(await box.names(), ["a"]);
  equal((await box.mux("a", "capture", "a")).trim(), "$");
});

Deno.test("send types text as it is, then keys in the program's own encoding", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  await box.mux(
    "a",
    "send",
    "a",
    "Enter \\n $x é\x1c",
    "--key",
    "Enter",
    "--key",
    "C-c",
    "--key",
    "Up",
  );
  await probe.receives("Enter \\n $x é\x1c\r\x03\x1b[A");
  await probe.print("\x1b[?1hset");
  await box.mux("a", "wait", "a", "--text", "set");
  await box.mux("a", "send", "a", "--key", "Up", "--key", "M-x", "--", "-n");
  await probe.receives("-n\x1bOA\x1bx");
  const stdin = "a long line\r\n".repeat(100_000);
  equal((await box.run(["a", "send", "a", "-"], { stdin })).code, 0);
  await probe.receives(stdin);
});

Deno.test("capture gives trimmed rows, the cursor, styles and the history", async () => {
  await using box = new Desk();
  const history = Array.from({ length: 2500 }, (_, i) => `${i + 1}\n`).join("");
  const program = "seq 2500; printf '\\033[31mred\\033[0m   \\n界x\\n\\n\\033[2;4H'; read line";
  await box.mux("a", "new", "a", "--size", "20x4", "--", "sh", "-c", program);
  await box.mux("a", "wait", "a", "--text", "界x");
  equal(await box.mux("a", "capture", "a"), "red\n界x\n\n\n");
  const { lines, cursor } = JSON.parse(await box.mux("a", "capture", "a", "--json"));
  same({ lines, cursor }, { lines: ["red", "界x", "", ""], cursor: { x: 3, y: 1 } });
  match(await box.mux("a", "capture", "a", "--ansi"), /^\x1b\[31mred\x1b\[0?m\n界x\n/);
  equal(await box.mux("a", "capture", "a", "--scrollback"), `${history}red\n界x\n\n\n`);
});

Deno.test("wait blocks for text that scrolls by, for quiet and for the exit", async () => {
  await using box = new Desk();
  await box.create("busy", ["sh", "-c", "while :; do echo needle; seq 5000; sleep .05; done"]);
  same(
    JSON.parse(await box.mux("a", "wait", "busy", "--text", "^ne+dle$", "--json")).match,
    "needle",
  );
  await box.refuses(["a", "wait", "busy", "--idle", "5000", "--timeout", "0.5"], 124, /timed out/);
  await box.refuses(["a", "wait", "busy", "--exit", "--timeout", "0.2"], 124, /timed out/);
  await box.create("a", ["sh", "-c", "read line; exit 3"]);
  const exit = box.run(["a", "wait", "a", "--exit", "--json"]).then(({ stdout }) => stdout);
  const never = box.refuses(["a", "wait", "a", "--text", "never"], 1, /exited before|no session/);
  await box.mux("a", "wait", "a", "--idle", "200");
  await box.mux("a", "send", "a", "--key", "Enter");
  equal(JSON.parse(await exit).name, "a");
  await never;
  same(await box.names(), ["busy"]);
});

for (const shell of ["sh", "bash", "zsh", "fish"]) {
  testWith([shell], `run gives the exact output and status under ${shell}`, async () => {
    await using box = new Desk();
    box.env.SHELL = shell;
    box.write(`${box.home}/.zshrc`, "");
    await box.create("a");
    const run = async (...words: string[]): Promise<[number, string]> => {
      const { code, stdout, stderr } = await box.run([
        "a",
        "run",
        "a",
        "--timeout",
        "30",
        "--",
        ...words,
      ]);
      return [code, stdout + stderr];
    };
    const long = Array.from({ length: 200_000 }, (_, i) => `${i + 1}\n`).join("");
    same(await run("seq", "200000"), [0, long]);
    const awkward = `it's "$HOME" \\n \\ !! * é\t界\nsecond ${"x".repeat(9000)}`;
    same(await run("printf", "%s", awkward), [0, awkward]);
    same(await run("sh", "-c", "printf 'a\\r\\nb\\033[1m' >&2; exit 42"), [42, "a\r\nb\x1b[1m"]);
    equal((await box.session("a")).mark, undefined);
    await box.mux("a", "send", "a", "half typed; exit", ...Array(6).fill("--key=Left"));
    same(await run("cd /usr; false"), [1, ""]);
    if (shell !== "sh") same(await run("return 4"), [4, ""]);
    same(await run("pwd"), [0, "/usr\n"]);
    equal((await run("no-such-program"))[0], 127);
    ok(![0, 124].includes((await run("echo 'unclosed"))[0]));
    const json = await box.mux("a", "run", "a", "--json", "--", "echo", "hi");
    same(JSON.parse(json), { name: "a", status: 0, output: "hi\n" });
    if (shell === "bash") same(await run("history"), [0, ""]);
    if (shell === "bash" || shell === "zsh") {
      await run("set -o vi");
      await box.mux("a", "send", "a", "exit 9\x1bh");
      same(await run("echo", "vi"), [0, "vi\n"]);
    }
  });

  testWith([shell], `run reports a command that is interrupted under ${shell}`, async () => {
    await using box = new Desk();
    box.env.SHELL = shell;
    box.write(`${box.home}/.zshrc`, "");
    await box.create("a");
    const loop = shell === "fish" ? "while true; sleep 1; end" : "while :; do sleep 1; done";
    for (const [i, rest] of ["cat; : > went-on", loop].entries()) {
      const running = box.run([
        "a",
        "run",
        "a",
        "--timeout",
        "10",
        "--",
        `echo begun${i}; ${rest}`,
      ]);
      await box.mux("a", "wait", "a", "--text", `begun${i}`);
      await box.mux("a", "send", "a", "--key", "C-c");
      equal((await running).code, 130, rest);
    }
    ok(!existsSync(`${box.home}/went-on`));
    equal(await box.mux("a", "run", "a", "--", "echo", "next"), "next\n");
    equal(
      (await box.run(["a", "run", "a", "--timeout", "10", "--", "exec", "sh", "-c", "exit 9"]))
        .code,
      9,
    );
  });
}

Deno.test("run times out, and types nothing into a program that is not a shell", async () => {
  await using box = new Desk();
  const probe = await box.probe("a");
  await box.refuses(["a", "run", "a", "--timeout", "0.5", "--", "true"], 124, /timed out/);
  equal(probe.input(), "");
  await box.create("b");
  await box.refuses(["a", "run", "b", "--timeout", "0.5", "--", "cat"], 124, /timed out/);
});

Deno.test("no verb holds or resizes a session, and end needs --force while a wall does", async () => {
  await using box = new Desk();
  await box.wall(["a"]);
  const waiting = box.run(["a", "wait", "a", "--exit"]);
  await box.mux("a", "send", "a", "--key", "Enter");
  equal(await box.mux("a", "run", "a", "--", "stty", "size"), "29 150\n");
  await box.refuses(["a", "end", "a"], 1, /1 client\(s\).*\n.*--force/);
  await box.mux("a", "end", "a", "--force");
  same(await box.names(), []);
  await waiting;
  await becomes(() => box.saved(), []);
});

Deno.test("every verb works on another host, and search and ls cover them all", async () => {
  await using box = new Desk();
  const far = (verb: string, ...args: string[]) => box.mux("a", verb, "--host", box.other, ...args);
  await far("new", "far");
  await far("send", "far", "echo needle$((1+1))", "--key", "Enter");
  await far("wait", "far", "--text", "needle2");
  equal(await far("run", "far", "--", "echo $MUX_SOCK"), `${box.otherSocket}\n`);
  match(await far("capture", "far"), /needle2/);
  ok(!existsSync(box.socket) && !existsSync(box.hostsPath));

  await box.create("near", ["sh", "-c", "seq 3; echo needle1; seq 500; echo needle3; read line"]);
  await box.mux("a", "wait", "near", "--text", "needle3");
  equal(await box.mux("a", "search", "needle\\d"), "near:4:needle1\nnear:505:needle3\n");
  saveWall(box, [], [box.local, box.other, `--sock ${box.home}/none.sock`]);
  const hits = JSON.parse(await box.mux("a", "search", "--all", "--json", "needle[12]"));
  same(hits.map(({ host }: { host: string }) => host), [box.local, box.other]);
  match(
    await box.mux("ls"),
    /^local:\n +near .*\n.*other\.sock:\n +far .*\n.*none\.sock: unreachable/,
  );
  await far("end", "far");
  equal(await far("list", "--json"), "[]\n");
});

Deno.test("a runaway regular expression is an error, and stalls nothing else", async () => {
  await using box = new Desk();
  const probe = await box.probe("text");
  const wall = await box.wall(["a", "text"]);
  await probe.print(`${"a".repeat(60)}!`);
  await wall.waitFor("a!");
  let left = 2;
  const refusals = [["search"], ["wait", "text", "--text"]].map((words) =>
    box.refuses(["a", ...words, "(a+)+\\1$"], 1, /too long/).finally(() => left--)
  );
  await until(async () => (await answers(wall), left === 0), "both errors");
  await Promise.all(refusals);
  if (Deno.build.os === "linux") {
    const tasks = `/proc/${await box.daemonPid()}/task`;
    const runs = ({ name }: Deno.DirEntry) => readText(`${tasks}/${name}/stat`).includes(") R ");
    await until(() => ![...Deno.readDirSync(tasks)].some(runs), "the daemon to rest");
  }
  match(await box.mux("a", "search", "a!"), /^text:1:/);
});

Deno.test("run never types into a shell script, and wait knows an exit that came first", async () => {
  await using desk = new Desk();
  await desk.create("script", ["sh", "-c", 'read line; [ "$line" = mine ] && exit 5']);
  equal((await desk.run(["a", "run", "script", "--timeout", "0.5", "--", "true"])).code, 124);
  await desk.mux("a", "send", "script", "mine", "--key", "Enter");
  await until(async () => (await desk.names()).length === 0, "the script to exit");
  equal(JSON.parse((await desk.run(["a", "wait", "script", "--exit", "--json"])).stdout).status, 5);
  await desk.refuses(["-A"], 2, /-A needs a TARGET/);
});

Deno.test("a wait for an exit has that exit's status, during it or after it", async () => {
  await using box = new Desk();
  for (
    const [name, ending, status] of [["a", "exit 7", 7], ["b", "kill -TERM $$", 143], [
      "c",
      "exit",
      0,
    ]] as const
  ) {
    await box.create(name, ["sh", "-c", `read go; ${ending}`]);
    const waiting = box.run(["a", "wait", name, "--exit"]);
    await box.mux("a", "send", name, "\r");
    same([(await waiting).code, (await box.run(["a", "wait", name, "--exit"])).code], [
      status,
      status,
    ]);
  }
});

Deno.test("a tail that has not been read marks what it missed, and makes up no line", async () => {
  await using box = new Desk();
  await box.create("a", [
    "sh",
    "-c",
    "stty -echo; read go; seq -f %090.0f 300000; echo END; read go",
  ]);
  const tail = box.spawn(["a", "tail", "a", "--json"]);
  await box.untilAttached(1);
  await box.mux("a", "send", "a", "\r");
  await until(async () => /END/.test(await box.mux("a", "capture", "a")), "the end");
  await box.mux("a", "send", "a", "\r");
  await tail.stdin.close();
  const rows = splitLines(toText((await tail.output()).stdout)).map((row) => JSON.parse(row));
  ok(rows.some(({ missed }) => missed > 0));
  const isFalse = ({ line }, i) =>
    line && line !== "END" &&
    (line.length !== 90 || (rows[i - 1]?.line && +line !== +rows[i - 1].line + 1));
  same(rows.filter(isFalse), []);
});

Deno.test("the gauge of history counts pictures", async () => {
  await using box = new Desk();
  await (await box.probe("p")).print(showing("f=24,s=500,v=500", new Uint8Array(750_000)));
  await until(async () => (await box.gauges()).historyBytes >= 750_000, "the gauge");
});
