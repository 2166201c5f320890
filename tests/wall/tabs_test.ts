import { deepStrictEqual as same, match, ok } from "node:assert";
import { existsSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { detach } from "../support/backends.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { arranged, becomes, focusedOn, shows } from "../support/panes.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, PREFIX } from "../support/remote.ts";

function saveTabs(box: Desk, ...tabs: string[]): void {
  const text = tabs.map((tab) => tab.split(" ")).map(([name, ...panes]) =>
    `tab ${name}\n beside\n${panes.map((pane) => `  pane local#${pane}\n`).join("")}`
  );
  box.write(box.layoutPath, `mux-layout 2\n${text.join("")}`);
}

function click(x: number, y: number, to = x): string {
  return `\x1b[<0;${x + 1};${y + 1}M\x1b[<0;${to + 1};${y + 1}m`;
}

Deno.test("two terminals show two tabs, and neither resizes the other's sessions", async () => {
  await using box = new Desk();
  for (const name of ["a", "b", "c"]) await box.create(name);
  saveTabs(box, "one a b", "two c");
  const large = box.open(["-t", "one"]),
    small = box.open(["-t", "two"], { size: { cols: 60, rows: 12 } });
  await Promise.all([arranged(large, "*a 75x29", "b 74x29"), arranged(small, "*c 60x10")]);
  for (const wall of [small, large, small]) await answers(wall);
  const look = async () =>
    (await box.list()).map(({ cols, rows, clients }) => `${cols}x${rows} ${clients}`);
  await becomes(look, ["75x29 2", "74x29 2", "60x10 2"]);
  small.type(`${PREFIX}<${PREFIX}z`);
  await becomes(look, ["60x10 2", "74x29 2", "60x10 2"]);
  await shows(large, "a", "sum");
  await answers(large);
  await shows(small, "a", "[clipped from 75x29]");
  await box.refuses(["w", "tab", "three"], 1, /no tab named three/);
});

Deno.test("a flood in a hidden pane sends no screen bytes, and its bell still marks the tab", async () => {
  await using box = new Desk();
  await box.create("a");
  const probe = await box.probe("b"), relayed = `${box.home}/relay.sock`;
  using relay = await TcpRelay.between(relayed, box.socket);
  saveTabs(box, "one a", "two b");
  const wall = box.open([], { env: { MUX_SOCK: relayed } });
  await answers(wall);
  await becomes(async () => (await box.session("b")).clients, 1);
  const before = relay.bytes.down;
  await probe.print(
    `${Array.from({ length: 50_000 }, (_, i) => `${`${i} `.repeat(10)}\r\n`).join("")}last\x07`,
  );
  await wall.waitFor(/2 two \[bell\].*1 waiting/);
  ok(relay.bytes.down - before < 1000, `${relay.bytes.down - before} bytes`);
  wall.type(`${PREFIX}a`);
  await shows(wall, "b", "last");
});

Deno.test("tabs are clicked and dragged on the bar, and a new wall opens as the last was left", async () => {
  await using box = new Desk();
  for (const name of ["a", "b", "c"]) await box.create(name);
  saveTabs(box, "one a", "two b c");
  const wall = box.open([]);
  await wall.waitFor(" 1 one  2 two ");
  wall.type(click(9, 30));
  await focusedOn(wall, "b");
  wall.type(click(9, 30, 1));
  await wall.waitFor(" 1 two  2 one ");
  wall.type(`${PREFIX}l${PREFIX}z`);
  await shows(wall, "c", "[zoom]");
  await detach(wall);
  match(wall.written(), /\x1b\[22;2t[^]*\x1b\]2;local#c - mux\x07[^]*\x1b\[23;2t/);
  await shows(box.open([]), "c", "[zoom]");
});

Deno.test("a rail names the command and its folder, and go to finds the session by them", async () => {
  await using box = new Desk();
  Deno.mkdirSync(`${box.home}/api`);
  await box.mux("a", "new", "far", "--cwd", "api", "--", "sleep", "777");
  const wall = await box.wall(["a"]);
  wall.type(`${PREFIX}f777\r`);
  await shows(wall, "far", /#far sleep 777 ━+ ~\/api ━/);
  await becomes(() => box.saved(), ["a", "far"]);
});

Deno.test("an edit to the config takes effect at once, and a mistake in one changes nothing", async () => {
  await using box = new Desk();
  box.write(box.configPath, "");
  const wall = await box.wall(["a"]);
  box.write(
    box.configPath,
    `keymap = "tmux"\nbar = "top"\n[direct_keys]\n"shell background -- echo 'a  #b' > ran" = "F5"\n`,
  );
  await wall.waitFor(/^ 0 main .*Ctrl-b/);
  box.write(box.configPath, 'bar = "side"');
  await wall.waitFor(/config not changed: .*:1: unsupported bar/);
  wall.type("\x1b[15~\x02c");
  await wall.waitFor(/^ 0 main +1 /);
  await becomes(() => readText(`${box.home}/ran`), "a  #b\n");
});

Deno.test("a wall goes on while another holds the lock, and while its terminal is not reading", async () => {
  await using box = new Desk();
  const probe = await box.probe("a"), wall = await box.wall(["a", "b"]);
  const lock = Deno.openSync(`${box.env.XDG_STATE_HOME}/mux/lock`, { create: true, write: true });
  lock.lockSync(true);
  wall.paused = true;
  await box.mux(
    "a",
    "send",
    "b",
    "cat /dev/urandom | od | head -c 3000000; : > flooded",
    "--key",
    "Enter",
  );
  await until(() => existsSync(`${box.home}/flooded`), "the flood");
  wall.type(`${PREFIX}}typed`);
  await probe.receives("typed");
  wall.paused = false;
  await arranged(wall, "b 75x29", "*a 74x29");
  same(box.saved(), ["a", "b"]);
  lock.close();
  await becomes(() => box.saved(), ["b", "a"]);
});
