/** Every backend, by name. A new one is a dialect's file, a row here, and its name in the config. */

import { BAD_INPUT, MuxError } from "../../state/errors.ts";
import { BACKEND_NAMES, type BackendName } from "../../state/preferences.ts";
import type { Backend } from "./contract.ts";
import { fromDialect } from "./dialect.ts";
import { herdr } from "./herdr.ts";
import { tmux } from "./tmux.ts";
import { zellij } from "./zellij.ts";
import { zmx } from "./zmx.ts";

const BACKENDS: Record<BackendName, Backend> = {
  tmux,
  zellij: fromDialect(zellij),
  zmx: fromDialect(zmx),
  herdr: fromDialect(herdr),
};

/** The backend called `name`. Another is never chosen in its place. */
export function backendNamed(name: string): Backend {
  if (Object.hasOwn(BACKENDS, name)) return BACKENDS[name as BackendName];
  throw new MuxError(`unsupported backend ${name}`, {
    status: BAD_INPUT,
    hint: `the backends are ${BACKEND_NAMES.join(", ")}`,
  });
}
