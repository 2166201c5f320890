/** Making many sessions at once. Starting `mux a new` for each would take most of the run. */

import { socketHost } from "../../state/host.ts";
import { Attachment } from "../../wire/attachment.ts";
import { withConnection } from "../../wire/dial.ts";
import type { Creation } from "../../wire/protocol.ts";
import { SIZE } from "./client.ts";
import type { Rig } from "./rig.ts";

/** Creates a shell under each of `names`, in the rig's mux daemon. */
export function createSessions(
  { env, home }: Rig,
  names: readonly string[],
  more = (_name: string): Partial<Creation> => ({}),
): Promise<void> {
  return withConnection(socketHost(env.MUX_SOCK), {}, async (connection) => {
    for (const name of names) {
      const create = { size: SIZE, env, cwd: home, ...more(name) };
      await new Attachment(connection, { name, create, output: "none" }).ready;
    }
  });
}
