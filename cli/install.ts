/** `mux install HOST`. */

import { hostFromArgument } from "../state/hosts_file.ts";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { toBytes } from "../term/bytes.ts";
import { printable } from "../term/screen/unicode.ts";
import { installOn } from "../wire/ssh/install.ts";
import { print } from "./report.ts";
import { terminalPrompting } from "./terminal.ts";

/** `text`, if it is an ssh host. */
export function sshDestination(text: string): string {
  const host = hostFromArgument(text);
  if (host.kind === "ssh") return host.line;
  throw new MuxError(`${text} is not an ssh destination`, { status: BAD_INPUT });
}

/** Copies this executable to a host, showing progress on stderr, and upgrades its daemon. */
export async function install(target: string, { from }: { from?: string } = {}): Promise<void> {
  const destination = sshDestination(target);
  const live = Deno.stderr.isTerminal(), step = live ? 1 : 25;
  let shown = -1;
  const { version, upgrade } = await installOn(
    destination,
    { prompting: terminalPrompting(), from },
    (sent, total) => {
      const percent = Math.floor(100 * sent / total / step) * step;
      if (percent === shown) return;
      shown = percent;
      const line = `copying mux to ${destination}: ${percent}% of ${(total / 1e6).toFixed(0)} MB`;
      Deno.stderr.writeSync(toBytes(line + (live && percent < 100 ? "\r" : "\n")));
    },
  );
  print([`installed ${printable(version)} on ${destination} as ~/.local/bin/mux`]);
  if (upgrade?.isDone) print([printable(upgrade.said)]);
  else if (upgrade) {
    throw new MuxError(`the daemon there was not upgraded: ${upgrade.said}`, {
      hint: "its sessions run on; `mux d upgrade` there tries again",
    });
  }
}
