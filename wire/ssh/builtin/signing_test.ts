import { strictEqual as equal } from "node:assert";
import { Buffer } from "node:buffer";
// @ts-types="@types/ssh2"
import ssh2, { type ParsedKey } from "ssh2";
import { testWith } from "../../../tests/support/programs.ts";
import { signWith } from "./signing.ts";

/** Half of all ECDSA keys have the awkward form, so this many are sure to hold one. */
const MANY = 16;
const LOCKED_PEM = ["-m", "PEM", "-N", "sesame"];
const KINDS: [count: number, args: string[]][] = [
  [MANY, ["-t", "ecdsa", "-b", "256"]],
  [4, ["-t", "ecdsa", "-b", "384"]],
  [4, ["-t", "ecdsa", "-b", "521"]],
  [1, ["-t", "ecdsa", ...LOCKED_PEM]],
  [1, ["-t", "rsa", "-b", "2048"]],
  [1, ["-t", "rsa", "-b", "2048", ...LOCKED_PEM]],
  [1, ["-t", "ed25519"]],
];

for (const [count, args] of KINDS) {
  testWith(["ssh-keygen"], `a key from ssh-keygen ${args.join(" ")} signs`, () => {
    const folder = Deno.makeTempDirSync(), data = Buffer.from("session");
    const hash = args.includes("rsa") ? "sha256" : undefined;
    const load = (path: string): ParsedKey =>
      ssh2.utils.parseKey(Deno.readTextFileSync(path), "sesame") as ParsedKey;
    try {
      for (let number = 0; number < count; number++) {
        const path = `${folder}/${number}`;
        new Deno.Command("ssh-keygen", { args: ["-N", "", ...args, "-f", path] }).outputSync();
        equal(load(`${path}.pub`).verify(data, signWith(load(path), data, hash), hash), true);
      }
    } finally {
      Deno.removeSync(folder, { recursive: true });
    }
  });
}
