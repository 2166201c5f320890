import { deepStrictEqual as same, match, ok, rejects, strictEqual as equal } from "node:assert";
import { createHash, randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { readText } from "../../state/files.ts";
import { namesIn } from "../../system/paths.ts";
import { toBytes, toText } from "../../term/bytes.ts";
import { Copy } from "../../wire/copying/copy.ts";
import { HERE, type Machine } from "../../wire/copying/machines.ts";
import { work } from "../../wire/pipes/work.ts";
import { Desk } from "../support/desk.ts";
import { until } from "../support/laptop.ts";
import { testWith } from "../support/programs.ts";
import { TcpRelay } from "../support/relay.ts";
import { answers, listenForQuic, pair, PREFIX, saveWall, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

const THEN = new Date("2020-02-02T02:02:02Z");

/** Each entry under `root`, with all that a copy has to keep. */
function inventory(root: string, path = ""): string[] {
  const info = Deno.lstatSync(root + path);
  if (info.isSymlink) return [`${path} -> ${Deno.readLinkSync(root + path)}`];
  const line = `${path} ${info.mode!.toString(8)} ${info.mtime!.getTime()}`;
  if (info.isFile) {
    return [`${line} ${createHash("sha1").update(Deno.readFileSync(root + path)).digest("hex")}`];
  }
  return [
    line,
    ...namesIn(root + path).sort().flatMap((name) => inventory(root, `${path}/${name}`)),
  ];
}

function plantTree(root: string) {
  Deno.mkdirSync(`${root}/deep/er`, { recursive: true });
  for (
    const [name, size, mode] of [["empty", 0, 0o600], ["-rf $(x) \n é", 5, 0o644], [
      "deep/run",
      3_000_000,
      0o751,
    ]] as const
  ) {
    Deno.writeFileSync(`${root}/${name}`, randomBytes(size), { mode });
    Deno.utimeSync(`${root}/${name}`, THEN, THEN);
  }
  Deno.symlinkSync("../empty", `${root}/deep/link`);
  Deno.chmodSync(`${root}/deep/er`, 0o500);
}

testWith(
  ["sshd"],
  "a tree goes to, between and from hosts with its modes, times and links",
  async () => {
    await using one = await Sshd.start(), two = await Sshd.start();
    await using desk = new Desk(one.clientConfig());
    const { port, code } = await listenForQuic(two), quic = await pair(desk, port, code);
    plantTree(`${desk.home}/tree`);
    same(JSON.parse(await desk.mux("cp", "--json", "tree", "box:")), {
      files: 3,
      bytes: 3_000_005,
      failures: [],
    });
    await desk.mux("cp", "box:tree", `${quic}:renamed`);
    await desk.mux("cp", `${quic}:~/renamed`, "back");
    for (const copy of [`${one.home}/tree`, `${two.home}/renamed`, `${desk.home}/back`]) {
      same(inventory(copy), inventory(`${desk.home}/tree`));
    }
  },
);

Deno.test("the target is treated as cp -R treats it", async () => {
  await using desk = new Desk();
  const cases = [
    ["a", "new"],
    ["a", "b"],
    ["a", "b", "to"],
    ["d", "new"],
    ["d", "to"],
    ["d/", "to/"],
    ["d/.", "to"],
    ["a", "via"],
    ["a", "b", "new"],
    ["d", "a"],
    ["a", "new/"],
    ["no", "a", "to"],
    ["a", "a"],
    ["a", "no/new"],
    ["d/c", "to/c", "."],
    ["to/kept", "via"],
    ["a", "alias"],
  ];
  await Promise.all(cases.map(async (args, i) => {
    const [ours, theirs] = await Promise.all(
      [["mux", "cp"], ["cp", "-R"]].map(async ([program, first]) => {
        const cwd = `${desk.home}/${i}${program}`;
        for (const name of ["a", "b", "d/c", "to/kept", "to/c"]) desk.write(`${cwd}/${name}`, name);
        Deno.symlinkSync("to", `${cwd}/via`);
        Deno.symlinkSync("b", `${cwd}/alias`);
        const { code } = await desk.run([first, ...args], { program, cwd });
        return [code === 0, inventory(cwd).map((line) => line.replace(/ \d+ \d+/, ""))];
      }),
    );
    same([args, ours], [args, theirs]);
  }));
});

testWith(
  ["sshd"],
  "a copy that is cut leaves the old file whole, and goes on from where it was",
  async () => {
    await using far = await Sshd.start();
    using relay = await TcpRelay.start(far.port);
    await using desk = new Desk(far.clientConfig({ Port: relay.port }));
    const bytes = randomBytes(12_000_000);
    desk.write(`${desk.home}/big`, bytes);
    desk.write(`${far.home}/in/big`, "old");
    relay.bytesPerSecond = 5_000_000;
    const copying = desk.open(["cp", "big", "box:in"]);
    await until(() => relay.bytes.up > 6_000_000, "half of it");
    relay.cut();
    equal(readText(`${far.home}/in/big`), "old");
    relay.bytesPerSecond = Infinity;
    relay.restore();
    equal(await copying.exited(), 0);
    match(copying.text(), /█ 100% +12.0 of 12.0 MB/);
    ok(bytes.equals(Deno.readFileSync(`${far.home}/in/big`)));
    same(namesIn(`${far.home}/in`), ["big"]);
    ok(relay.bytes.up < 16_000_000, `${relay.bytes.up} bytes were sent`);
  },
);

testWith(
  ["sshd"],
  "a copy that finds no room leaves the old file whole, and no draft",
  async () => {
    // A limit on a file's size fails a write as a full disk does, and needs no mount.
    await using far = await Sshd.start({ login: "trap '' XFSZ; ulimit -f 2000" });
    await using desk = new Desk(far.clientConfig());
    desk.write(`${desk.home}/big`, randomBytes(4_000_000));
    desk.write(`${far.home}/in/big`, "old");
    await desk.refuses(["cp", "big", "box:in"], 1, /big: .*too large/i);
    equal(readText(`${far.home}/in/big`), "old");
    same(namesIn(`${far.home}/in`), ["big"]);
  },
);

/** A source whose every folder holds `entries`, and every file three bytes. */
function sourceListing(entries: object[], top: object = { kind: "folder" }): Machine {
  const line = (entry: object) =>
    toBytes(`${JSON.stringify({ size: 3, mode: 0o755, mtime: 0, ...entry })}\n`);
  return {
    line: "odd",
    async *run(job) {
      if (job.do === "describe") yield line({ name: "/../..", ...top });
      else if (job.do === "read") yield toBytes("bad");
      else if (job.do === "list") {
        yield* (job.path === "top" ? entries : [{ name: "planted", kind: "file" }]).map(line);
      }
    },
  };
}

Deno.test("a name, a link or a mode from a host cannot reach outside the target", async () => {
  await using desk = new Desk();
  const outside = `${desk.home}/outside`, target = `${desk.home}/target`;
  desk.write(`${outside}/kept`, "kept");
  Deno.mkdirSync(target);
  const before = inventory(outside);
  const copy = async (...entries: object[]) => {
    const copy = new Copy({ machine: HERE, path: target }, new AbortController().signal);
    await copy.run([{ machine: sourceListing(entries), path: "top" }]);
    same(inventory(outside), before);
    return copy.failures.join();
  };
  for (const name of ["../../outside/kept", `${outside}/kept`, "..", ""]) {
    match(await copy({ name, kind: "file" }), /a name that leads elsewhere/);
  }
  const link = { name: "door", kind: "link", target: outside };
  match(await copy({ ...link, name: "both" }, { name: "both", kind: "folder" }), /is no file/);
  equal(await copy(link, { name: "slot", kind: "link", target: `${outside}/kept` }), "");
  match(await copy({ name: "door", kind: "folder", mode: 0o777 }), /is no folder/);
  equal(await copy({ name: "slot", kind: "file", mode: 0o6755 }), "");
  equal(Deno.lstatSync(`${target}/top/slot`).mode, 0o100755);
  same(namesIn(target), ["top"]);

  const door = `${desk.home}/door`, liar = sourceListing([], { kind: "link", target: outside });
  Deno.symlinkSync(target, door);
  await new Copy({ machine: HERE, path: door }, new AbortController().signal).run([{
    machine: liar,
    path: "top/.",
  }]);
  equal(Deno.readLinkSync(door), target);
  await desk.refuses(["cp", "target", "door/inner"], 1, /onto itself/);
});

testWith(
  ["sshd"],
  "a dropped file is copied only on the key, and its path is then the copy's",
  async () => {
    await using far = await Sshd.start({ env: { SHELL: "/bin/bash" } });
    await using desk = new Desk(far.clientConfig());
    const drops = `${far.env.XDG_CACHE_HOME}/mux/dropped`, before = namesIn(drops);
    desk.write(`${desk.home}/my plot.txt`, "the plot\n");
    await far.mux("a", "new", "far");
    saveWall(desk, ["box#far"]);
    const wall = desk.open([]);
    await answers(await untilLive(wall, 1).then(() => wall));

    wall.paste(`'${desk.home}/my plot.txt' `);
    await wall.waitFor("U copies my plot.txt to box");
    wall.type(`\x15${PREFIX}U`);
    await wall.waitFor("nothing copied");
    same(namesIn(drops), before);

    wall.type("cat ");
    wall.paste(`${desk.home}/my\\ plot.txt `);
    wall.type(`${PREFIX}U`);
    await wall.waitFor(/cat '\S*\/dropped\/\w+\/my plot.txt'/);
    Deno.removeSync(`${desk.home}/my plot.txt`);
    wall.type("\r");
    await wall.waitFor(/^the plot/m);
  },
);

testWith(
  ["sshd"],
  "a Deno that fails its hash is never installed, and the message says which file to get",
  async () => {
    await using far = await Sshd.start({
      mux: false,
      login:
        `printf '#!/bin/sh\\necho Darwin x86_64' > "$HOME/uname"; chmod +x "$HOME/uname"; PATH="$HOME:$PATH"`,
    });
    await using desk = new Desk(far.clientConfig());
    desk.write(`${desk.home}/deno`, "not Deno");
    await desk.refuses(
      ["install", "box", "--from", "deno"],
      1,
      /its hash differs[^]*deno-darwin-x64-2\S*\.tgz/,
    );
    Deno.symlinkSync("/bin/false", `${desk.home}/npm`);
    desk.env.PATH = `${desk.home}:${desk.env.PATH}`;
    await desk.refuses(
      ["install", "box"],
      1,
      /npm did not supply it[^]*deno-x86_64-apple-darwin\.zip/,
    );
    equal(existsSync(`${far.home}/.local/bin/mux`), false);
  },
);

Deno.test("a file that grows is copied as long as it was, and one that shrinks or is rewritten fails", async () => {
  await using desk = new Desk();
  const path = `${desk.home}/log`;
  const readAfter = (text: string) => {
    desk.write(path, text);
    const job = { do: "read", path, offset: 0, size: 4, mtime: 1 } as const;
    return Array.fromAsync(work(job, [], new AbortController().signal), (chunk) => toText(chunk));
  };
  same(await readAfter("one\ntwo\n"), ["one\n"]);
  for (const text of ["on", "two\n"]) await rejects(readAfter(text), /changed/);
});

Deno.test("only ~ and ~/ mean the home", async () => {
  await using desk = new Desk();
  Deno.mkdirSync(`${desk.home}/to`);
  for (const name of ["~$r.docx", "~root", "~~"]) {
    for (const folder of ["", "/here"]) desk.write(`${desk.home}${folder}/${name}`, folder);
    equal((await desk.run(["cp", name, "~/to/"], { cwd: `${desk.home}/here` })).code, 0);
    equal(readText(`${desk.home}/to/${name}`), "/here");
  }
});
