import { deepStrictEqual as same, strictEqual as equal, throws } from "node:assert";
import { folderOf } from "../../../system/paths.ts";
import { type LoginSettings, settingsFor } from "./config.ts";

/** The settings under `config` and `others`, with the temporary home spelled `HOME`. */
function resolve(destination: string, config: string, others = {}): LoginSettings {
  const home = Deno.makeTempDirSync();
  try {
    for (const [name, text] of Object.entries({ ".ssh/config": config, ...others })) {
      Deno.mkdirSync(folderOf(`${home}/${name}`), { recursive: true });
      Deno.writeTextFileSync(`${home}/${name}`, text);
    }
    const env = (name: string): string | undefined => ({ SSH_AUTH_SOCK: "/a", B: "/b" })[name];
    const machine = { home, localUser: "me", systemFolder: `${home}/etc`, env };
    return JSON.parse(JSON.stringify(settingsFor(destination, machine)).replaceAll(home, "HOME"));
  } finally {
    Deno.removeSync(home, { recursive: true });
  }
}

function route(destination: string, config: string, others = {}): string {
  const { user, hostName, port } = resolve(destination, config, others);
  return `${user}@${hostName}:${port}`;
}

Deno.test("the destination wins, then the first value, then the system's file", () => {
  const config = "Host web\n hostname=%h.LAN\n User w\nHost *\n User all\n";
  const system = { "etc/ssh_config": "Port 23\nUser system\n" };
  equal(route("web", config, system), "w@web.lan:23");
  equal(route("a@b@db", config), "a@b@db:22");
  equal(route("ssh://you@web:24", config, system), "you@web.lan:24");
  equal(route("ssh://[::1]:24", ""), "me@::1:24");
});

Deno.test("Host patterns negate, and ? is exactly one character", () => {
  const config = "Host web? !web9\n Port 23\n";
  same(["web1", "web", "web9"].map((host) => resolve(host, config).port), [23, 22, 22]);
});

Deno.test("includes are globbed in order, apply only in their block, and do not end it", () => {
  const files = { ".ssh/d/2": "Port 2\n", ".ssh/d/1": "Port 1\nHost other\n", "far": "User far" };
  const config = "Host db\n Include ~/far\nHost web\n Include d/* absent\n HostName after\n";
  equal(route("web", config, files), "me@after:1");
  equal(route("db", config, files), "far@db:22");
  throws(() => resolve("web", "Include config"), /too deep/);
});

Deno.test("Match sees the real host name and the user, and final runs a second pass", () => {
  const config = "Match final host *.lan\n User late\nHost web\n HostName web.lan\n" +
    "Match host x,*.lan !user root\n Port 23\n";
  equal(route("web", config), "late@web.lan:23");
  equal(route("root@web", config), "root@web.lan:22");
});

Deno.test("paths are expanded, and identity files add up", () => {
  const settings = resolve(
    "web",
    'IdentityFile "~/my key"\nIdentityFile ${B}/%r@%h\nUserKnownHostsFile %d/a ~/b\n' +
      "GlobalKnownHostsFile none\n",
  );
  same(settings.identityFiles, ["HOME/my key", "/b/me@web"]);
  same([settings.userKnownHosts, settings.globalKnownHosts], [["HOME/a", "HOME/b"], []]);
});

Deno.test("IdentityAgent names a socket, a variable or nothing", () => {
  const agents = ["~/s", "$B", "SSH_AUTH_SOCK", "none"]
    .map((value) => resolve("web", `IdentityAgent ${value}`).agent);
  same(agents, ["HOME/s", "/b", "/a", undefined]);
});

Deno.test("the config orders the ways to log in, and turns them off", () => {
  const config = "PreferredAuthentications password,hostbased,keyboard-interactive,publickey\n" +
    "KbdInteractiveAuthentication no\n";
  same(resolve("web", config).methods, ["password", "publickey"]);
});

Deno.test("an option that changes the route is named, but only for the hosts it applies to", () => {
  const options = [
    "ProxyJump j",
    "ProxyCommand nc %h",
    "CanonicalizeHostname yes",
    "BindAddress a",
  ];
  for (const option of options) {
    const config = `Host web\n ${option}\n`;
    throws(() => resolve("web", config), new RegExp(`cannot honour ${option.split(" ")[0]} `));
    equal(route("db", config), "me@db:22");
  }
  equal(route("web", "Host web\n ProxyJump none\nHost *\n ProxyJump j\n"), "me@web:22");
  const exec = 'Match host web exec "test -f x"\n Port 23\n';
  throws(() => resolve("web", exec), /cannot honour Match exec/);
  equal(route("db", exec), "me@db:22");
});

Deno.test("Match tagged applies to the hosts that have the tag", () => {
  const config = "Host web\n Tag work\nHost far\n Tag jumpy\nMatch tagged work,x\n Port 23\n" +
    "Match tagged=jumpy\n ProxyJump j\nMatch !tagged *\n User untagged\n";
  same([route("web", config), route("db", config)], ["me@web:23", "untagged@db:22"]);
  throws(() => resolve("far", config), /cannot honour ProxyJump/);
});

Deno.test("a Match that cannot be judged stops only the hosts that it could change", () => {
  for (const criterion of ['exec "true"', "localnetwork 10.0.0.0/8", "sessiontype shell"]) {
    equal(route("web", `Match ${criterion}\n ForwardX11 yes\nHost *\n Port 23\n`), "me@web:23");
    const config = `Host web\n Port 23\nMatch ${criterion}\n Include more\n`;
    const files = { ".ssh/more": "Host *\n Port 24\n" };
    equal(route("web", config, files), "me@web:23");
    throws(() => resolve("db", config, files), /cannot honour Match/);
  }
});

Deno.test("a bad value is an error that names its file", () => {
  for (const line of ["Port 65536", "Port 0x16", "StrictHostKeyChecking maybe", 'User "open']) {
    throws(() => resolve("web", line), /\.ssh\/config: /, line);
  }
});
