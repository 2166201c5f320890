import { deepStrictEqual as same, match, ok } from "node:assert";
import { existsSync } from "node:fs";
import { BackendBox, CREATE, detach, NEEDS, opened } from "../support/backends.ts";
import { Desk } from "../support/desk.ts";
import { Laptop, until } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { answers, listenForQuic, pair, PREFIX, untilLive, useBuiltin } from "../support/remote.ts";
import { makeKey, Sshd } from "../support/sshd.ts";

/** A real ssh-agent that holds one new key. */
async function startAgent(path: string) {
  const env = { SSH_AUTH_SOCK: `${path}.sock` };
  const args = ["-D", "-a", env.SSH_AUTH_SOCK];
  const agent = new Deno.Command("ssh-agent", { args, stdout: "null" }).spawn();
  await until(() => existsSync(env.SSH_AUTH_SOCK), "the agent's socket");
  const key = makeKey(path).split(" ")[1];
  await new Deno.Command("ssh-add", { args: [path], env }).output();
  return { env, key, [Symbol.asyncDispose]: () => agent[Symbol.asyncDispose]() };
}

const LIST_KEYS = "clear; ssh-add -L\r";

for (const route of ["ssh", "--via", "QUIC"]) {
  testWith(["sshd"], `-A forwards the agent over ${route}`, async () => {
    await using far = await Sshd.start();
    await using box = new Laptop(far.clientConfig());
    await using agent = await startAgent(`${box.home}/key`);
    let target = route === "ssh" ? ["box"] : ["--via", `${far.command} box mux d proxy`];
    if (route === "QUIC") {
      const { port, code } = await listenForQuic(far);
      target = [await pair(box, port, code)];
    }
    const wall = box.open(["-A", ...target], { env: agent.env });
    await untilLive(wall, 1);
    wall.type(LIST_KEYS);
    await wall.waitFor(agent.key);
  });
}

for (const client of ["OpenSSH", "the built-in client"]) {
  testWith(NEEDS, `-A gives a backend's older shell the agent, through ${client}`, async () => {
    await using far = await BackendBox.start();
    const sharing = {
      ControlMaster: "auto",
      ControlPath: `${far.sshd.folder}/m`,
      ControlPersist: 1,
    };
    await using box = new Laptop(far.sshd.clientConfig(sharing));
    await using agent = await startAgent(`${box.home}/key`);
    if (client !== "OpenSSH") useBuiltin(box);
    Object.assign(box.env, agent.env);
    const first = await opened(box, ["box#work", ...CREATE]);
    first.type("ssh-add -L || echo no-$((1-1))-keys\r");
    await first.waitFor("no-0-keys");
    await detach(first);
    const wall = await opened(box, ["-A", "box#work", ...CREATE]);
    wall.type(LIST_KEYS);
    await wall.waitFor(agent.key);
  });
}

testWith(["sshd"], "-A gives a plain shell the agent", async () => {
  await using far = await Sshd.start({ mux: false });
  await using box = new Laptop(far.clientConfig());
  await using agent = await startAgent(`${box.home}/key`);
  Object.assign(box.env, agent.env);
  const wall = await opened(box, ["-A", "box", "--on-connect", "plain"]);
  wall.type(LIST_KEYS);
  await wall.waitFor(agent.key);
});

testWith(["sshd"], "a shell's agent is that of the newest client which forwards one", async () => {
  await using far = await Sshd.start();
  await using box = new Laptop(far.clientConfig());
  await using older = await startAgent(`${box.home}/older`);
  await using newer = await startAgent(`${box.home}/newer`);
  const wall = box.open(["box"], { env: older.env });
  await untilLive(wall, 1);
  wall.type("ssh-add -L || echo no-$((1-1))-keys\r");
  await wall.waitFor("no-0-keys");
  const walls = [];
  for (const { env, key } of [older, newer]) {
    walls.push(box.open(["-A", "box"], { env }));
    await untilLive(walls.at(-1)!, 1);
    await answers(walls.at(-1)!);
    wall.type(LIST_KEYS);
    await wall.waitFor(key);
  }
  walls[1].type(`${PREFIX}d`);
  await until(async () => /2 client/.test(await far.mux("a", "list")), "the newest to leave");
  wall.type(LIST_KEYS);
  await wall.waitFor(older.key);
});

/** Tells the daemon on `socket` of the agent at `path`, as a wall does. */
async function offer(desk: Desk, path: string, socket = desk.socket) {
  const connection = await desk.connect(socket);
  await connection.request("attach", { name: "a", output: "none", holder: true, agent: { path } });
  connection.close();
}

function listKeys(desk: Desk) {
  return desk.run(["-L"], { program: "ssh-add", env: { SSH_AUTH_SOCK: `${desk.socket}.agent` } });
}

testWith(["ssh-add"], "an agent that is a link to the daemon's own is passed over", async () => {
  await using desk = new Desk();
  await using agent = await startAgent(`${desk.home}/key`);
  await desk.create("a");
  Deno.symlinkSync(`${desk.socket}.agent`, `${desk.home}/link`);
  for (const path of [agent.env.SSH_AUTH_SOCK, `${desk.home}/link`]) await offer(desk, path);
  ok((await listKeys(desk)).stdout.includes(agent.key));
});

testWith(["ssh-add"], "two daemons that are each other's agent turn a caller away", async () => {
  await using desk = new Desk();
  for (const socket of [desk.socket, desk.otherSocket]) await desk.create("a", ["cat"], socket);
  await offer(desk, `${desk.otherSocket}.agent`);
  await offer(desk, `${desk.socket}.agent`, desk.otherSocket);
  match((await listKeys(desk)).stderr, /communication with agent failed/);
});

testWith(
  ["ssh-add"],
  "a script's agent does not displace a wall's, and serves once that has left",
  async () => {
    await using desk = new Desk();
    await using own = await startAgent(`${desk.home}/own`);
    await using other = await startAgent(`${desk.home}/other`);
    const wall = await desk.wall(["a"], { env: own.env });
    await answers(wall);
    await desk.mux("d", "upgrade");
    await desk.run(["a", "new", "b"], { env: other.env });
    ok((await listKeys(desk)).stdout.includes(own.key));
    await wall.close();
    await until(
      async () => (await listKeys(desk)).stdout.includes(other.key),
      "the script's agent",
    );
  },
);

testWith(["sshd"], "a login without the agent never becomes the user's master", async () => {
  await using far = await Sshd.start();
  const master = `${far.folder}/m`;
  await using box = new Laptop(
    far.clientConfig({ ControlMaster: "auto", ControlPath: master, ControlPersist: 5 }),
  );
  const program = `const { openssh } = await import(${
    JSON.stringify(import.meta.resolve("../../wire/ssh/openssh.ts"))
  });
    const stream = await openssh.exec("box", "echo in", { prompting: "never", bare: true });
    Deno.exit(await stream.read(new Uint8Array(9)) ?? 0);`;
  const { status } = new Deno.Command(Deno.execPath(), {
    args: ["eval", program],
    env: { MUX_SSH: box.env.MUX_SSH },
  }).spawn();
  same([(await status).code, existsSync(master)], [3, false]);
});
