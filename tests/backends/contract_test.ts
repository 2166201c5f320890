/** One suite for every backend. zmx and herdr are the real programs when the PATH has them. */

import {
  deepStrictEqual as same,
  notStrictEqual,
  ok,
  rejects,
  strictEqual as equal,
} from "node:assert";
import { dirname } from "node:path";
import type { BackendSession } from "../../backends/contract.ts";
import { HostShell } from "../../backends/host_shell.ts";
import { newOwnershipToken, referTo } from "../../backends/reference.ts";
import { backendNamed } from "../../backends/registry.ts";
import { BACKEND_NAMES } from "../../state/preferences.ts";
import { fromWebStreams } from "../../system/byte_stream.ts";
import { BackendBox, PROMPT } from "../support/backends.ts";
import { Screen, until } from "../support/laptop.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { answers } from "../support/remote.ts";

async function start(name: string, first?: string, more: Record<string, string> = {}) {
  const box = await BackendBox.start({ first, env: more }), { env, home: cwd } = box.sshd;
  const sh = new Deno.Command("/bin/sh", {
    env,
    clearEnv: true,
    cwd,
    stdin: "piped",
    stdout: "piped",
  })
    .spawn();
  const shell = new HostShell(fromWebStreams(sh.stdout, sh.stdin, () => {}));
  await shell.prepare();
  const backend = backendNamed(name), probe = await backend.probe(shell), screens: Screen[] = [];
  const names = async () => (await backend.list(shell)).map(({ name }) => name).sort();
  return {
    backend,
    box,
    shell,
    names,
    list: () => backend.list(shell),
    create: (name: string, beside?: BackendSession) =>
      backend.create(shell, {
        name,
        token: newOwnershipToken(),
        integrate: probe.integrates,
        beside,
      }),
    end: (session: BackendSession, token = session.owner!) =>
      backend.terminate(shell, session, token),
    gone: (name: string) => until(async () => !(await names()).includes(name), `${name} to go`),
    attach(session: BackendSession) {
      const argv = ["sh", "-c", backend.launch(session, probe)];
      return screens[screens.push(new Screen(argv, { ...env, TERM: "xterm-256color" })) - 1];
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(screens.map((screen) => screen.close()));
      shell.close();
      await sh.status;
      await box[Symbol.asyncDispose]();
    },
  };
}

const tmuxes = everyCopyOf("tmux").map((path) => ({ name: "tmux", label: path, first: path }));
const others = BACKEND_NAMES.filter((name) => name !== "tmux")
  .map((name) => ({ name, label: name, first: undefined }));

for (const { name, label, first } of [...tmuxes, ...others]) {
  const needs = ["sshd", "tmux", ...name === "zellij" ? [name] : []];

  testWith(needs, `${label} creates, attaches and ends exactly the session meant`, async () => {
    await using host = await start(name, first);
    same(await host.names(), []);
    const work = await host.create("work"), wo = await host.create("wo");
    await rejects(host.create("work"), /taken|duplicate/);
    const listed = (await host.list()).find(({ name }) => name === "work")!;
    same([listed.identity, listed.owner], [work.identity, work.owner]);
    const { windowCount = false, clientCount = false } = host.backend.capabilities;
    same([listed.windows !== undefined, listed.clients !== undefined], [windowCount, clientCount]);

    const screen = host.attach(work);
    await screen.waitFor(PROMPT);
    await answers(screen);
    const held = (await host.list()).find(({ name }) => name === "work")!;
    // The herdr stand-in's socket for clients is only a link.
    if (name !== "herdr" && (clientCount || Deno.build.os === "linux")) {
      equal(await host.backend.countClients(host.shell, held), 1);
    }
    // No client of the herdr stand-in goes by its name either.
    if (name !== "herdr") {
      const { cols, rows } = (await host.backend.measure(host.shell, held))!;
      ok(cols >= screen.terminal.cols && rows >= screen.terminal.rows, `${cols}x${rows}`);
    }
    await rejects(host.end(work, wo.owner), /no longer the one/);
    await host.end(wo);
    await host.gone("wo");
    // Attaching to what has gone neither creates it nor takes the session that it is a prefix of.
    notStrictEqual(await host.attach(wo).exited(), 0);
    same(await host.names(), ["work"]);
  });

  testWith(needs, `${label} tells a new session from the old one of the same name`, async () => {
    await using host = await start(name, first);
    const old = await host.create("same");
    await host.end(old);
    await host.gone("same");
    const again = await host.create("same");
    notStrictEqual(again.identity, old.identity);
    await rejects(host.end(old, again.owner));
    notStrictEqual(await host.attach(old).exited(), 0);
    same(await host.names(), ["same"]);
  });

  testWith(needs, `${label} handles an awkward name, or refuses it by name`, async () => {
    await using host = await start(name, first);
    await host.create("bystander");
    for (const odd of ["a b", `q'"$(touch ran)`, "a;", "#{pid}", "by*", "-t", "żółć"]) {
      const session = await host.create(odd).catch((error) =>
        ok(error.message.includes(odd), error)
      );
      if (!session) continue;
      equal(session.name, odd);
      await host.end(session);
      await host.gone(odd);
    }
    same(await host.names(), ["bystander"]);
    equal(await host.box.sh("ls ran"), "");
  });

  testWith([...needs, "bash"], `${label} starts a session in the folder of another`, async () => {
    await using host = await start(name, first, { SHELL: everyCopyOf("bash")[0] });
    const one = await host.create("one"), screen = host.attach(one);
    await screen.waitFor(PROMPT);
    screen.type("mkdir deep; cd deep\r");
    await answers(screen);
    const next = host.attach(await host.create("two", one));
    await next.waitFor(PROMPT);
    next.type("echo in-${PWD##*/}\r");
    await next.waitFor("in-deep");
  });
}

