/** Telling this machine from others that share its home. Its name is no help: that changes with the network. */

import { hashOf } from "./ids.ts";
import { C } from "./platform.ts";

function textOf(path: string): string {
  try {
    return Deno.readTextFileSync(path).trim();
  } catch {
    return "";
  }
}

/** As systemd has it; empty where there is none. */
export function installationId(): string {
  return textOf("/etc/machine-id");
}

function hardwareId(): string {
  const { gethostuuid } = Deno.dlopen(C.library, {
      gethostuuid: { parameters: ["buffer", "buffer"], result: "i32" },
    }).symbols,
    uuid = new Uint8Array(16);
  gethostuuid(uuid, BigInt64Array.of(1n, 0n));
  return uuid.toHex();
}

/** It lasts at least until a reboot. */
export function machineId(): string {
  if (Deno.build.os === "darwin") return hashOf(hardwareId());
  return hashOf(installationId() || textOf("/proc/sys/kernel/random/boot_id"));
}
