/** The built-in ssh client. */

import { MuxError } from "../../../state/errors.ts";
import type { SshClient } from "../client.ts";

const missing = (): Promise<never> => Promise.reject(new MuxError("ssh is not installed"));

export const builtinSsh: SshClient = { exec: missing, resolve: missing };
