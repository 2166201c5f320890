/** tmux. It has ids and options of its own, so its checks and its actions are one command. */

import { quoteWord } from "../../system/shell_words.ts";
import {
  type Backend,
  backendError,
  type BackendSession,
  matchLines,
  type Outcome,
  stdoutOf,
} from "../contract.ts";
import { folderNote, prepareShell } from "../integration.ts";
import { largestSize } from "./clients.ts";
import { isAtLeast, probe } from "./probe.ts";

/** Ids start again with each server, so the server is part of the identity. */
const IDENTITY = "#{pid}-#{start_time}-#{session_id}";
const FORMAT =
  `${IDENTITY}\t#{session_attached}\t#{session_windows}\t#{@mux_owner}\t#{session_name}`;
const LINE = /^(\d+-\d+-(\$\d+))\t(\d+)\t(\d+)\t([^\t]*)\t(.*)$/s;
const NO_SERVER = /^(no server running|error connecting to .* \(No such file or directory\))/m;

/** The sessions in what `list-sessions` printed. */
export function parseTmux(outcome: Outcome): BackendSession[] {
  if (outcome.status === 1 && NO_SERVER.test(outcome.stderr)) return [];
  return matchLines("tmux", stdoutOf("tmux", outcome), LINE).map((
    [, identity, handle, clients, windows, owner, name],
  ) => ({ name, identity, handle, owner, clients: Number(clients), windows: Number(windows) }));
}

function show({ handle }: BackendSession, format: string): string {
  return `"$(tmux -u display-message -p -t ${quoteWord(`${handle}:`)} '${format}' 2>/dev/null)"`;
}

function serverOf(identity: string): string {
  return identity.slice(0, identity.lastIndexOf("-"));
}

export const tmux: Backend = {
  name: "tmux",
  capabilities: { windowCount: true, clientCount: true, shellIntegration: true },

  async probe(host) {
    const { version, integrates } = await probe(host, "tmux", "-V", "2.6");
    // The wrapper needs `new-session -e`.
    return { version, integrates: integrates && isAtLeast(version, "3.2") };
  },

  // Without -u, tmux prints tabs and non-ASCII letters as underscores in the C locale.
  list: async (host) => parseTmux(await host.run(`bounded tmux -u list-sessions -F '${FORMAT}'`)),

  // A server outlives its socket, as when something cleans /tmp, and makes a new one on SIGUSR1.
  async mayRunUnlisted(host, { identity }) {
    const pid = parseInt(identity.key) || 0;
    const { stdout } = await host.run(
      `[ "$(bounded tmux display-message -p '#{pid}')" != ${pid} ] && kill -0 ${pid} &&
      { sed 's/^[0-9]* (\\(.*\\)) \\(.\\) .*/\\2 \\1/' /proc/${pid}/stat || ps -o stat= -o comm= -p ${pid}; }`,
    );
    return /^\s*[^Z\s]\S*\s.*tmux/.test(stdout);
  },

  // With `detach-on-destroy off`, a client moves on to another session of its server.
  couldStray: (lost, other) => serverOf(lost.identity) === serverOf(other.identity),

  countClients: (_, { clients }) => Promise.resolve(clients),

  async measure(host, session, own) {
    const format = "#{window_height} #{window_width} #{status}";
    const { stdout } = await host.run(
      `echo ${show(session, format)}; bounded tmux list-clients -t ${quoteWord(session.handle)} ` +
        "-F '#{client_height} #{client_width}'",
    );
    const [window, ...clients] = stdout.trim().split("\n"),
      [rows, cols, status] = window.split(" ");
    const size = `${Number(rows) + (status === "off" ? 0 : Number(status) || 1)} ${cols}`;
    // A size that only the watcher has is one that it has given the window by mistake.
    const isOwnAlone = size === `${own?.rows} ${own?.cols}` && clients.length > 1 &&
      clients.filter((one) => one === size).length === 1;
    return largestSize(isOwnAlone ? clients.filter((one) => one !== size).join("\n") : size);
  },

  async create(host, request) {
    const { name, token, integrate, beside } = request;
    // tmux would change or expand other characters.
    if (!/^[\p{L}\p{N}_][\p{L}\p{N}_ -]*$/u.test(name)) {
      throw backendError(`tmux cannot create a session named ${name}`);
    }
    const set = (option: string): string =>
      ` \\; set-option -t ${quoteWord(`=${name}:`)} ${option}`;
    // A running server has its own environment, so the wrapper's goes by way of the session's.
    const wrap = integrate
      ? ` -e "MUX_SHELL=$MUX_SHELL" -e "MUX_FOLDER_NOTE=$MUX_FOLDER_NOTE" "$wrapper" -l` +
        set('default-shell "$wrapper"')
      : "";
    stdoutOf(
      "tmux",
      await host.run(
        (beside ? `cd ${show(beside, "#{pane_current_path}")} 2>/dev/null\n` : "") +
          prepareShell({ ...request, beside: undefined }) +
          (integrate ? "wrapper=$SHELL SHELL=$MUX_SHELL\n" : "") +
          `tmux -u new-session -d -s ${quoteWord(name)}${wrap}${set(`@mux_owner ${token}`)}`,
      ),
    );
    const session = (await this.list(host)).find(({ owner }) => owner === token);
    if (!session) throw backendError("the new tmux session ended at once");
    return session;
  },

  launch(session, { version }) {
    // -N: start no server, whose config could make sessions.
    const flags = isAtLeast(version, "3.2") ? "-u -N" : "-u";
    return `[ ${show(session, IDENTITY)} = ${quoteWord(session.identity)} ] && ` +
      `exec tmux ${flags} attach-session -t ${quoteWord(session.handle)}`;
  },

  async terminate(host, { handle, identity }, token) {
    const words = [
      `${handle}:`,
      `#{==:${IDENTITY}-#{@mux_owner},${identity}-${token}}`,
      `kill-session -t '${handle}'`,
      "display-message -p mismatch",
    ];
    const script = `tmux if-shell -F -t ${words.map(quoteWord).join(" ")} && ` +
      `rm -f ${folderNote(token)}`;
    if (stdoutOf("tmux", await host.run(script)).includes("mismatch")) {
      throw backendError("the tmux session is no longer the one that mux created");
    }
  },
};
