/** `mux </dev/tty`: macOS cannot poll a descriptor that was opened under that name. */

import { libc } from "../system/libc.ts";
import { statOf } from "../system/paths.ts";
import { C } from "../system/platform.ts";
import { toBytes, toText } from "../term/bytes.ts";

/** Points stdin and stdout at the terminal's own device, if they are `/dev/tty` and it can be opened. */
export function useRealDevice(): void {
  const alias = statOf("/dev/tty")?.rdev;
  const aliased = [0, 1].filter((fd) => alias && statOf(`/dev/fd/${fd}`)?.rdev === alias);
  if (aliased.length === 0) return;
  const args = ["-c", `ps -o tty= -p ${Deno.pid}`];
  const name = toText(new Deno.Command("/bin/sh", { args }).outputSync().stdout).trim();
  const device = libc.open(toBytes(`/dev/${name}\0`), C.O_RDWR);
  if (device < 0) return;
  for (const fd of aliased) libc.dup2(device, fd);
  libc.close(device);
}
