/** The user's own OpenSSH, which knows their config, jump hosts, agents and security keys. */

import { statOf } from "../../system/paths.ts";
import { WOULD_ASK } from "../askpass/helper.ts";
import { type Explain, spawnChild } from "../child.ts";
import {
  commandFailure,
  type Endpoint,
  LOGIN_FAILURES,
  NO_MUX,
  type SshClient,
  type SshOptions,
  type SshStream,
} from "./client.ts";
import { findLogin, offerLogin } from "./shared_logins.ts";
import { routeTo, suspectMaster, wasMasterSilent } from "./masters.ts";
import { lastSettings, overridesFor, peekSettings, readSshSettings, sshArgv } from "./settings.ts";

export { sshArgv };

/** ssh's own exit status; any other is the remote command's. */
const SSH_FAILED = 255;

/**
 * A shared login is left to end with its last user, so it has to notice a dead link by itself. ssh
 * holds a login to the same limit, so it is long enough for one that waits to be approved.
 */
const ALIVE_OPTIONS = ["-oServerAliveInterval=10", "-oServerAliveCountMax=12"];
const SHARING_OPTIONS = ["-oControlMaster=yes", "-oControlPersist=no"];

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

/** ssh ends its own messages with CR LF. Those, and a missing mux, are explained when it exits. */
function isFromServer(stderr: string): boolean {
  return !stderr.endsWith("\r\n") && !stderr.includes(NO_MUX);
}

/** The options for an ssh to `destination` that someone else starts, and that logs in by itself. */
export function optionsFor(destination: string, needsAgent = false): string[] {
  const unshared = needsAgent || wasMasterSilent(destination) ? ["-oControlPath=none"] : [];
  return [...overridesFor(lastSettings(destination)), ...unshared];
}

async function exec(destination: string, command: string, options: SshOptions): Promise<SshStream> {
  const { prompting, sharesLogin, bare, signal, onBanner, forwardAgent = false } = options;
  const isBatch = prompting === "never";
  const existingLogin = sharesLogin ? undefined : findLogin("openssh", destination);
  const settings = await peekSettings(destination);
  const route = await routeTo(destination, existingLogin ? undefined : settings, options);
  signal?.throwIfAborted();
  const offer = sharesLogin && !route.isUsersToShare
    ? offerLogin("openssh", destination)
    : undefined;
  const unshared = settings && !route.isUsersToShare ? "none" : undefined;
  const controlPath = offer?.path ?? existingLogin ?? unshared;
  const argv = sshArgv([
    "-T",
    ...isBatch ? ["-o", "BatchMode=yes"] : [],
    ...offer ? SHARING_OPTIONS : existingLogin || bare ? ["-oControlMaster=no"] : [],
    ...offer || (!isBatch && !route.isUsersToShare) ? ALIVE_OPTIONS : [],
    ...controlPath ? [`-oControlPath=${controlPath}`] : [],
    ...route.options,
    ...bare ? ["-a", "-oPermitLocalCommand=no"] : forwardAgent ? ["-A"] : [],
    // The display that an older ssh is given for its prompts leads nowhere.
    ...Deno.env.get("DISPLAY") ? [] : ["-x"],
    ...overridesFor(settings),
    "--",
    destination,
    command,
  ]);
  const explainExit: Explain = (stderr, status) => explain(stderr, status, isBatch);
  // A shared login that may ask on the terminal shares its hang-up, which would cut off its other users.
  const isDeaf = offer && prompting === "terminal";
  const deaf = isDeaf ? ["/bin/sh", "-c", 'trap "" HUP; exec "$@"', "ssh"] : [];
  // A master that persists leaves its jump host's ssh in this child's group, which a kill would end.
  const hasProxy = settings?.has("proxyjump") || settings?.has("proxycommand");
  const master = route.isUsersToShare && hasProxy ? settings?.get("controlpath") : offer?.path;
  const mayLinger = (): boolean => master !== undefined && statOf(master) !== undefined;
  const child = spawnChild([...deaf, ...argv], prompting, explainExit, {
    runsSsh: true,
    isFromServer,
    onBanner,
    mayLinger,
  });
  return {
    ...child,
    controlPath: offer?.path,
    close(isBroken?: boolean): void {
      if (isBroken) suspectMaster(destination);
      child.close(isBroken);
      offer?.close();
    },
  };
}

async function resolve(destination: string): Promise<Endpoint> {
  const settings = await readSshSettings(destination);
  return {
    address: `${settings.get("hostname")}:${settings.get("port")}`,
    user: settings.get("user")!,
  };
}

export const openssh: SshClient = { exec, resolve };
