/** Backend panes and plain shells over Mosh and Eternal Terminal. */

import { doesNotMatch, match, strictEqual as equal } from "node:assert";
import { BackendBox, configure, CREATE, detach, NEEDS, opened } from "../support/backends.ts";
import { ET_HOST, serveEt } from "../support/eternal.ts";
import { Laptop, until } from "../support/laptop.ts";
import { everyCopyOf, testWith } from "../support/programs.ts";
import { answers, PREFIX } from "../support/remote.ts";

const MOSH_HOST = { env: { MOSH_SERVER_NETWORK_TMOUT: "20" } };

for (const transport of ["mosh", "et"]) {
  testWith(
    [...NEEDS, transport === "mosh" ? "mosh" : "bash"],
    `over ${transport}, a failure stays on the wall and a clean exit leaves it`,
    async () => {
      await using far = await BackendBox.start(MOSH_HOST);
      await using box = new Laptop(far.sshd.clientConfig({}, ET_HOST));
      await using _ = transport === "et" ? await serveEt(far, box) : undefined;
      box.env.LANG = "C.UTF-8";
      let wall = await opened(box, [`${ET_HOST}#first`, ...CREATE, "--transport", transport]);
      await far.sh("kill -9 $(tmux display -p '#{pid}')");
      await wall.waitFor(/\[failed\][^]*exited with status 1/);
      wall.type("\r");
      await wall.waitFor("Create a tmux session");
      wall.type("\r");
      await wall.waitFor("[mux-");
      wall.type("exit\r");
      await wall.waitFor("The wall is empty");
      await detach(wall);
      wall = await opened(box, [ET_HOST, "--on-connect", "plain", "--transport", transport]);
      wall.type("exit 7\r");
      await wall.waitFor(/\[failed\][^]*exited with status 7/);
    },
  );
}

testWith(
  [...NEEDS, "bash"],
  "an ET pane outlives the wall, whatever the ssh config and the profile do, and types nothing",
  async () => {
    await using far = await BackendBox.start({ env: { SHELL: everyCopyOf("bash")[0] } });
    const config = far.sshd.clientConfig({ RemoteCommand: "exec top" }, ET_HOST);
    await using box = new Laptop(config);
    await using _ = await serveEt(far, box);
    await far.sh(`echo '[ -n "$TMUX" ] || read -p "update? " answer' > .profile`);
    await detach(await opened(box, [ET_HOST, ...CREATE]));
    const client = await far.sh("tmux list-clients -F '#{client_pid}'");
    match(client, /^\d+$/);
    const wall = await opened(box, []);
    equal(await far.sh("tmux list-clients -F '#{client_pid}'"), client);
    wall.type("\x02d");
    await wall.waitFor("is detached");
    equal(await far.sh("cat .bash_history; ls state/mux"), "");
    wall.type("\r");
    await wall.waitFor((text) => text.includes("[mux-") && !text.includes("detached"));
    await answers(wall);
    await detach(wall);
    const plain = box.open([ET_HOST, "--on-connect", "plain"]);
    await plain.waitFor("update?");
    plain.type("no\recho pid-$$\r");
    await plain.waitFor(/pid-\d+/);
    const [, pid] = /pid-(\d+)/.exec(plain.text())!;
    plain.type(`${PREFIX}X`);
    await until(
      async () => /^Z?$/.test(await far.sh(`ps -o state= -p ${pid}`)),
      "the shell to end",
    );
    configure(box, "[defaults]\net_port = 1\n");
    await box.open([`${ET_HOST}#other`, ...CREATE, "--transport", "et"])
      .waitFor("Could not reach the ET server: 127.0.0.1:1");
  },
);

testWith(
  [...NEEDS, "mosh"],
  "a locked key is asked for once by a new Mosh pane, and not by one that is resumed",
  async () => {
    await using far = await BackendBox.start({ ...MOSH_HOST, passphrase: "sesame" });
    await using box = new Laptop(far.sshd.clientConfig());
    box.env.LANG = "C.UTF-8";
    const entry = ["box#main", ...CREATE, "--transport", "mosh"];
    let wall = box.open(entry);
    await wall.waitFor("passphrase");
    wall.type("sesame\r");
    await wall.waitFor("[main]");
    await detach(wall);
    const tries = () => far.sshd.log().split("Connection closed by authenticating").length;
    const before = tries();
    wall = box.open(entry);
    await wall.waitFor("[main]");
    await until(() => tries() >= before + 2, "the entry and the poll to give up");
    await answers(wall);
    doesNotMatch(wall.written(), /passphrase/);
    wall.type(`${PREFIX}X`);
    await wall.waitFor("The wall is empty");
  },
);
