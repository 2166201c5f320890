import { deepStrictEqual as same, match, ok, strictEqual as equal } from "node:assert";
import { isCompiled } from "../support/builds.ts";
import { Desk } from "../support/desk.ts";
import { MUX } from "../support/laptop.ts";
import { copyProgram, everyCopyOf, testWith } from "../support/programs.ts";
import { answers, PREFIX, untilLive } from "../support/remote.ts";

/** All that the launcher may ask of a machine. */
const TOOLS = ["sh", "mkdir", "mktemp", "tail", "tar", "gzip", "mv", "rm", "id"];

Deno.test("a copy of the executable works alone, with no Deno and no checkout", async () => {
  await using box = new Desk();
  const tools = `${box.home}/tools`, program = `${box.home}/some folder/renamed`;
  for (const folder of [tools, `${box.home}/some folder`]) Deno.mkdirSync(folder);
  for (const tool of TOOLS) Deno.symlinkSync(everyCopyOf(tool)[0], `${tools}/${tool}`);
  copyProgram(MUX, program);
  // A project's own Deno settings must not reach it.
  box.write(`${box.home}/deno.json`, "{ broken");
  box.write(`${box.home}/package.json`, "{ broken");
  const env = { PATH: tools, XDG_CACHE_HOME: "" };

  // The two first runs unpack at the same time.
  const wall = box.open([], { program: "./some folder/renamed", env });
  const version = await box.run(["--version"], { program, env });
  same([version.code, version.stderr], [0, ""]);
  match(version.stdout, /^mux \d/);
  await untilLive(wall, 1);
  await answers(wall);
  // The popups and the search worker are loaded apart from the rest.
  wall.type(`${PREFIX}?`);
  await wall.waitFor("new session beside");
  ok((await box.run(["a", "search", "sum\\d"], { program, env })).stdout.startsWith("0:"));
  if (!isCompiled) equal([...Deno.readDirSync(`${box.home}/.cache/mux`)].length, 1);
});

Deno.test("mux starts in a folder that has been deleted", async () => {
  await using box = new Desk();
  const script = 'mkdir "$HOME/doomed" && cd "$HOME/doomed" && rmdir "$PWD" && mux a new a';
  equal((await box.run(["-c", script], { program: "/bin/sh" })).code, 0);
  match(await box.mux("a", "run", "a", "--", "echo $((6 * 7))"), /42/);
});

testWith(["man"], "the manual page has every verb and key, and is sound roff", async () => {
  await using desk = new Desk();
  const { stdout, stderr } = await desk.run(["--warnings", "-l", "-"], {
    program: "man",
    stdin: await desk.mux("manual"),
    env: { MANWIDTH: "200" },
  });
  equal(stderr, "");
  for (
    const text of [
      "mux a capture <name>",
      "mux w split_beside",
      "--share <tab>",
      "Ctrl-\\ and then",
      "floating shell",
    ]
  ) ok(stdout.includes(text), text);
});
