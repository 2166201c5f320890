/** The commands that forward ports and take files to a host. */

import type { Forward } from "../../state/layout/layout.ts";
import { MAX_FORWARDS } from "../../state/layout/text.ts";
import { MuxError } from "../../system/errors.ts";
import { loadCode } from "../../system/unpacked.ts";
import { command, TAB_ARGUMENT, tell } from "./command.ts";

const HOST = { kind: "host", help: "the host", required: true } as const;
const PORT = { kind: "port", help: "the port on that host's loopback", required: true } as const;

export const REMOTE_COMMANDS = {
  forward: command({
    help: "forward a host's port",
    args: {
      host: HOST,
      port: PORT,
      local_port: { kind: "port", help: "the port here; by default the same" },
      tab: { ...TAB_ARGUMENT, named: true },
    },
    on: "tab",
    scope: "layout",
    arranges: true,
    run(target, { host: text, port, local_port: localPort = port }) {
      const { wall, tab } = target, host = wall.names.parse(text).line;
      if (tab.forwards.filter((one) => one.localPort !== localPort).length >= MAX_FORWARDS) {
        throw new MuxError(`a tab has at most ${MAX_FORWARDS} forwards`);
      }
      tell(target, `localhost:${localPort} is port ${port} of ${wall.names.label(host)}`);
      wall.edit([{ do: "forward", tab: tab.id, forward: { host, port, localPort } }]);
      return {
        json: { tab: tab.name, host: wall.names.proper(host), port, local_port: localPort },
        lines: [],
      };
    },
  }),
  unforward: command({
    help: "stop forwarding a port",
    args: { host: HOST, port: PORT },
    scope: "layout",
    run({ wall }, { host: text, port }) {
      const { line } = wall.names.parse(text),
        isIt = (one: Forward): boolean => one.host === line && one.port === port;
      if (!wall.tabs.some(({ forwards }) => forwards.some(isIt))) {
        throw new MuxError(`port ${port} of ${text} is not forwarded`);
      }
      wall.edit(wall.tabs.map(({ id }) => ({ do: "unforward", tab: id, host: line, port })));
    },
  }),
  upload: command({
    help: "send a dropped file",
    keys: ["U"],
    on: "pane",
    scope: "viewer",
    run: async ({ viewer, pane }) =>
      (await loadCode(() => import("./upload.ts"))).uploadDrop(viewer, pane),
  }),
};
