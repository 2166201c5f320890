/** Reaching a daemon through `mux d proxy` on an ssh host. */

import type { ByteStream } from "../../system/byte_stream.ts";
import { codeOf, MuxError } from "../../system/errors.ts";
import { sshClient } from "../ssh/choice.ts";
import { NO_MUX, NOT_FOUND, type SshOptions, throughSh } from "../ssh/client.ts";

/** Where `mux install` puts the executable. It is tried first, as it is seldom on a command's PATH. */
export const INSTALLED_PATH = "$HOME/.local/bin/mux";

/** The remote command that runs mux with `words`, which are ours and never the user's. */
export function remoteMux(words: string): string {
  return throughSh(
    `for m in "${INSTALLED_PATH}" mux; do command -v "$m" >/dev/null && exec "$m" ${words}; done; ` +
      `echo ${NO_MUX} >&2; exit ${NOT_FOUND}`,
  );
}

/** The stream fails with the code `no mux` when the host has none. */
export async function connectSsh(destination: string, options: SshOptions): Promise<ByteStream> {
  const stream = await (await sshClient()).exec(destination, remoteMux("d proxy"), options);
  return {
    read: (buffer) => stream.read(buffer),
    write: (bytes) => stream.write(bytes),
    close: (isBroken) => stream.close(isBroken),
    async failure(): Promise<Error | undefined> {
      const failure = await stream.failure?.();
      if (codeOf(failure) !== "not found") return failure;
      const hint = `\`mux install ${destination}\` puts it there`;
      return new MuxError(NO_MUX, { code: "no mux", hint });
    },
  };
}