testWith(["sshd", "tmux", "zellij"], "a renamed zellij session keeps its identity", async () => {
  await using host = await start("zellij");
  const before = await host.create("before");
  await host.attach(before).waitFor(PROMPT);
  await host.box.sh("zellij -s before action rename-session after");
  await host.gone("before");
  const [after] = await host.list();
  same([after.name, after.identity, after.owner], ["after", before.identity, before.owner]);
  await host.end(after);
  await host.gone("after");
});

testWith(
  ["sshd", "tmux", "zellij"],
  "a session that zellij overlooks now and then is listed, attached and ended",
  async () => {
    await using host = await start("zellij", "bin/zellij");
    const session = await host.create("work");
    // A busy zellij does this by itself, but not on demand. Here it is every second time.
    host.box.shadow(
      "zellij",
      `case $1 in list-sessions | kill-session)
        if mkdir "$HOME/$1" 2>/dev/null; then echo No active zellij sessions found. >&2; exit 1; fi
        rmdir "$HOME/$1"
      esac
      exec ${everyCopyOf("zellij")[0]} "$@"`,
    );
    same(await host.names(), ["work"]);
    await host.attach(session).waitFor(PROMPT);
    await host.end(session);
    await host.gone("work");
  },
);

testWith(
  ["sshd", "tmux", "zellij"],
  "a session of an older zellij is not taken for gone",
  async () => {
    await using host = await start("zellij");
    const session = await host.create("work"), folder = dirname(session.handle);
    const reference = referTo("zellij", session, { hostId: "h", address: "box:22", user: "me" });
    const mayRun = () => host.backend.mayRunUnlisted(host.shell, reference);
    Deno.renameSync(folder, `${folder}-older`);
    const seen = [await host.names(), await mayRun()];
    await host.box.sh('rm -rf "$1"; mv "$1-older" "$1"', folder);
    same(seen, [[], true]);
    await host.end(session);
    await host.gone("work");
    equal(await mayRun(), false);
  },
);

testWith(
  ["sshd", "tmux"],
  "a herdr session stays mux's own through a handoff, not a restart",
  async () => {
    await using host = await start("herdr");
    const made = await host.create("work"),
      inode = () => host.box.sh('ls -il --full-time "$1"', made.handle);
    await host.attach(made).waitFor(PROMPT);
    const before = await inode();
    await host.box.sh("herdr --session work update --handoff");
    await until(async () => !["", before].includes(await inode()), "the new socket");
    same(await host.list(), [made]);
    await host.attach(made).waitFor(PROMPT);
    await host.box.sh(
      "herdr session stop work --json; herdr --session work server >/dev/null 2>&1 &",
    );
    await until(async () => (await host.names()).length === 1, "the restart");
    const [again] = await host.list();
    notStrictEqual(again.identity, made.identity);
    await rejects(host.end(again, made.owner), /no longer the one/);
  },
);

testWith(["sshd", "tmux"], "on macOS, zellij's sockets are not in XDG_RUNTIME_DIR", async () => {
  await using box = await BackendBox.start();
  box.shadow("uname", "echo Darwin");
  box.shadow(
    "zellij",
    `[ "$1" = --version ] && echo zellij 0.43.1 || echo "work [Created 1s ago] "`,
  );
  const run = async (script: string) => {
    const setting = "PATH=$HOME/bin:$PATH ZELLIJ_SOCKET_DIR= XDG_RUNTIME_DIR=/run/x TMPDIR=$HOME";
    const stdout = await box.sh(`${setting}; bounded() { "$@"; }; ${script}`);
    // A session with no socket is a line of one space, which has been trimmed.
    return { status: 0, stdout: stdout || " ", stderr: "" };
  };
  const [{ handle }] = await backendNamed("zellij").list({ run });
  ok(handle.startsWith(`${box.sshd.home}/zellij-`), handle);
});

testWith(["sshd", "tmux"], "tmux sessions that others named oddly list and attach", async () => {
  await using host = await start("tmux");
  const odd = ["$0", "-x", `it's "q"`, "w*", "żółć; ok"];
  for (const name of odd) {
    await host.box.sh('tmux -u new -d -s "$1" "echo I am $2; cat"', name, `${odd.indexOf(name)}th`);
  }
  const sessions = (await host.list()).toSorted((a, b) => a.handle.localeCompare(b.handle));
  equal(sessions.length, odd.length);
  for (const [i, session] of sessions.entries()) await host.attach(session).waitFor(`I am ${i}th`);
});

testWith(
  ["sshd", "tmux", "zellij"],
  "an exited zellij session is not listed or resurrected",
  async () => {
    await using host = await start("zellij");
    const session = await host.create("old"), screen = host.attach(session);
    await screen.waitFor(PROMPT);
    // zellij saves only a session that differs from its default layout.
    await host.box.sh("zellij -s old action new-pane");
    await until(
      async () => await host.box.sh("find $XDG_CACHE_HOME -path '*/old/session-layout.kdl'") !== "",
      "a saved layout",
    );
    await host.box.sh("zellij kill-session old");
    await screen.exited();
    await until(async () => /EXITED/.test(await host.box.sh("zellij ls -n")), "it to be exited");
    same(await host.names(), []);
    notStrictEqual(await host.attach(session).exited(), 0);
    await rejects(host.create("old"), /taken/);
    same(await host.names(), []);
  },
);
