import { deepStrictEqual as same } from "node:assert";
import { bequeath, ownInheritance } from "../../system/inheritance.ts";
import { C } from "../../system/platform.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { until } from "../../tests/support/laptop.ts";
import { libc } from "./libc.ts";
import { wordsInShortInfo } from "./processes.ts";
import { type Exit, Pty } from "./pty.ts";

/** What the program at `path` prints, and its exit code. */
async function outcome(opener: string | undefined, path: string, ...argv: string[]) {
  const launch = { path, argv, env: { PATH: "/usr/bin:/bin", PS1: "my $prompt" }, cwd: "/" };
  const pty = Pty.spawn(launch, { cols: 91, rows: 17 }, opener), buffer = new Uint8Array(4096);
  let text = "", exit: Exit | undefined;
  for (let count; (count = pty.read(buffer)) >= 0 || !(exit = pty.reap());) {
    if (count > 0) text += toText(buffer.subarray(0, count));
    else await libc.pollOnThread(new Int32Array([pty.fd, C.POLLIN]), 1, 100);
  }
  pty.close();
  return [text.trim(), exit.code];
}

for (const [way, opener] of [["this system's way", undefined], ["macOS's way", "/bin/bash"]]) {
  Deno.test(`a program started ${way} has the pty as its controlling terminal`, async () => {
    same(await outcome(opener, "/bin/sh", "sh", "-c", "stty size </dev/tty; exit 3"), ["17 91", 3]);
  });

  Deno.test(`a program started ${way} keeps its name, arguments and variables`, async () => {
    same(await outcome(opener, "/bin/sh", "my name", "-c", 'echo "$0"'), ["my name", 0]);
    const printf = ["printf", "[%s]", "--", "$(no) 'x'", "", "*"];
    same(await outcome(opener, "/usr/bin/env", "env", ...printf), ["[--][$(no) 'x'][][*]", 0]);
    same(await outcome(opener, "/usr/bin/printenv", "printenv", "PS1"), ["my $prompt", 0]);
  });
}

Deno.test("started macOS's way, a program gets a low limit of open files that the daemon never has", async () => {
  const inheritance = ownInheritance(),
    limitNow = () => ownInheritance().limits[C.RLIMIT_NOFILE][0];
  inheritance.limits[C.RLIMIT_NOFILE][0] = "64";
  const before = limitNow();
  bequeath(inheritance, () => (same(limitNow(), before), 2 ** 30), false);
  const launch = {
    path: "/bin/sh",
    argv: ["sh", "-c", "exit $(ulimit -Sn)"],
    env: {},
    cwd: "/",
    inheritance,
  };
  const pty = Pty.spawn(launch, { cols: 9, rows: 9 }, "/bin/bash");
  let exit;
  await until(() => (exit = pty.reap()) !== undefined, "the exit");
  pty.close();
  same(exit, { code: 64, signal: 0 });
});

Deno.test("macOS's short description of a process gives its name, unless it has died", () => {
  const info = new Uint8Array(64);
  info.set(toBytes("sudo"), 16);
  same([2, 5].map((status) => wordsInShortInfo(info.with(12, status))), [["sudo"], undefined]);
});
