/** The built-in ssh client, for machines without OpenSSH. */

import type { ByteStream } from "../../../system/byte_stream.ts";
import { delay } from "../../../system/clock.ts";
import { toText } from "../../../term/bytes.ts";
import { KEPT_STDERR } from "../../child.ts";
import { commandFailure, type Endpoint, type SshClient, type SshOptions } from "../client.ts";
import { settingsFor } from "./config.ts";
import { shareLogin, useSharedLogin } from "./login_sharing.ts";
import { Login, type Running } from "./login.ts";

/** The exit status follows the end of the output closely, if it comes at all. */
const STATUS_PATIENCE_MS = 600;

/** A running command as a stream. `release` is called once, when it no longer needs its login. */
function streamOf(login: Login, { channel, status }: Running, release: () => void): ByteStream {
  const done = Promise.withResolvers<void>();
  done.promise.then(release);
  let stderr = "", ended = false, rest: Uint8Array = new Uint8Array(0);
  let wake = (): void => {};
  const writers = new Set<(error: Error) => void>();
  const end = (): void => {
    ended = true;
    wake();
  };
  const failWriters = (): void => writers.forEach((fail) => fail(new Error("the command ended")));
  channel.stderr.on("data", (chunk) => stderr = (stderr + toText(chunk)).slice(-KEPT_STDERR));
  channel.on("readable", () => wake()).on("end", end);
  // A write that waits for the server's window is never called back once the channel is gone.
  login.over.then(failWriters);
  status.then(() => (end(), failWriters(), done.resolve()));
  return {
    async read(buffer: Uint8Array): Promise<number | null> {
      while (rest.length === 0) {
        const chunk: Uint8Array | null = channel.read();
        if (chunk) rest = chunk;
        else if (ended) return null;
        else await new Promise<void>((resolve) => wake = resolve);
      }
      const count = Math.min(rest.length, buffer.length);
      buffer.set(rest.subarray(0, count));
      rest = rest.subarray(count);
      return count;
    },
    write: (bytes) =>
      new Promise((resolve, reject) => {
        if (login.failure || !channel.writable) return reject(new Error("the command ended"));
        writers.add(reject);
        channel.write(bytes, () => (writers.delete(reject), resolve(bytes.length)));
      }),
    close(isBroken?: boolean): void {
      end();
      failWriters();
      if (isBroken) login.close();
      else channel.resume().close();
      done.resolve();
    },
    async failure(): Promise<Error | undefined> {
      const waited = new AbortController();
      const code = await Promise.race([status, delay(STATUS_PATIENCE_MS, waited.signal)]);
      waited.abort();
      return typeof code === "number" ? commandFailure(stderr, code) : login.failure;
    },
  };
}

async function exec(
  destination: string,
  command: string,
  options: SshOptions,
): Promise<ByteStream> {
  const existingLogin = options.sharesLogin
    ? undefined
    : await useSharedLogin(destination, command);
  if (existingLogin) return existingLogin;
  const { login, ...running } = await Login.run(destination, command, options);
  let users = 1;
  const release = (): void => void (--users === 0 && login.close());
  const stopSharing = options.sharesLogin && shareLogin(destination, async (command) => {
    const running = await login.start(command, undefined, false);
    users++;
    return streamOf(login, running, release);
  });
  return streamOf(login, running, () => (stopSharing && stopSharing(), release()));
}

// deno-lint-ignore require-await
async function resolve(destination: string): Promise<Endpoint> {
  const { hostName, port, user } = settingsFor(destination);
  return { address: `${hostName}:${port}`, user };
}

export const builtinSsh: SshClient = { exec, resolve };

export { sharedLoginsIdle } from "./login_sharing.ts";
