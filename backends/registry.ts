/** Every backend, by name. A new one is a dialect's file, a row here, and its name in the config. */

import { BACKEND_NAMES, type BackendName } from "../state/preferences.ts";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import type { Backend } from "./contract.ts";
import { fromDialect } from "./dialects/dialect.ts";
import { herdr } from "./dialects/herdr.ts";
import { tmux } from "./dialects/tmux.ts";
import { zellij } from "./dialects/zellij.ts";
import { zmx } from "./dialects/zmx.ts";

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
