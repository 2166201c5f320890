import { deepStrictEqual as same, ok, rejects, throws } from "node:assert";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { property, soupOf } from "../tests/support/fuzz.ts";
import { HostsFile, MAX_HOSTS, parseHosts } from "./hosts_file.ts";

function withFile(
  name: string,
  content: string | Uint8Array,
  check: (file: HostsFile) => void | Promise<void>,
): void {
  Deno.test(name, async () => {
    const file = new HostsFile(Deno.makeTempDirSync());
    try {
      if (typeof content === "string") Deno.writeTextFileSync(file.path, content);
      else Deno.writeFileSync(file.path, content);
      await check(file);
    } finally {
      Deno.removeSync(file.folder, { recursive: true });
    }
  });
}

withFile(
  "what editors do to the hosts file is not an error",
  "\ufeffa\r\n\r\n # b\r\n\tc \ra",
  (file) => {
    same(file.load().map((host) => host.line), ["a", "c"]);
  },
);

withFile("a bad host is reported with its path, number, line and cause", "a\n\nb#0\n", (file) => {
  const message = `${file.path}:3: b#0: a host has no #SESSION; only the layout names sessions`;
  throws(() => file.load(), { message, status: BAD_INPUT });
});

withFile("edits keep comments, and can remove a bad line", "# mine\na\n-bad\n a", async (file) => {
  same(file.lines(), ["a", "-bad"]);
  await file.record(["a", "b", "b"]);
  await file.remove("-bad");
  await file.remove("a");
  same(Deno.readTextFileSync(file.path), "# mine\nb\n");
});

const LATIN_1 = Uint8Array.from("# caf\xe9\na\n", (char) => char.charCodeAt(0));

withFile("no edit garbles a comment that is not UTF-8", LATIN_1, async (file) => {
  await rejects(file.record(["b"]), /UTF-8/);
  await file.remove("a");
  same(Deno.readFileSync(file.path), LATIN_1.slice(0, -2));
});

withFile(
  "a line that is not UTF-8 can be removed",
  Uint8Array.of(0xe9, 10, 0x61, 10),
  async (file) => {
    await file.remove(file.lines()[0]);
    same(Deno.readTextFileSync(file.path), "a\n");
  },
);

const FULL = Array.from({ length: MAX_HOSTS }, (_, i) => `h${i}\n`).join("");

withFile("a host past the limit is refused", FULL, async (file) => {
  await rejects(file.record(["extra"]), /is full/);
  same(file.load().length, MAX_HOSTS);
  throws(() => parseHosts(`${FULL}extra`, "hosts"), /hosts:257: extra: the limit/);
});

// deno-fmt-ignore
const WORDS = [
  "box", "box", "\n", "\n", "\r\n", "--sock /", "quic://", "ssh://", "[::1]", ":22", ..."@-# \t/.;$\ufeff",
];

property(
  "any hosts file is refused at a line, or gives ssh only harmless words",
  soupOf(WORDS, 8),
  (text) => {
    try {
      for (const { kind, line } of parseHosts(text, "hosts")) {
        ok(kind !== "ssh" || !/^-|[\s\p{C}#;$`'"\\|&<>(){}*?!]/u.test(line), line);
        same(parseHosts(line, "hosts").map((host) => host.line), [line]);
      }
    } catch (error) {
      ok(error instanceof MuxError && /^hosts:\d+: /.test(error.message), error as Error);
    }
  },
  2000,
);
