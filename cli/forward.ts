/** `mux forward`. */

import { hostFromArgument } from "../state/hosts_file.ts";
import { printable } from "../term/screen/unicode.ts";
import { checkArguments } from "../wall/config/arguments.ts";
import { forwardPort } from "../wire/pipes/forward.ts";
import { print, reportFailure } from "./report.ts";
import { keepReaching } from "./lasting_connection.ts";

/** Goes on until a signal ends it. */
export async function forward(
  target: string,
  remote: string,
  local: string = remote,
): Promise<void> {
  const host = hostFromArgument(target),
    ports = { port: { kind: "port", help: "" }, local_port: { kind: "port", help: "" } } as const;
  const { port, local_port: localPort } = checkArguments(ports, {
    port: remote,
    local_port: local,
  }) as Record<string, number>;
  const reach = await keepReaching(host);
  // It throws if the host's mux is too old, and nothing is sent.
  (await reach()).pipe({ do: "connect", port }, []);
  using _ = forwardPort({ host, port, localPort }, reach, reportFailure);
  print([printable(`localhost:${localPort} is port ${port} of ${host.line}`)]);
  await new Promise(() => {});
}
