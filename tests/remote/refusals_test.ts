import { strictEqual as equal } from "node:assert";
import { REQUESTS } from "../../wire/protocol.ts";
import { Laptop, until } from "../support/laptop.ts";
import { MockDaemon } from "../support/mock_daemon.ts";
import { testWith } from "../support/programs.ts";
import { reasons, saveWall, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

// The sshd and the proxy are real. The daemon is a stand-in, as a real one cannot be told to fail.
testWith(
  ["sshd"],
  "a failed list and a refused attach give their cause, and are tried again",
  async () => {
    await using far = await Sshd.start();
    using daemon = new MockDaemon(far.socket);
    await using box = new Laptop(far.clientConfig());
    for (const { type } of [REQUESTS.list, REQUESTS.watch]) {
      daemon.refusals.set(type, "no memory for a list");
    }
    daemon.refusals.set(REQUESTS.attach.type, "too many attachments");
    saveWall(box, ["box#main"]);
    const wall = box.open([]);
    await wall.waitFor(/box is unreachable[^]*no memory for a list/);
    equal((await reasons(box)).box, "no memory for a list");
    daemon.refusals.delete(REQUESTS.watch.type);
    await wall.waitFor(/main cannot be shown[^]*too many attachments/);
    daemon.refusals.clear();
    await until(() => daemon.attachments.length === 1, "another attach");
    await untilLive(wall, 1);
    equal(far.logins(), 1);
  },
);
