/** Two laptops and three hosts, over real sshd. */

import { deepStrictEqual as same, doesNotMatch, equal, match } from "node:assert";
import { readText } from "../../state/files.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { becomes } from "../support/panes.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, PREFIX, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

/** The tabs and panes of a workspace, by their ids. */
async function wallOf(desk: Desk, workspace = "api") {
  const tabs = JSON.parse(await desk.mux("w", "list", "--workspace", workspace, "--json"));
  return tabs.map(({ name, panes }) =>
    [name, ...panes.map(({ session, id }) => session + id)].join(" ")
  );
}

testWith(
  ["sshd"],
  "two laptops edit one workspace through a cut and its home's reboot, and end alike",
  async () => {
    await using home = await Sshd.start();
    await using build = await Sshd.start();
    await using gpu = await Sshd.start();
    using relay = await TcpRelay.start(home.port);
    const stored = `${home.home}/state/mux/workspaces`;
    const as = (name: string, config: string) => config.replace(/^Host .*/, `Host ${name}`);
    await using work = new Desk(
      as("box", home.clientConfig({ Port: relay.port })),
      as("build", build.clientConfig()),
      as("gpu", gpu.clientConfig()),
    );
    await using other = new Desk(
      as("desk", home.clientConfig()),
      as("ci", build.clientConfig()),
      as("gpu", gpu.clientConfig()),
    );
    const inApi = (desk: Desk, ...args: string[]) =>
      desk.mux("w", args[0], "--workspace", "api", ...args.slice(1));
    await inApi(work, "new_tab", "code", "--host", "box", "--name", "editor");
    await inApi(work, "new_tab", "tests", "--host", "build", "--name", "runner");
    await inApi(work, "new_tab", "train", "--host", "gpu", "--name", "job");
    await inApi(work, "new_tab", "notes", "--name", "mine");
    await inApi(work, "home", "box");
    const first = work.open(["-w", "api", "-t", "tests"]);
    await first.waitFor(/build#runner[^]*api │ 1 code/);
    await answers(first);
    await until(() =>
      /tab tests[^]*current[^]*tab train/.test(
        readText(`${stored}/api.layout`),
      ), "the focus at the home");

    await other.mux("hosts", "add", "ci");
    const second = other.open(["desk", "-w", "api"]);
    await second.waitFor(/ci#runner[^]*sum\d+/);
    second.type(`${PREFIX}\x1b4`);
    await second.waitFor("It is that machine's own");
    second.type(`${PREFIX}\x1b3`);
    await second.waitFor("Another machine reaches it as gpu");
    doesNotMatch(readText(other.hostsPath), /gpu/);
    second.type("\r");
    await untilLive(second, 1);
    second.type(`${PREFIX}.trained\r`);
    await first.waitFor("3 trained");

    for (const [from, to] of [["api", "svc"], ["svc", "api"]]) {
      await work.mux("w", "rename_workspace", to, "--workspace", from);
      await second.waitFor(new RegExp(`gpu#job[^]* ${to} │`));
    }

    relay.cut();
    await first.waitFor("box unreachable");
    first.type(`${PREFIX}|`);
    await untilLive(first, 2);
    await first.close();
    await inApi(other, "remove_tab", "tests");
    await inApi(other, "split", "desk#editor", "--name", "server");
    await home.mux("d", "stop", "--force");
    relay.restore();
    await second.waitFor("trained");
    const again = work.open([]);
    await again.waitFor("api │");
    await becomes(async () => (await wallOf(other)).map((tab) => tab.replace(/@\w+/g, "")), [
      "code editor server",
      "trained job",
      "notes mine",
      "tests 0",
    ]);
    same(await wallOf(work), await wallOf(other));
    same(JSON.parse(await other.mux("w", "workspaces", "--json")), [{
      name: "api",
      home: "desk",
      tabs: ["code", "trained", "notes", "tests"],
    }]);

    await other.mux("w", "undo", "--workspace", "api");
    equal((await wallOf(other)).length, 3);
    Deno.removeSync(stored, { recursive: true });
    relay.cut();
    relay.restore();
    await until(
      () => /tab trained/.test(readText(`${stored}/api.layout`)),
      "the copy to be offered",
    );
  },
);

testWith(
  ["sshd"],
  "a pane on another host works its own panes, and reaches and learns nothing else",
  async () => {
    await using far = await Sshd.start();
    await using desk = new Desk(far.clientConfig());
    await desk.mux("w", "new_tab", "private", "--name", "secret");
    await desk.mux("w", "new_tab", "work", "--host", "box", "--name", "main");
    await desk.mux("w", "add", "secret", "--tab", "work");
    const wall = desk.open(["box#main"]);
    await untilLive(wall, 1);
    const there = async (line: string) => {
      const { code, stdout } = await desk.run([
        "a",
        "run",
        "--host",
        "box",
        "main",
        "--",
        `mux w ${line}`,
      ]);
      return `${code} ${stdout.trim()}`;
    };
    equal(await there("list"), "0 work\n  local#main");
    equal(await there("new_tab logs --name tail"), "0 local#tail");
    equal(await there("rename_tab moved --tab logs"), "0 ");
    equal(
      await there("shell float -- 'echo on $MUX_PANE_SESSION; cat'"),
      "0 local#float-work.run0",
    );
    await wall.waitFor("on main");
    wall.type("\x04");
    await until(async () => !/float/.test(await desk.mux("w", "list")), "the float to go");
    const [{ panes: [{ id }] }] = JSON.parse(await desk.mux("w", "list", "--json"));
    const refusals = {
      "end secret": /no pane shows/,
      [`end ${id}`]: /no pane shows/,
      [`split '${desk.local}#secret'`]: /has no option|only host/,
      "split other#secret": /only host is `local`/,
      "new_tab --host other": /only host is `local`/,
      "shell background -- touch escaped": /own machine/,
      "split --tab private": /no tab named/,
      "remove_tab": /this host's panes alone/,
      ...Object.fromEntries(
        [
          "forward local 22",
          "save",
          "undo",
          "paste",
          "broadcast",
          "copy_output",
          "restore",
          "home local",
          "workspaces",
          "keep_output",
        ].map((line) => [line, /not for a pane on another host/]),
      ),
    };
    for (const [line, reason] of Object.entries(refusals)) match(await there(line), reason, line);
    equal(await there("focus_right"), "0 ");
    match(await there("focus main"), /needs the focus/);
    same(await desk.names(), ["secret"]);
    await wall.close();
    equal(await there("new_tab own --name alone"), "0 local#alone");
    match(await far.mux("w", "list"), /own\n/);
  },
);
