/** `mux forward`. */

import { hostFromArgument } from "../state/hosts_file.ts";
import { printable } from "../term/screen/unicode.ts";
import { forwardPort } from "../wire/pipes/forward.ts";
import { keepReaching } from "./lasting_connection.ts";
import { print, reportFailure } from "./report.ts";

/** Goes on until a signal ends it. */
export async function forward(
  target: string,
  port: number,
  localPort: number = port,
): Promise<void> {
  const host = hostFromArgument(target), reach = await keepReaching(host);
  using _ = forwardPort({ host, port, localPort }, reach, reportFailure);
  print([printable(`localhost:${localPort} is port ${port} of ${host.line}`)]);
  await new Promise(() => {});
}
