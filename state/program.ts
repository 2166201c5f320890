/** This program: its version, and how to run it again. */

import manifest from "../deno.json" with { type: "json" };

export const VERSION: string = manifest.version;

/** Variables that the launcher sets for Deno. It keeps the user's own under `MUX_SAVED_`. */
const BORROWED = ["DENO_DIR", "DENO_NO_UPDATE_CHECK"];

const launcher = Deno.env.get("MUX_LAUNCHER");
let listeners = new AbortController();

/** Puts the environment back as it was before the launcher, so that children inherit none of it. */
export function forgetLauncher(): void {
  if (launcher === undefined) return;
  Deno.env.delete("MUX_LAUNCHER");
  for (const name of BORROWED) {
    const saved = Deno.env.get(`MUX_SAVED_${name}`);
    Deno.env.delete(`MUX_SAVED_${name}`);
    if (saved) Deno.env.set(name, saved);
    else Deno.env.delete(name);
  }
}

/** The single file that this program was started from. */
export function executablePath(): string {
  return launcher ?? Deno.execPath();
}

/** Hands every fault that nothing catches to `handler`, in place of the last one given. */
export function onUncaught(handler: (cause: unknown) => void): void {
  const handle = (event: Event, cause: unknown): void => {
    event.preventDefault();
    handler(cause);
  };
  listeners.abort();
  const { signal } = listeners = new AbortController();
  addEventListener("error", (event) => handle(event, event.error), { signal });
  addEventListener("unhandledrejection", (event) => handle(event, event.reason), { signal });
}
