import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { DAEMON_NOTES, encodeBody } from "../../wire/protocol.ts";
import { Laptop } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { testWith } from "../support/programs.ts";
import {
  answers,
  ESCAPE,
  PREFIX,
  reasons,
  saveWall,
  script,
  untilLive,
} from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

const passphrase = "correct-horse-9";

async function output(command: string, ...args: string[]) {
  return new TextDecoder().decode((await new Deno.Command(command, { args }).output()).stdout);
}

testWith(["sshd"], "a passphrase is typed unseen, asked once, and kept nowhere", async () => {
  await using sshd = await Sshd.start({ passphrase });
  await using box = new Laptop(sshd.clientConfig());
  await sshd.mux("a", "new", "main");
  using other = new MockDaemon(`${box.home}/other.sock`);
  saveWall(box, ["box#main", `--sock ${other.path}#main`]);
  const wall = box.open([]);
  await wall.waitFor(/[^]*box asks[^]*Enter passphrase/);
  wall.type(passphrase);
  // Hidden typing changes nothing on screen, so a notice marks a frame drawn after it.
  other.send(DAEMON_NOTES.notice.type, encodeBody({ text: "repainted" }));
  await wall.waitFor("[repainted]");
  wall.type("\r");
  await untilLive(wall, 2);
  wall.type(`${PREFIX}-`);
  await untilLive(wall, 3);
  await answers(wall);
  equal(sshd.logins(), 1);
  const places = {
    terminal: wall.written(),
    session: await sshd.mux("a", "capture", "main", "--scrollback"),
    arguments: await output("ps", "-Aww", "-o", "args"),
  };
  for (const [place, text] of Object.entries(places)) ok(!text.includes(passphrase), place);
  equal(await output("grep", "-rlF", "-Dskip", passphrase, box.home, sshd.folder), "");
});

testWith(["sshd"], "a host key's question shows its fingerprint and the answer", async () => {
  await using sshd = await Sshd.start({ known: false });
  await using box = new Laptop(sshd.clientConfig());
  saveWall(box, [], ["box"]);
  const wall = box.open([]);
  await wall.waitFor("host key not accepted");
  wall.type("\r");
  await wall.waitFor((await output("ssh-keygen", "-lf", `${sshd.folder}/host_key`)).split(" ")[1]);
  wall.type("yes");
  await wall.waitFor("> yes");
  wall.type("\r");
  await wall.waitFor("no sessions");
  ok(Deno.readTextFileSync(sshd.knownHosts).includes(sshd.hostKey.split(" ")[1]));
});

testWith(
  ["sshd"],
  "hosts ask in turn; a declined one keeps its pane and waits for Enter",
  async () => {
    await using sshd = await Sshd.start({ passphrase });
    await using box = new Laptop(sshd.clientConfig({}, "one two"));
    await Promise.all(["one", "two"].map((name) => sshd.mux("a", "new", name)));
    saveWall(box, ["one#one", "two#two"]);
    const wall = box.open([]);
    await wall.waitFor("asks (1 more waiting)");
    const first = wall.text().includes("one asks") ? 0 : 1, hosts = ["one", "two"];
    wall.type(`half-typed${ESCAPE}`);
    await wall.waitFor(`${hosts[1 - first]} asks`);
    wall.type(`${passphrase}\r`);
    await wall.waitFor("[prompt declined]");
    await untilLive(wall, 1);
    await answers(wall, 2 - first);
    equal(sshd.logins(), 1);
    wall.type(`${PREFIX}${first + 1}\r`);
    await wall.waitFor(`${hosts[first]} asks`);
    wall.type(`${passphrase}\r`);
    await untilLive(wall, 2);
  },
);

testWith(
  ["sshd"],
  "the poll never prompts, even for a jump host, but opening the host does",
  async () => {
    await using jump = await Sshd.start({ alias: "jump", passphrase });
    await using sshd = await Sshd.start();
    await using box = new Laptop(jump.clientConfig(), sshd.clientConfig({ ProxyJump: "jump" }));
    saveWall(box, [], ["box", "jump"]);
    const wall = box.open([]);
    await wall.waitFor(/box +unreachable · needs a password[^]*jump +unreachable/);
    match((await reasons(box)).box, /needs a password/);
    ok(!wall.written().includes("passphrase"));
    wall.type("\r");
    await wall.waitFor(/box asks[^]*Enter passphrase/);
    wall.type(`${passphrase}\r`);
    await wall.waitFor("no sessions");
    await sshd.mux("a", "new", "latecomer");
    await wall.waitFor("latecomer");
    same([jump.logins(), sshd.logins()], [1, 1]);
  },
);

testWith(["sshd"], "the entry asks on the terminal, before the wall opens", async () => {
  await using sshd = await Sshd.start({ passphrase });
  await using box = new Laptop(sshd.clientConfig());
  const wall = box.open(["box"]);
  await wall.waitFor(/^Enter passphrase/);
  wall.type(`${passphrase}\r`);
  await untilLive(wall, 1);
  equal(sshd.logins(), 1);
});

testWith(
  ["sshd"],
  "confirmations and touch notices are shown as text, and a notice leaves by itself",
  async () => {
    await using sshd = await Sshd.start();
    await using box = new Laptop();
    // A security key cannot be touched in a test, so this calls the helper the way ssh does.
    box.env.MUX_SSH = script(
      box,
      String.raw`for key in first second; do
      prompt=$(printf "\033]0;retitled\007Allow the $key key?")
      SSH_ASKPASS_PROMPT=confirm "$SSH_ASKPASS" "$prompt" || echo denied
    done >"$HOME/answers"
    SSH_ASKPASS_PROMPT=none "$SSH_ASKPASS" "Confirm user presence" >/dev/null &
    read -r touched <"$HOME/key"
    kill $!
    exec ${sshd.command} "$@"`,
    );
    await output("mkfifo", `${box.home}/key`);
    await sshd.mux("a", "new", "main");
    saveWall(box, ["box#main"]);
    const wall = box.open([]);
    await wall.waitFor(/Allow the first key\?[^]*y allows/);
    wall.type("n");
    await wall.waitFor("Allow the second key?");
    wall.type("y");
    await wall.waitFor("Confirm user presence");
    await Deno.writeTextFile(`${box.home}/key`, "\n");
    await untilLive(wall, 1);
    await answers(wall);
    equal(Deno.readTextFileSync(`${box.home}/answers`), "denied\nyes\n");
    ok(!wall.written().includes("\x1b]0;retitled"));
  },
);

// setsid stands for Linux here, since only Linux lets a process adopt orphans.
testWith(["python3", "setsid"], "a helper whose ssh has gone spares what adopted it", async () => {
  await using box = new Laptop();
  // It adopts orphans as `systemd --user` does, which takes SIGTERM for a logout.
  const adopter = `
import ctypes, os, signal
PR_SET_CHILD_SUBREAPER = 36
ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1)
orphaned, tell = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        os.read(orphaned, 1)
        os.execvp("mux", ["mux", "askpass", "Password:"])
    os._exit(0)
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
os.wait()
os.write(tell, b".")
os.wait()
print("signalled" if signal.sigpending() else "spared")`;
  box.env.MUX_ASKPASS_SOCK = "never";
  const { stdout, stderr } = await box.run(["-c", adopter], { program: "python3" });
  same([stdout, stderr], ["spared\n", "mux: this login needs an answer\n"]);
});
