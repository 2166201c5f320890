/**
 * `deno task test:arm64`: this mux installs itself on an arm64 host, and opens a shell there. It
 * needs npm, and Debian's `qemu-user`, `libc6-arm64-cross` and `libgcc-s1-arm64-cross`.
 */

import { match } from "node:assert";
import { Desk } from "../support/desk.ts";
import { answers, untilLive } from "../support/remote.ts";
import { Sshd } from "../support/sshd.ts";

/**
 * The host is this machine's sshd, with two programs replaced: `uname` says arm64, and `tar` has the
 * Deno that it unpacks run under qemu, which takes nothing but arm64 code.
 */
const DISGUISE = {
  uname: "echo Linux aarch64",
  tar: `/bin/tar "$@" || exit
for folder; do :; done
mv "$folder/deno" "$folder/deno.arm64"
printf '#!/bin/sh\\nexec qemu-aarch64 -L /usr/aarch64-linux-gnu "$0.arm64" "$@"\\n' >"$folder/deno"
chmod +x "$folder/deno"`,
};

Deno.test("an x64 mux installs itself on an arm64 host, and opens a shell there", async () => {
  await using far = await Sshd.start({
    mux: false,
    login: 'PATH="$HOME:$PATH" XDG_CACHE_HOME="$HOME/cache"',
  });
  await using desk = new Desk(far.clientConfig());
  for (const [name, body] of Object.entries(DISGUISE)) {
    Deno.writeTextFileSync(`${far.home}/${name}`, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
  }
  // npm needs the user's own settings.
  const env = { ...Deno.env.toObject(), ...desk.env, HOME: Deno.env.get("HOME")! };
  const { stdout, stderr } = await desk.run(["install", "box"], { env });
  match(stdout, /^installed mux .* on box/, stderr);
  const wall = desk.open(["box"]);
  await untilLive(wall, 1);
  await answers(wall);
  wall.type("readlink /proc/$PPID/exe\r");
  await wall.waitFor(/\/qemu-aarch64/);
});
