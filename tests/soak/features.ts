/** Steps of the soak that use a feature once, and check its result. Each leaves no session behind. */

import { match, ok, strictEqual as equal } from "node:assert";
import { randomBytes } from "node:crypto";
import { parseHost } from "../../state/host.ts";
import { newId } from "../../system/ids.ts";
import { Attachment } from "../../wire/attachment.ts";
import { Copy } from "../../wire/copying/copy.ts";
import { HERE, machineAt } from "../../wire/copying/machines.ts";
import { forwardPort } from "../../wire/pipes/forward.ts";
import type { Desk } from "../support/desk.ts";
import { pngOf, showing } from "../support/images.ts";
import { until } from "../support/laptop.ts";
import { freePort } from "../support/sshd.ts";
import type { Dice } from "./dice.ts";

async function inPassing(
  desk: Desk,
  dice: Dice,
  command: string,
  use: (name: string) => Promise<unknown>,
): Promise<void> {
  const name = `passing${dice.below(1e9)}`;
  await desk.create(name, ["sh", "-c", `${command}; exec cat`]);
  await use(name);
  await desk.mux("a", "end", name, "--force");
}

export const FEATURES: Record<string, (desk: Desk, dice: Dice) => Promise<unknown>> = {
  async picture(desk, dice) {
    const width = dice.between(1, 400);
    desk.write(`${desk.home}/picture`, showing("f=100", pngOf(width, 60)));
    await inPassing(desk, dice, "cat picture", async (name) => {
      const connection = await desk.connect(),
        { mirror, channel } = new Attachment(connection, { name, output: "screen" });
      await until(() => mirror.lines[0]?.hasPicture, "the picture");
      const { picture } = await connection.request("picture", {
        attachment: channel,
        id: mirror.lines[0].pictureAt(0),
      });
      connection.close();
      equal(picture?.image.width, width);
    });
  },

  question: (desk, dice) =>
    inPassing(desk, dice, "stty -echo; printf Password:; read x; echo got-$x", async (name) => {
      await desk.mux("a", "wait", name, "--state", "blocked");
      await desk.mux("a", "send", name, "it", "--key", "Enter");
      await desk.mux("a", "wait", name, "--text", "got-it");
    }),

  async restore(desk, dice) {
    const name = `failed${dice.below(1e9)}`;
    await desk.create(name, [
      "sh",
      "-c",
      `[ -e ${name} ] && exec cat; : >${name}; echo last words; exit 3`,
    ]);
    await until(
      async () =>
        (await desk.run(["a", "restore", name])).code === 0 &&
        (await desk.names()).includes(name) &&
        /last words/.test((await desk.run(["a", "capture", name, "--scrollback"])).stdout),
      "the restore",
    );
    await desk.mux("a", "end", name, "--force");
  },

  async copy(desk, dice) {
    const bytes = randomBytes(dice.between(1, 3_000_000)), connection = await desk.connect();
    desk.write(`${desk.home}/original`, bytes);
    const copy = new Copy({
      machine: machineAt("far", () => Promise.resolve(connection)),
      path: `${desk.home}/copy`,
    }, new AbortController().signal);
    await copy.run([{ machine: HERE, path: `${desk.home}/original` }]).finally(() =>
      connection.close()
    );
    ok(bytes.equals(Deno.readFileSync(`${desk.home}/copy`)), copy.failures.join());
  },

  async forward(desk) {
    await using server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => new Response("through"),
    );
    const connection = await desk.connect(), localPort = freePort();
    using _ = forwardPort(
      { host: parseHost(desk.local), port: server.addr.port, localPort },
      () => Promise.resolve(connection),
      () => {},
    );
    equal(
      await (await fetch(`http://127.0.0.1:${localPort}/`, { headers: { connection: "close" } }))
        .text(),
      "through",
    );
    connection.close();
  },

  async "tmux's tools"(desk, dice) {
    const name = `tools${dice.below(1e9)}`;
    await desk.mux(
      "tmux",
      "new",
      "-d",
      "-s",
      name,
      "cat",
      ";",
      "splitw",
      "-h",
      "cat",
      ";",
      "setb",
      name,
      ";",
      "pasteb",
      "-d",
    );
    await until(
      async () => (await desk.mux("tmux", "capturep", "-p", "-t", `${name}:.1`)).includes(name),
      "the paste",
    );
    await desk.mux("tmux", "kill-session", "-t", name);
  },
  workspace: (desk, dice) =>
    inPassing(desk, dice, "true", async (name) => {
      await desk.mux("w", "add", `local#${name}`, "--workspace", "first");
      await desk.mux("a", "rename", name, `${name}x`);
      await desk.mux("w", "rename_workspace", "second", "--workspace", "first");
      await desk.mux("a", "rename", `${name}x`, name);
      await desk.mux("w", "remove", `local#${name}`, "--workspace", "second");
    }),
  async home(desk, dice) {
    const connection = await desk.connect(), name = "homed", session = `s${dice.below(1e9)}`;
    const put = (revision: string) =>
      connection.request("put", {
        name,
        revision,
        text: `mux-layout 3\ntab t\n pane local#${session}\n`,
        steps: [newId()],
      });
    await connection.request("documents", {});
    const { text } = await put((await put("stale")).revision).finally(() => connection.close());
    match(text, new RegExp(session));
  },
  async "outcome in a worktree"(desk, dice) {
    const name = `work${dice.below(1e9)}`, repository = `${desk.home}/${name}/repository`;
    const steps =
      'git init -q "$0" && git -C "$0" -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m start';
    await desk.run(["-c", steps, repository], { program: "sh" });
    const connection = await desk.connect();
    const { path } = await connection.request("worktree", { folder: repository, branch: "fix" });
    await desk.mux("a", "new", name, "--cwd", path, "--", "seq 3 > new; sleep 0.2; exit 4");
    await until(
      async () =>
        (await connection.list()).saved.some((one) =>
          one.name === name && one.outcome?.branch === "fix"
        ),
      "the outcome",
    );
    await connection.request("dismiss", { name });
    await connection.request("forget", { name }).finally(() => connection.close());
    Deno.removeSync(`${desk.home}/${name}`, { recursive: true });
  },
  async each(desk) {
    match(await desk.mux("a", "each", "local", "--", "echo $((6*7))"), /^42$/m);
  },
};
