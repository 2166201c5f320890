import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { existsSync } from "node:fs";
import { judgeDaemon } from "../../cli/doctor/daemons.ts";
import { parseHost } from "../../state/host.ts";
import { PROTOCOL_VERSION } from "../../wire/protocol.ts";
import { Laptop } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { testWith } from "../support/programs.ts";
import { saveWall, stateFile } from "../support/remote.ts";
import { freePort, Sshd } from "../support/sshd.ts";

/** The exit status, and each subject's finding as `status: message / advice`. */
async function examine(box: Laptop): Promise<{ code: number; found: Record<string, string> }> {
  const { code, stdout } = await box.run(["doctor", "--json"]);
  const report: { ok: boolean; checks: Record<string, string>[] } = JSON.parse(stdout);
  equal(report.ok, code === 0);
  const rows = report.checks.map(({ subject, status, message, advice }) => {
    equal(Boolean(advice), status !== "ok", message);
    return [subject, `${status}: ${message} / ${advice}`];
  });
  return { code, found: Object.fromEntries(rows) };
}

function writeConfig(box: Laptop, text: string): void {
  Deno.mkdirSync(`${box.env.XDG_CONFIG_HOME}/mux`, { recursive: true });
  Deno.writeTextFileSync(`${box.env.XDG_CONFIG_HOME}/mux/config.toml`, text);
}

Deno.test("doctor passes a fresh machine, leaves it fresh, and then sees its daemon", async () => {
  await using box = new Laptop();
  const { code, found } = await examine(box);
  equal(code, 0);
  match(found.daemon, /^ok: no daemon is running/);
  same([...Deno.readDirSync(box.home)].map(({ name }) => name), ["ssh_config"]);
  await box.run(["d", "start"]);
  match((await examine(box)).found.daemon, /^ok: mux [\d.]+, pid \d+/);
});

Deno.test("doctor reports every bad file at once, harmlessly, and changes none", async () => {
  await using box = new Laptop();
  saveWall(box, ["absent#0"], ["bad \x1b[2J line", `--sock ${box.home}/idle`]);
  writeConfig(box, "\nprefx = 'C-a'\n");
  const before = [stateFile(box, "hosts"), stateFile(box, "layout")];
  const { code, found } = await examine(box);
  equal(code, 1);
  match(found.hosts, /^problem: .*hosts:1: .*mux hosts rm/);
  match(found.layout, /^problem: .*pane absent#0/);
  match(found.config, /^problem: .*config.toml:2: .*`prefix`/);
  match(found[`--sock ${box.home}/idle`], /^ok: no daemon/);
  const { stdout } = await box.run(["doctor"]);
  match(stdout, /^problem +hosts: .*\n +correct that line[^]*\n3 problem\(s\)\n$/m);
  ok(!stdout.includes("\x1b"));
  same([stateFile(box, "hosts"), stateFile(box, "layout")], before);
});

Deno.test("doctor warns of a configured shell that does not exist", async () => {
  await using box = new Laptop();
  writeConfig(box, 'shell = "zhs -l"');
  match((await examine(box)).found.config, /^warning: .*`zhs -l` is not found/);
  writeConfig(box, 'shell = "sh"');
  match((await examine(box)).found.config, /^ok/);
});

Deno.test("doctor notices a state folder that cannot be written", async () => {
  await using box = new Laptop();
  Deno.writeTextFileSync(box.env.XDG_STATE_HOME, "");
  match((await examine(box)).found.state, /^problem: cannot write in .*XDG_STATE_HOME/);
});

Deno.test("doctor says how to replace a daemon of an older protocol, and leaves it as it is", async () => {
  await using box = new Laptop();
  using _old = new MockDaemon(box.env.MUX_SOCK, "", PROTOCOL_VERSION - 1);
  const { code, found } = await examine(box);
  equal(code, 0);
  match(found.daemon, /^warning: .*older.*`mux d upgrade`/);
});

Deno.test("a daemon of another version and this protocol is only a warning", () => {
  const judge = (version: string): string =>
    Object.values(
      judgeDaemon("far", parseHost("far"), {
        kind: "hello",
        protocol: PROTOCOL_VERSION,
        capabilities: [],
        instance: "id",
        pid: 1,
        version,
      }),
    ).join(" ");
  match(judge("0.0.9"), /^warning .* older .*`mux install far`/);
  match(judge("100.0.0"), /^warning .* newer /);
});

testWith(["sshd"], "doctor checks each host, asking nothing and starting nothing", async () => {
  await using good = await Sshd.start({ alias: "good" });
  await using bare = await Sshd.start({ alias: "bare", mux: false });
  await using box = new Laptop(
    good.clientConfig(),
    bare.clientConfig(),
    bare.clientConfig({}, "other"),
    good.clientConfig({ Port: freePort() }, "closed"),
    good.clientConfig({ UserKnownHostsFile: "/dev/null" }, "new"),
  );
  saveWall(box, [], ["good", "bare", "other", "closed", "new"]);
  writeConfig(box, "[hosts.other]\nbackend = 'tmux'\n");
  const { code, found } = await examine(box);
  equal(code, 1);
  match(found.good, /^ok: mux .*no daemon running/);
  match(found.bare, /^problem: no mux there .*mux install bare/);
  match(found.other, /^ok: /);
  match(found.closed, /^problem: connection refused .*sshd/);
  match(found.new, /^problem: host key not accepted/);
  ok(!existsSync(good.socket));
});

Deno.test("doctor describes the terminal, and refuses a dumb one", async () => {
  await using box = new Laptop();
  const open = (env: Record<string, string>) =>
    box.open(["-c", 'mux doctor; echo "status $?"; read -r _'], { program: "sh", env });
  const good = open({ LANG: "C.UTF-8" });
  await good.waitFor(/^ok +terminal: xterm-256color, 150x31, .*\nok +daemon[^]*status 0/);
  await open({ LANG: "C" }).waitFor(/warning +locale: C is not UTF-8[^]*status 0/);
  await open({ TERM: "dumb" }).waitFor(/problem +terminal: TERM is dumb[^]*status 1/);
});
