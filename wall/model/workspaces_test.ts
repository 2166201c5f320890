import { deepStrictEqual as same, equal, match, ok, rejects } from "node:assert";
import { HomeCopy } from "../../state/layout/home_copy.ts";
import { HomeDocument, MAX_DOCUMENT_LENGTH } from "../../state/layout/home_document.ts";
import { allLeaves } from "../../state/layout/layout.ts";
import { leafName } from "../../state/layout/tree.ts";
import { hashOf } from "../../system/ids.ts";
import { freePort } from "../../tests/support/sshd.ts";
import { Stage } from "../../tests/support/stage.ts";
import { dial } from "../../wire/dial.ts";
import { COMMANDS } from "../commands/table.ts";
import { parseInvocation } from "../config/arguments.ts";
import { unallowedIn } from "./homes.ts";

function shape({ wall }: Stage) {
  return wall.tabs.map(({ workspace, name, panes }) =>
    `${workspace.key}/${name} ${panes.map(({ name }) => name)}`
  );
}

Deno.test("a viewer shows one workspace, and comes back to each as it was left", async () => {
  await using stage = new Stage(["main one#a one#b", "logs two#c"]);
  await stage.finish(stage.script("new_tab code --host two --name x --workspace api"));
  const seat = await stage.seat(),
    bar = () => [seat.scene.bar.workspace, ...seat.scene.bar.tabs.map(({ name }) => name)];
  await seat.press("P 2 P w");
  same(seat.listed, ["api", "default"]);
  await seat.press("Enter P >");
  same([bar(), seat.shown], [["api", "code"], "*x"]);
  await seat.press("P W");
  same([bar(), seat.shown], [["default", "main", "logs"], "a *b"]);
  await seat.type("hi");
  equal(stage.one.typedIn("b"), "hi");
});

Deno.test("a tab and its viewer follow a move and a rename, and a removal can be undone", async () => {
  await using stage = new Stage(["main one#a", "logs two#c"]);
  const seat = await stage.seat(), [pane] = stage.wall.panes;
  await seat.run("move_tab_to api");
  await seat.run("undo");
  same(shape(stage), ["default/logs c", "default/main a"]);
  await seat.run("move_tab_to api");
  await seat.run("rename_workspace web");
  same(shape(stage), ["default/logs c", "web/main a"]);
  ok(seat.viewer.focused === pane && seat.scene.bar.workspace === "web");
  await rejects(
    stage.finish(stage.script("rename_workspace default --workspace web")),
    /already exists/,
  );
  await rejects(stage.finish(stage.script("rename_workspace ../x")), /bad workspace name/);
  await seat.run("remove_workspace");
  same([shape(stage), seat.shown, stage.one.sessions.size], [["default/logs c"], "*c", 1]);
  await stage.finish(stage.script("undo"));
  same(shape(stage), ["default/logs c", "web/main a"]);
});

Deno.test("a copied workspace file keeps its panes, under ids of its own", async () => {
  await using stage = new Stage(["main one#a"]);
  await stage.settle();
  Deno.mkdirSync(`${stage.folder}/workspaces`);
  Deno.copyFileSync(`${stage.folder}/layout`, `${stage.folder}/workspaces/copy.layout`);
  await stage.until(() => stage.wall.tabs.length === 2);
  equal(new Set(stage.wall.panes.map(({ key }) => key)).size, 2);
});

const GOOD = "mux-layout 3\ntab t\n  pane local#a\n";

function documentOf(text: string, more: Partial<HomeDocument> = {}): HomeDocument {
  return {
    name: "api",
    text,
    revision: hashOf(text),
    birth: "first",
    time: Date.now(),
    hosts: [],
    applied: [],
    ...more,
  };
}

