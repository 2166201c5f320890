/** A real OpenSSH server on loopback, with throwaway keys and a home of its own. */

import { userInfo } from "node:os";

const SSHD = "/usr/sbin/sshd";
const DIST = new URL("../../dist", import.meta.url).pathname;
const SYSTEM_PATH = "/usr/bin:/bin";

/** A `login` that hides the other multiplexers, which a host with no mux would offer instead. */
export const NO_BACKENDS =
  'for b in tmux zellij zmx herdr; do ln -s /bin/false "$HOME/$b" 2>/dev/null; done; PATH="$HOME:$PATH"';

export interface SshdOptions {
  /** The host's name in {@link Sshd.clientConfig}. By default `box`. */
  alias?: string;
  /** Locks the client's key. */
  passphrase?: string;
  /** Whether the client already trusts the host key. By default it does. */
  known?: boolean;
  /** Whether `mux` is on the remote PATH. By default it is. */
  mux?: boolean;
  /** Shell commands that run at every login, as a profile would. */
  login?: string;
  /** More variables for remote commands. */
  env?: Record<string, string>;
  /** More lines for `sshd_config`; they win over the defaults. */
  settings?: string[];
}

/** Writes a new key to `path`, and its public half to `path.pub`, which is returned. */
export function makeKey(path: string, passphrase = ""): string {
  const args = ["-q", "-t", "ed25519", "-a", "1", "-N", passphrase, "-C", "test", "-f", path];
  const { success } = new Deno.Command("ssh-keygen", { args }).outputSync();
  if (!success) throw new Error(`ssh-keygen cannot write ${path}`);
  return Deno.readTextFileSync(`${path}.pub`).trim();
}

/** A loopback port that nothing listens on. */
export function freePort(): number {
  using listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  return listener.addr.port;
}

/** Disposing of it also stops the daemon that its logins started. */
export class Sshd implements AsyncDisposable {
  readonly folder: string = Deno.realPathSync(
    Deno.makeTempDirSync({ dir: "/tmp", prefix: "mux-sshd-" }),
  );
  readonly port: number = freePort();
  readonly user: string = userInfo().username;
  readonly home = `${this.folder}/home`;
  /** The remote daemon's socket. */
  readonly socket = `${this.folder}/mux.sock`;
  readonly key = `${this.folder}/key`;
  readonly knownHosts = `${this.folder}/known_hosts`;
  /** A file that holds {@link clientConfig}, for `ssh -F` or to copy to `~/.ssh/config`. */
  readonly config = `${this.folder}/ssh_config`;
  /** The value for `MUX_SSH`. */
  readonly command = `ssh -F ${this.config}`;
  readonly alias: string;
  /** The public host key. */
  readonly hostKey: string = makeKey(`${this.folder}/host_key`);
  /** What remote commands find in their environment. */
  readonly env: Record<string, string>;
  readonly #log = `${this.folder}/log`;
  readonly #process: Deno.ChildProcess;

