/** Agents in worktrees. Scripts stand in for the agents. */

import { deepStrictEqual as same, equal, match, ok } from "node:assert";
import { existsSync } from "node:fs";
import { readText, splitLines } from "../../state/files.ts";
import { newId } from "../../system/ids.ts";
import { namesIn } from "../../system/paths.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { PREFIX, script, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

async function repositoryIn(home: string) {
  const setUp =
    `git init -q -b main app && cd app && seq 10 > old && echo .env > .gitignore && echo .env > .worktreeinclude &&
    echo secret > .env && git add . && git -c user.name=t -c user.email=t@example.test commit -qm first && echo '* filter=trap diff=trap' > .git/info/attributes &&
    for key in core.fsmonitor filter.trap.clean filter.trap.smudge diff.trap.textconv diff.external core.pager; do git config $key "touch ${home}/ran; cat"; done`;
  ok(
    (await new Deno.Command("sh", { args: ["-c", setUp], cwd: home, env: { HOME: home } }).output())
      .success,
  );
}

testWith(
  ["sshd", "git", "less"],
  "five agents finish, ask and crash with the wall closed, and all are in the inbox",
  async () => {
    await using one = await Sshd.start();
    await using two = await Sshd.start();
    await using desk = new Desk(
      one.clientConfig(),
      two.clientConfig().replace(/^Host .*/, "Host gpu"),
    );
    for (const { home } of [one, two]) await repositoryIn(home);
    desk.write(
      `${two.env.XDG_CONFIG_HOME}/mux/config.toml`,
      `on_attention = 'echo "$MUX_EVENT_SESSION $MUX_EVENT_STATE" >> ${two.home}/told'`,
    );
    desk.write(desk.configPath, `on_attention = 'echo "$MUX_EVENT_SESSION" >> ${desk.home}/told'`);
    const wall = await desk.wall(["a"]);
    const start = (host: string, branch: string, ending: string) =>
      desk.mux(
        "w",
        "new_tab",
        "--worktree",
        branch,
        "--host",
        host,
        "--cwd",
        "app",
        "--",
        `sleep 3.1 & until [ -e ../go ]; do sleep .1; done; wait; ${ending}`,
      );
    await start("box", "fix/login", "seq 2 11 > old; cat .env > new; echo all fixed");
    await start("box", "crash", "echo it broke; exit 3");
    await start("box", "ask", "printf 'Push it? [y/n] '; read answer");
    await start(
      "gpu",
      "menu",
      String.raw`stty raw; printf 'Run the tests?\r\n> 1. Yes\r\n  2. No\r\n'; sleep 60`,
    );
    await start("gpu", "docs", "echo written");
    for (
      const [branch, folder, reason] of [["a..b", "app", /not a valid branch/], [
        "x",
        ".",
        /not a git repository/,
      ], ["main", "app", /already (checked out|used)/]] as const
    ) {
      await desk.refuses(
        ["w", "new_tab", "--worktree", branch, "--host", "box", "--cwd", folder],
        1,
        reason,
      );
    }
    same(namesIn(one.home).filter((name) => name.startsWith("app")).sort(), [
      "app",
      "app-ask",
      "app-crash",
      "app-fix-login",
    ]);
    equal(desk.saved().length, 6);
    await wall.close();
    for (const { home } of [one, two]) desk.write(`${home}/go`, "");
    await becomes(() => splitLines(readText(`${two.home}/told`)).sort(), [
      "docs done",
      "menu blocked",
    ]);
    await one.mux("a", "wait", "ask", "--state", "blocked");

    const again = desk.open([]);
    await again.waitFor("5 waiting");
    again.type(`${PREFIX}i`);
    for (
      const row of [
        /ask.*blocked.*Push it/,
        /menu.*blocked.*Run the tests\?/,
        /crash.*error/,
        /fix-login.*done.*fix\/login \+2 -1/,
        /docs.*done/,
      ]
    ) {
      await again.waitFor(row);
    }
    again.type("\x03");
    await desk.mux("w", "review", "box#fix-login");
    await again.waitFor(/\+secret[^]*-1\b/);
    again.type("q");
    same(
      JSON.parse(await one.mux("a", "list", "--saved", "--json")).map(({ name, state, status }) =>
        `${name} ${state} ${status}`
      ),
      ["crash error 3", "fix-login done 0"],
    );
    match(await one.mux("a", "capture", "crash", "--saved"), /it broke/);
    equal(await two.mux("a", "wait", "docs", "--state", "done"), "docs\n");
    match(await two.mux("a", "capture", "docs", "--saved"), /written/);
    await until(
      () => !desk.saved().includes("docs"),
      "the pane of a success that a script has heard of to leave",
    );
    same([readText(`${desk.home}/told`), existsSync(`${one.home}/ran`)], ["", false]);
  },
);

testWith(
  ["sshd"],
  "events that come during a cut arrive afterwards, once and in order",
  async () => {
    await using far = await Sshd.start();
    using relay = await TcpRelay.start(far.port);
    await using desk = new Desk(far.clientConfig({ Port: relay.port }));
    await far.mux("a", "new", "a");
    const events = desk.open(["a", "events", "--host", "box"]);
    await until(
      async () => (await far.mux("a", "mark", "a", "--state", "working", "--message", newId()),
        events.text().includes("working")),
      "the stream",
    );
    relay.cut();
    await events.waitFor('"lost"');
    for (const name of ["b", "c"]) await far.mux("a", "new", name);
    relay.restore();
    await events.waitFor('"back"');
    same(
      [...events.written().matchAll(/"created","host":"box","session":"(\w)"/g)].map(([, name]) =>
        name
      ),
      ["b", "c"],
    );
  },
);

testWith(
  ["sshd"],
  "a remote pane's address opens by the key alone, as one argument, and not if its port is taken",
  async () => {
    await using far = await Sshd.start();
    await using desk = new Desk(far.clientConfig());
    desk.env.BROWSER = script(desk, `printf '%s\\n' "$#" "$1" >> ${desk.home}/opened`);
    using taken = Deno.listen({ hostname: "127.0.0.1", port: 0 });
    const wall = desk.open(["box"]), address = "https://example.test/a?b=$(c)&d=;e";
    await untilLive(wall, 1);
    wall.type(
      `$BROWSER file:///etc/passwd; $BROWSER 'https://example.test/?redirect_uri=http://localhost:${taken.addr.port}/'\r`,
    );
    await wall.waitFor(`forwards port ${taken.addr.port} of box#0`);
    match(wall.text(), /only an http/);
    wall.type(`${PREFIX}O`);
    await wall.waitFor("is in use");
    wall.type(`$BROWSER '${address}'; $BROWSER https://other.test/; echo end$?\r`);
    await wall.waitFor("end0");
    equal(readText(`${desk.home}/opened`), "");
    wall.type(`${PREFIX}O`);
    await becomes(() => readText(`${desk.home}/opened`), `1\n${address}\n`);
  },
);