Deno.test("a bad document is refused with its cause, and the last good copy stays", async () => {
  await using stage = new Stage(["main one#a"]);
  const copy = new HomeCopy(stage.folder, "api", "one");
  await copy.receive(documentOf(GOOD));
  const causes = {
    "mux-layout 9\n": /newer mux/,
    [`${GOOD}oops\n`]: /expected/,
    [GOOD + "#".repeat(MAX_DOCUMENT_LENGTH)]: /larger than/,
    "mux-layout 3\ntab t\npane two#a\n": /has no host/,
    "mux-layout 3\ntab t\npane @0123456789abcdef:-oProxyCommand=x#a\n": /cannot start with/,
    "mux-layout 3\ntab \x1b]52;c;\x07\npane local#a\n": /bad tab name/,
  };
  for (const [text, cause] of Object.entries(causes)) {
    await rejects(copy.receive(documentOf(text)), cause);
  }
  same(allLeaves(copy.read().layout!).map(leafName), ["one#a"]);
});

Deno.test("a home dials no new host, names no socket here, and opens no port unasked", async () => {
  await using stage = new Stage(["main one#a"]);
  const port = freePort(), dialled: string[] = [];
  const text =
    `mux-layout 3\ntab t\n beside\n  pane local#a\n  pane @0123456789abcdef:prod#b\n  pane --sock /tmp/s#c\n forward local 22 ${port}\n`;
  await new HomeCopy(stage.folder, "api", "two").receive(
    documentOf(text, { hosts: [["--sock /tmp/s", "fedcba9876543210"]] }),
  );
  const wall = stage.openWall({
    dial: (host) =>
      host.kind === "away"
        ? dial(host)
        : (dialled.push(host.line), stage.daemonOf(host.line).connect()),
  });
  const seat = await stage.seat({}, wall);
  await seat.run("workspace api");
  same(new Set(dialled), new Set(["one", "two"]));
  match(seat.scene.notice, /wait for `allow`/);
  await rejects(stage.finish(stage.script("home local --workspace api")), /wait for `allow`/);
  await rejects(Deno.connect({ hostname: "127.0.0.1", port }));
  await seat.run("allow");
  await seat.press("Enter");
  await stage.until(() => unallowedIn(seat.viewer.workspace).length === 0);
  (await Deno.connect({ hostname: "127.0.0.1", port })).close();
});

Deno.test("a home that has been refilled from a staler copy takes no pane from a fuller one", async () => {
  await using stage = new Stage(["main one#a"]);
  const copy = new HomeCopy(stage.folder, "api", "one");
  await copy.receive(documentOf(`${GOOD}tab u\n  pane local#b\n`));
  await copy.receive(documentOf(GOOD, { birth: "second" }));
  match(copy.outgoing()!.text, /local#a[^]*local#b/);
  equal(allLeaves(copy.read().layout!).length, 2);
});

Deno.test("a pane that has the id of another workspace's tab gets one of its own", async () => {
  await using stage = new Stage(["main one#a"]);
  await new HomeCopy(stage.folder, "api", "one").receive(
    documentOf(`${GOOD}    id ${stage.wall.tabs[0].id}\n`),
  );
  await stage.until(() => stage.wall.tabs.length === 2);
});

Deno.test("a tab that two walls move at once, one of them while it saves, is in one workspace", async () => {
  await using stage = new Stage(["main one#a", "other one#b"]);
  const viewers = [(await stage.seat()).viewer, (await stage.seat({}, stage.openWall())).viewer];
  const { workspace } = viewers[1], { write } = workspace.file, { id } = workspace.layout.tabs[1];
  let left = 8;
  const rename = () => workspace.change([{ do: "renameTab", tab: id, name: `busy${left}` }]);
  // It has always one more edit to save, until both have had their turns.
  workspace.file.write = (...args) => (left-- > 0 && rename(), write.apply(workspace.file, args));
  const moves = viewers.map((viewer, i) =>
    viewer.run(parseInvocation(`move_tab_to w${i}`, COMMANDS))
  );
  rename();
  await stage.finish(Promise.all(moves));
  same(allLeaves(stage.layout).map(({ session }) => session).sort(), ["a", "b"]);
});
