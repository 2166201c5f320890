import { deepStrictEqual as same, throws } from "node:assert";
import { BAD_INPUT } from "../system/errors.ts";
import { isSessionName, parseHost } from "./host.ts";
import { hostFromArgument } from "./hosts_file.ts";

Deno.test("ssh destinations are taken as they are", () => {
  for (
    const line of ["box", "me@box.example", "ssh://me@box:2222", "me@[::1]", "fe80::1%lo", "büro"]
  ) {
    same(parseHost(line), { kind: "ssh", line });
  }
});

Deno.test("a QUIC host has a default port, and may be an IPv6 address", () => {
  for (
    const [line, name, port] of [["quic://gpu", "gpu", 4433], ["quic://[::1]:9", "::1", 9]] as const
  ) {
    same(parseHost(line), { kind: "quic", line, name, port });
  }
});

Deno.test("a socket's path may hold spaces, and a # in a folder's name", () => {
  same(parseHost("--sock /a b#c/s"), { kind: "sock", line: "--sock /a b#c/s", path: "/a b#c/s" });
});

Deno.test("a relative socket that was typed is spelled absolutely", () => {
  same(hostFromArgument(" --sock s ").line, `--sock ${Deno.cwd()}/s`);
});

const REFUSED: [line: string, cause: RegExp][] = [
  ["box#main", /no #SESSION/],
  ["--sock /s#main", /no #SESSION/],
  ["box # mine", /comment/],
  ["--sock", /needs a path/],
  ["-oProxyCommand=x", /cannot start with/],
  ["ssh://-oX", /not an ssh destination/],
  ["me@-oX", /not an ssh destination/],
  ["a;b", /not an ssh destination/],
  ["$(x)", /not an ssh destination/],
  ["box -p 22", /no spaces/],
  ["http://box", /only schemes/],
  ["quic://", /HOST:PORT/],
  ["quic://gpu:65536", /65535/],
  ["a\x1b[2J", /control or invisible/],
  ["a\u200bb", /control or invisible/],
  ["a".repeat(5000), /at most 4096/],
];

for (const [line, message] of REFUSED) {
  Deno.test(`the host ${JSON.stringify(line.slice(0, 20))} is refused`, () => {
    throws(() => parseHost(line), { message, status: BAD_INPUT });
  });
}

Deno.test("a session's name is a short word that cannot pass for an option or a path", () => {
  const good = ["0", "_a.b-c", "x".repeat(64)];
  const bad = ["", "-a", ".a", "a b", "a/b", "a#b", "a:b", "a\n", "é", "x".repeat(65)];
  same([...good, ...bad].filter(isSessionName), good);
});
