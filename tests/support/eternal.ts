/** Eternal Terminal between a laptop and a host: the real one where the PATH has it, else stand-ins. */

import { type BackendBox, configure, STAND_INS } from "./backends.ts";
import { type Laptop, until } from "./laptop.ts";
import { everyCopyOf } from "./programs.ts";
import { freePort } from "./sshd.ts";

/** et looks a host up by itself, so the tests' host goes by its address. */
export const ET_HOST = "127.0.0.1";

/** Starts the server on a port of its own, and sets `box` up to use it. */
export async function serveEt(far: BackendBox, box: Laptop): Promise<AsyncDisposable> {
  const port = freePort(), { folder } = far.sshd, [real] = everyCopyOf("etserver");
  const ssh = `#!/bin/sh\nexec ${everyCopyOf("ssh")[0]} -F ${box.home}/ssh_config "$@"\n`;
  Deno.mkdirSync(`${box.home}/bin`);
  Deno.writeTextFileSync(`${box.home}/bin/ssh`, ssh, { mode: 0o755 });
  box.env.PATH = `${box.home}/bin:${box.env.PATH}:${STAND_INS}`;
  box.env.TMPDIR = box.home;
  configure(box, `[defaults]\ntransport = "et"\net_port = ${port}\n`);
  if (!real) {
    const listener = Deno.listen({ hostname: ET_HOST, port });
    return { [Symbol.asyncDispose]: () => Promise.resolve(listener.close()) };
  }
  const paths = [`--serverfifo=${folder}/et`, `--logdir=${folder}`];
  far.shadow("etterminal", `exec ${everyCopyOf("etterminal")[0]} ${paths.join(" ")} "$@"`);
  const server = new Deno.Command(real, {
    args: [`--bindip=${ET_HOST}`, `--port=${port}`, "--telemetry=false", ...paths],
    env: { HOME: folder, TMPDIR: folder },
    clearEnv: true,
    stdout: "null",
  }).spawn();
  await until(async () => await far.sh(`ls ${folder}/et`) !== "", "etserver to listen");
  return server;
}