  private constructor(options: SshdOptions) {
    const { folder, home } = this;
    this.alias = options.alias ?? "box";
    this.env = {
      HOME: home,
      SHELL: "/bin/sh",
      PATH: options.mux === false ? SYSTEM_PATH : `${DIST}:${SYSTEM_PATH}`,
      MUX_SOCK: this.socket,
      XDG_STATE_HOME: `${home}/state`,
      XDG_CONFIG_HOME: `${home}/config`,
      // Shared, so that the executable is unpacked once.
      XDG_CACHE_HOME: `${DIST}/cache`,
      TMUX_TMPDIR: folder,
      ZELLIJ_SOCKET_DIR: `${folder}/zellij`,
      ...options.env,
    };
    Deno.mkdirSync(home);
    makeKey(this.key, options.passphrase);
    Deno.writeTextFileSync(this.#log, "");
    Deno.writeTextFileSync(this.knownHosts, "");
    if (options.known !== false) this.trust();
    Deno.writeTextFileSync(this.config, this.clientConfig());
    Deno.writeTextFileSync(
      `${folder}/login`,
      `${options.login ?? ""}\ncd && exec /bin/sh -c "\${SSH_ORIGINAL_COMMAND:-sh}"\n`,
    );
    const settings = [
      ...options.settings ?? [],
      `ListenAddress 127.0.0.1:${this.port}`,
      `HostKey ${folder}/host_key`,
      `AuthorizedKeysFile ${this.key}.pub`,
      `ForceCommand exec /bin/sh ${folder}/login`,
      `SetEnv ${Object.entries(this.env).map(([name, value]) => `"${name}=${value}"`).join(" ")}`,
      "PasswordAuthentication no",
      "KbdInteractiveAuthentication no",
      "PermitOpen 127.0.0.1:*",
      "PermitUserRC no",
      "StrictModes no",
      "MaxStartups 100",
      "PidFile none",
    ];
    // Since 9.8, sshd shuts out an address after a few failed logins.
    const probe = ["-G", "-f", "/dev/null", "-h", `${folder}/host_key`, "-oPerSourcePenalties=no"];
    if (new Deno.Command(SSHD, { args: probe }).outputSync().success) {
      settings.push("PerSourcePenalties no");
    }
    Deno.writeTextFileSync(`${folder}/sshd_config`, `${settings.join("\n")}\n`);
    this.#process = new Deno.Command(SSHD, {
      args: ["-D", "-f", `${folder}/sshd_config`, "-E", this.#log],
      stdin: "null",
    }).spawn();
  }

  /** Resolves once it listens. */
  static async start(options: SshdOptions = {}): Promise<Sshd> {
    // As root, sshd needs its privilege separation folder.
    if (Deno.uid() === 0 && Deno.build.os === "linux") {
      Deno.mkdirSync("/run/sshd", { recursive: true });
    }
    const sshd = new Sshd(options);
    let exited = false;
    sshd.#process.status.then(() => exited = true);
    while (!sshd.log().includes("Server listening")) {
      if (exited) throw new Error(`sshd did not start: ${sshd.log()}`);
      await new Promise((resolve) => setTimeout(resolve, 5));
    }
    return sshd;
  }

  /** A `Host` block that leads here. `overrides` can name a relay's `Port`, or a `ProxyJump`. */
  clientConfig(overrides: Record<string, string | number> = {}, alias = this.alias): string {
    const settings = {
      HostName: "127.0.0.1",
      Port: this.port,
      User: this.user,
      IdentityFile: this.key,
      IdentitiesOnly: "yes",
      UserKnownHostsFile: this.knownHosts,
      GlobalKnownHostsFile: "/dev/null",
      ...overrides,
    };
    const lines = Object.entries(settings).map(([name, value]) => `  ${name} ${value}\n`);
    return `Host ${alias}\n${lines.join("")}`;
  }

  /** Makes the client expect `hostKey` on every loopback port, a relay's too. */
  trust(hostKey: string = this.hostKey): void {
    Deno.writeTextFileSync(
      this.knownHosts,
      `[127.0.0.1]:${this.port},[127.0.0.1]:* ${hostKey}\n`,
    );
  }

  log(): string {
    return Deno.readTextFileSync(this.#log);
  }

  /** How many logins it has accepted. */
  logins(): number {
    return this.log().match(/^Accepted /gm)?.length ?? 0;
  }

  /** Runs `mux` as the remote user would, without a login. Returns its stdout. */
  async mux(...args: string[]): Promise<string> {
    const { success, stdout, stderr } = await new Deno.Command(`${DIST}/mux`, {
      args,
      env: this.env,
      clearEnv: true,
      cwd: this.home,
    }).output();
    if (!success) throw new Error(`mux ${args.join(" ")}: ${new TextDecoder().decode(stderr)}`);
    return new TextDecoder().decode(stdout);
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#process.kill();
    await this.#process.status;
    if ([...Deno.readDirSync(this.folder)].some(({ name }) => name === "mux.sock")) {
      await this.mux("d", "stop", "--force").catch(() => {});
    }
    await Deno.remove(this.folder, { recursive: true });
  }
}
