/** Choosing between OpenSSH and the built-in client. */

import { realClock } from "../../system/clock.ts";
import { loadCode } from "../../system/unpacked.ts";
import type { SshClient } from "./client.ts";
import { openssh } from "./openssh.ts";

let hasUsedBuiltin = false;

function isOnPath(name: string): boolean {
  return (Deno.env.get("PATH") ?? "").split(":").some((folder) => {
    try {
      return Deno.statSync(`${folder}/${name}`).isFile;
    } catch {
      return false;
    }
  });
}

/** Whether the built-in client is the one in use. */
export function usesBuiltinSsh(): boolean {
  const chosen = Deno.env.get("MUX_SSH");
  return chosen ? chosen === "builtin" : !isOnPath("ssh");
}

/** OpenSSH, unless it is absent or `MUX_SSH` is `builtin`. */
export async function sshClient(): Promise<SshClient> {
  if (!usesBuiltinSsh()) return openssh;
  hasUsedBuiltin = true;
  return (await loadCode(() => import("./builtin/client.ts"))).builtinSsh;
}

/** The built-in client's logins end with this process, so it has to outlast the commands that use them. */
export async function waitForSharedLogins(onWait: () => void): Promise<void> {
  if (!hasUsedBuiltin) return;
  const cancel = realClock.after(200, onWait);
  await (await loadCode(() => import("./builtin/client.ts"))).sharedLoginsIdle().finally(cancel);
}
