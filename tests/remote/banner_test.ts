import { ok } from "node:assert";
import { userInfo } from "node:os";
import { CREATE } from "../support/backends.ts";
import { Laptop, until } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { ESCAPE, PREFIX, saveWall, untilLive, useBuiltin } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

const LINK = "https://login.invalid/a/42";

/** An sshd that sends a banner, and looks at no key until `approve` is called. */
async function startGate() {
  const folder = Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-gate-" });
  const terms = "Terms apply.\n".repeat(40);
  Deno.writeTextFileSync(
    `${folder}/banner`,
    `\x1b]0;retitled\x07Visit\n\t${LINK}\n${terms}Waiting\n`,
  );
  const sshd = await Sshd.start({
    settings: [
      `Banner ${folder}/banner`,
      "AuthorizedKeysFile none",
      `AuthorizedKeysCommand /bin/sh ${folder}/keys`,
      `AuthorizedKeysCommandUser ${userInfo().username}`,
    ],
  });
  const wait = `while [ -e ${folder}/banner ] && [ ! -e ${folder}/approved ]; do sleep 0.05; done`;
  Deno.writeTextFileSync(`${folder}/keys`, `${wait}; cat ${sshd.key}.pub`);
  return {
    sshd,
    approve: () => Deno.writeTextFileSync(`${folder}/approved`, ""),
    async [Symbol.asyncDispose]() {
      Deno.removeSync(folder, { recursive: true });
      await sshd[Symbol.asyncDispose]();
    },
  };
}

for (const client of ["OpenSSH", "the built-in client"]) {
  testWith(
    ["sshd"],
    `${client} shows a banner as text, on the terminal and on a card`,
    async () => {
      await using gate = await startGate();
      await using box = new Laptop(gate.sshd.clientConfig({ LogLevel: "QUIET" }));
      if (client !== "OpenSSH") useBuiltin(box);
      await gate.sshd.mux("a", "new", "main");
      saveWall(box, ["box#main"]);
      const wall = box.open([]), entry = box.open(["box#main"], { size: { cols: 80, rows: 60 } });
      await wall.waitFor(new RegExp(`box says[^]*│ ${LINK} [^]*│ Waiting `));
      await entry.waitFor(new RegExp(`Visit\n ${LINK}\n`));
      gate.approve();
      for (const screen of [wall, entry]) {
        await untilLive(screen, 1);
        await screen.waitFor((text) => !text.includes(LINK));
        ok(!screen.written().includes("\x1b]0;retitled"));
      }
    },
  );
}

testWith(["sshd"], "a backend's first login shows its banner on the terminal", async () => {
  await using gate = await startGate();
  await using box = new Laptop(gate.sshd.clientConfig());
  const screen = box.open(["box", ...CREATE]);
  await until(() => screen.written().includes(LINK), "the banner");
});

testWith(
  ["sshd"],
  "a host with no pane shows its banner in a popup, which Esc declines",
  async () => {
    await using gate = await startGate();
    await using box = new Laptop(gate.sshd.clientConfig());
    saveWall(box, [], ["box"]);
    const wall = box.open([]);
    await wall.waitFor(/\S/);
    wall.type(`${PREFIX}s`);
    await wall.waitFor("box");
    wall.type("\r");
    await wall.waitFor(LINK);
    wall.type(ESCAPE);
    await wall.waitFor("prompt declined");
  },
);
