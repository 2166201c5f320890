/** The user's own OpenSSH, which knows their config, jump hosts, agents and security keys. */

import type { ByteStream } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";
import { toText } from "../../term/bytes.ts";
import { WOULD_ASK } from "../askpass/helper.ts";
import { lastLine, spawnChild } from "../child.ts";
import {
  commandFailure,
  type Endpoint,
  LOGIN_FAILURES,
  type SshClient,
  type SshOptions,
} from "./client.ts";

/** ssh's own exit status; any other is the remote command's. */
const SSH_FAILED = 255;

/** A config written for interactive logins must not run its command or take its ports from here. */
export const COMMON_OPTIONS: readonly string[] = [
  "-oRemoteCommand=none",
  "-oClearAllForwardings=yes",
  "-oConnectTimeout=10",
];

const SYMPTOMS: readonly [RegExp, keyof typeof LOGIN_FAILURES][] = [
  [/IDENTIFICATION HAS CHANGED|has changed and you have requested/, "keyChanged"],
  [/Host key verification failed/, "keyUnknown"],
  [new RegExp(WOULD_ASK), "needsAnswer"],
  [/Permission denied \(|Too many authentication failures/, "rejected"],
  [/Could not resolve hostname|open failed: connect failed: Name or service/, "unknownName"],
  [/Connection refused/, "refused"],
  [/timed out/, "timedOut"],
];

/** The server would have taken something typed, which `BatchMode` does not offer. */
const WANTS_PASSWORD = /Permission denied \([^)]*(password|keyboard-interactive)/;

function explain(stderr: string, status: number, isBatch: boolean): Error | undefined {
  const loginFailed = status === SSH_FAILED || stderr.includes(WOULD_ASK);
  const symptom = loginFailed && SYMPTOMS.find(([pattern]) => pattern.test(stderr));
  if (!symptom) return commandFailure(stderr, status);
  const wouldAsk = symptom[1] === "rejected" && isBatch && WANTS_PASSWORD.test(stderr);
  return LOGIN_FAILURES[wouldAsk ? "needsAnswer" : symptom[1]]();
}

/** The words that run ssh with `args`. `MUX_SSH` is a shell command; the arguments stay words. */
export function sshArgv(args: readonly string[]): string[] {
  const command = Deno.env.get("MUX_SSH");
  return command ? ["/bin/sh", "-c", `${command} "$@"`, "ssh", ...args] : ["ssh", ...args];
}

export const openssh: SshClient = {
  // deno-lint-ignore require-await
  async exec(destination: string, command: string, options: SshOptions): Promise<ByteStream> {
    const { prompting, share, bare } = options, isBatch = prompting === "never";
    const args = [
      "-T",
      ...isBatch ? ["-o", "BatchMode=yes"] : [],
      ...share ? ["-oControlMaster=yes", "-oControlPersist=no", `-oControlPath=${share}`] : [],
      ...bare ? ["-a", "-oPermitLocalCommand=no"] : [],
      ...COMMON_OPTIONS,
      "--",
      destination,
      command,
    ];
    return spawnChild(
      sshArgv(args),
      prompting,
      (stderr, status) => explain(stderr, status, isBatch),
    );
  },

  async resolve(destination: string): Promise<Endpoint> {
    const [program, ...args] = sshArgv(["-G", "--", destination]);
    const { stdout, stderr } = await new Deno.Command(program, { args }).output();
    const [name, port, user, control] = ["hostname", "port", "user", "controlpath"]
      .map((key) => new RegExp(`^${key} (.*)$`, "m").exec(toText(stdout))?.[1]);
    if (!name || !user) {
      throw new MuxError(lastLine(toText(stderr)) ?? "ssh cannot resolve the host");
    }
    return { address: `${name}:${port}`, user, canShare: !control };
  },
};
