/** The one table of commands. It drives parsing and `--help`; each command is loaded when it runs. */

import { BACKEND_NAMES, TRANSPORT_NAMES } from "../state/preferences.ts";
import { SESSION_STATES } from "../term/screen/terminal_state.ts";
import { type CommandSpec, JSON_OUTPUT, type OptionSpec } from "./command_spec.ts";

const TIMEOUT: OptionSpec = { flags: "--timeout <seconds>", help: "give up, with exit status 124" };
const ONLY_BACKEND: OptionSpec = {
  flags: "--backend <backend>",
  help: "look only in this backend",
};
const ALL: OptionSpec = { flags: "--all", help: "on every host" };
const SAVED: OptionSpec = {
  flags: "--saved",
  help: "of the saved sessions, which are not running",
};
const SOCK: OptionSpec = {
  flags: "--sock <path>",
  help: "the daemon's socket (default: $MUX_SOCK)",
};

function daemonVerb(
  usage: "start" | "run" | "stop" | "status" | "proxy",
  help: string,
  ...options: OptionSpec[]
): CommandSpec {
  const load = async (): Promise<(options: never) => unknown> =>
    (await import("./daemon.ts"))[usage];
  return { usage, help, options: [...options, SOCK], load };
}

function automationVerb(spec: CommandSpec): CommandSpec {
  const host = { flags: "--host <line>", help: "a hosts-file line (default: the local daemon)" };
  const options = [...spec.options ?? [], host, JSON_OUTPUT];
  if (!/^\S+ <name>/.test(spec.usage)) return { ...spec, options };
  const load = async (): Promise<(...args: never[]) => unknown> =>
    (await import("./automation/target.ts")).takingTargets(await spec.load!());
  return { ...spec, options, load };
}

const AUTOMATION: CommandSpec[] = [{
  usage: "new <name> [command...]",
  help: "create a session, running a shell or the command after --",
  effect: "creates",
  options: [
    { flags: "--size <COLSxROWS>", help: "its size", fallback: "80x24" },
    { flags: "--cwd <dir>", help: "where it starts" },
  ],
  load: async () => (await import("./automation/new.ts")).newSession,
}, {
  usage: "list",
  help: "list the sessions, with their states",
  effect: "reads",
  options: [ALL, ONLY_BACKEND, SAVED],
  load: async () => (await import("./automation/list.ts")).list,
}, {
  usage: "send <name> [text]",
  help: "type text (- reads stdin), then keys",
  options: [{ flags: "--key <key>", help: "a key such as Enter, C-c or Up", repeats: true }],
  load: async () => (await import("./automation/send.ts")).send,
}, {
  usage: "capture <name>",
  help: "print the screen",
  effect: "reads",
  options: [
    { flags: "--scrollback", help: "with the history before it" },
    { flags: "--ansi", help: "with colours and styles" },
    SAVED,
  ],
  load: async () => (await import("./automation/capture.ts")).capture,
}, {
  usage: "wait <name...>",
  help: "block until something holds",
  effect: "reads",
  options: [
    {
      flags: "--state <states>",
      help: "any of the sessions has one of these: blocked,error,done,working,idle",
    },
    { flags: "--new", help: "ignore the text, or the state, that is there already" },
    { flags: "--text <regex>", help: "it is on the screen, or is printed" },
    { flags: "--idle <ms>", help: "nothing has been printed for this long" },
    { flags: "--exit", help: "the session has exited" },
    TIMEOUT,
  ],
  load: async () => (await import("./automation/wait.ts")).wait,
}, {
  usage: "run <name> <command...>",
  help: "run the command after -- in the session's shell; print its output, exit with its status",
  options: [{ flags: "--plain", help: "without escape sequences" }, TIMEOUT],
  load: async () => (await import("./automation/run.ts")).run,
}, {
  usage: "each [target...]",
  help:
    "run the command after -- at once in each HOST#NAME, and in a throw-away session on each HOST",
  takesCommand: true,
  options: [{ flags: "--tab <tab>", help: "in every pane of this tab too" }, TIMEOUT],
  load: async () => (await import("./automation/each.ts")).each,
}, {
  usage: "tail <name>",
  help: "follow the output as plain lines",
  effect: "reads",
  options: [TIMEOUT],
  load: async () => (await import("./automation/events.ts")).tail,
}, {
  usage: "events",
  help: "print a line of JSON as each thing happens",
  effect: "reads",
  options: [ALL, TIMEOUT],
  load: async () => (await import("./automation/events.ts")).events,
}, {
  usage: "mark [name]",
  help: "report a session's state; by default, that of the one that this runs in",
  options: [
    {
      flags: "--state <state>",
      help: "blocked, error, done, working or idle; clear takes it back",
    },
    { flags: "--message <text>", help: "what it is about" },
    { flags: "--resume <line>", help: "the command to type when the session is restored" },
    {
      flags: "--hook <agent>",
      help: "read the message and the agent's session from its JSON on stdin",
    },
  ],
  choices: { state: SESSION_STATES },
  load: async () => (await import("./automation/mark.ts")).mark,
}, {
  usage: "hooks <agent>",
  help: "print the settings that make claude, codex or gemini call `mark`",
  effect: "reads",
  choices: { agent: ["claude", "codex", "gemini"] },
  load: async () => (await import("./automation/mark.ts")).hooks,
}, {
  usage: "search <regex>",
  help: "print the matching lines of every session",
  effect: "reads",
  options: [ALL, SAVED],
  load: async () => (await import("./automation/search.ts")).search,
}, {
  usage: "rename <name> <new-name>",
  help: "rename a session",
  load: async () => (await import("./automation/rename.ts")).rename,
}, {
  usage: "end <name>",
  help: "end a session",
  options: [{ flags: "--force", help: "even while clients hold it" }, ONLY_BACKEND, SAVED],
  load: async () => (await import("./automation/end.ts")).end,
}, {
  usage: "restore [name]",
  help: "bring back a saved session, and run its launch command again",
  effect: "creates",
  options: [{
    flags: "--all",
    help: "every gone pane of the wall, with its command typed and not run",
  }],
  load: async () => (await import("./automation/saved.ts")).restore,
}];

export const ROOT: CommandSpec = {
  usage: "mux [target]",
  help: "One wall of terminal panes over every machine you work on.\n\n" +
    "With no target, opens the saved wall. A target is HOST[#SESSION] or\n" +
    "quic://HOST[:PORT][#SESSION]. In the wall, Ctrl-\\ ? lists the keys.",
  options: [
    { flags: "-s, --session <name>", help: "the session to join or create (default: 0)" },
    { flags: "-t, --tab <tab>", help: "open on this tab" },
    { flags: "--sock <path>", help: "the daemon on this socket is the target" },
    { flags: "--via <command>", help: "reach the daemon through this command's stdin and stdout" },
    {
      flags: "-A, --forward-agent",
      help: "let the target's sessions use this machine's ssh agent",
    },
    {
      flags: "--backend <backend>",
      help: `use this, not mux's daemon: ${BACKEND_NAMES.join(", ")}`,
    },
    { flags: "--on-connect <policy>", help: "with no session to recover: ask, create or plain" },
    {
      flags: "--transport <transport>",
      help: `attach to a backend over: ${TRANSPORT_NAMES.join(", ")}`,
    },
  ],
  load: async () => (await import("./open.ts")).open,
  commands: [{
    usage: "ls",
    help: "list every host's sessions",
    options: [JSON_OUTPUT],
    load: async () => (await import("./ls.ts")).listAll,
  }, {
    usage: "hosts",
    help: "show or edit the hosts file",
    load: async () => (await import("./hosts.ts")).showHosts,
    commands: [{
      usage: "add <line...>",
      help: "record a host",
      rawArguments: true,
      load: async () => (await import("./hosts.ts")).addHost,
    }, {
      usage: "rm <line...>",
      help: "forget a host and its panes; its sessions run on",
      rawArguments: true,
      load: async () => (await import("./hosts.ts")).dropHost,
    }],
  }, {
    usage: "up [file]",
    help:
      "put a project file's tabs on the wall, and create their sessions (default: ./mux.layout)",
    options: [{ flags: "--dry-run", help: "only say what would be done" }, JSON_OUTPUT],
    load: async () => (await import("./project/up.ts")).up,
  }, {
    usage: "down [file]",
    help: "remove a project file's panes, and end the sessions that its `up` created",
    options: [{ flags: "--force", help: "without asking" }, JSON_OUTPUT],
    load: async () => (await import("./project/down.ts")).down,
  }, {
    usage: "w",
    help: "run any of the wall's commands",
    loadCommands: async () => (await import("./wall_commands.ts")).WALL_COMMANDS,
  }, {
    usage: "a",
    help: "drive sessions from scripts",
    commands: AUTOMATION.map(automationVerb),
  }, {
    usage: "cp <path...>",
    help: "copy files and folders, as `cp -R` does; any of them may be HOST:PATH",
    options: [
      { flags: "-R, --recursive", help: "changes nothing: folders are always copied whole" },
      { flags: "-r", help: "the same" },
      JSON_OUTPUT,
    ],
    load: async () => (await import("./copy.ts")).copyFiles,
  }, {
    usage: "forward <line> <port> [local-port]",
    help: "make a host's loopback port answer here, until this is stopped",
    load: async () => (await import("./forward.ts")).forward,
  }, {
    usage: "mcp",
    help: "serve the verbs of `mux a` and `mux w` to an agent, by MCP on stdio",
    options: [
      { flags: "--read-only", help: "only the tools that change nothing" },
      {
        flags: "--only <glob>",
        help: "only the sessions whose HOST#SESSION matches; none can be created",
      },
    ],
    load: async () =>
      (await import("./mcp/server.ts")).serveMcp.bind(undefined, AUTOMATION.map(automationVerb)),
  }, {
    usage: "d",
    help: "manage the daemon",
    commands: [
      daemonVerb("start", "start it in the background", {
        flags: "--quic <ADDR[:PORT]>",
        help: "also listen for QUIC (default port 4433)",
      }),
      daemonVerb("run", "run it in the foreground"),
      daemonVerb("stop", "stop it", { flags: "--force", help: "even while sessions run" }),
      daemonVerb("status", "say whether it runs", JSON_OUTPUT, {
        flags: "--reset",
        help: "start the gauge of its longest step again",
      }),
      {
        usage: "upgrade [executable]",
        help: "have it become this mux, or the one named, while its sessions run on",
        options: [JSON_OUTPUT, SOCK],
        load: async () => (await import("./daemon.ts")).upgrade,
      },
      {
        usage: "resume",
        help: "take over from the daemon whose hand-over is on stdin",
        options: [{ flags: "--check", help: "only read the hand-over" }],
        hidden: true,
        load: async () => (await import("./daemon.ts")).resume,
      },
      daemonVerb("proxy", "join stdin and stdout to it"),
      {
        usage: "pair",
        help: "print the pairing code for QUIC",
        options: [
          { flags: "--new", help: "replace the keys first; paired clients are locked out" },
          SOCK,
        ],
        load: async () => (await import("./pair.ts")).showCode,
      },
      {
        usage: "complete [words...]",
        help: "print what may be typed next; the completion scripts run it",
        hidden: true,
        load: async () =>
          (await import("./completions/complete.ts")).complete.bind(undefined, ROOT),
      },
      {
        usage: "finish-closes",
        help: "end the backend sessions that a wall was ending as it left",
        hidden: true,
        load: async () => (await import("../backends/backends.ts")).finishCloses,
      },
      {
        usage: "ssh-terminal <destination> [command...]",
        help: "what `ssh -t` does, with the built-in client",
        options: [{ flags: "-A, --forward-agent", help: "let the host use this machine's agent" }],
        hidden: true,
        load: async () => (await import("./ssh_terminal.ts")).sshTerminal,
      },
    ],
  }, {
    usage: "web [hosts...]",
    help: "serve the wall to a browser, after recording any hosts given",
    options: [
      { flags: "--port <number>", help: "0 takes any free one (default: 7681, if it is free)" },
      { flags: "--read-only", help: "let pages watch, but neither type nor add panes" },
      { flags: "--listen <address>", help: "any but loopback needs TLS", fallback: "127.0.0.1" },
      { flags: "--tls-cert <file>", help: "the certificate chain, in PEM" },
      { flags: "--tls-key <file>", help: "its private key, in PEM" },
      { flags: "--remember", help: "keep the address valid across restarts" },
      {
        flags: "--share <tab>",
        help: "print an address of the running hub that only watches this tab",
      },
      { flags: "--expires <seconds>", help: "how long a share lasts (default: 3600)" },
      { flags: "--revoke", help: "end every address, remembered or shared" },
      { flags: "--sock <path>", help: "record the daemon on this socket as a host", repeats: true },
    ],
    load: async () => (await import("./web.ts")).web,
  }, {
    usage: "pair <target>",
    help: "store the pairing code of quic://HOST[:PORT], read from stdin",
    options: [{ flags: "--ssh <host>", help: "fetch the code from this ssh host instead" }],
    load: async () => (await import("./pair.ts")).pair,
  }, {
    usage: "install <host>",
    help: "copy this executable to an ssh host, and upgrade its daemon",
    options: [{
      flags: "--from <file>",
      help: "for another platform: its Deno, bare or as npm packs it, or a mux for it",
    }],
    load: async () => (await import("./install.ts")).install,
  }, {
    usage: "doctor",
    help: "check the terminal, the daemon, the state files and each host",
    options: [JSON_OUTPUT],
    load: async () => (await import("./doctor/doctor.ts")).doctor,
  }, {
    usage: "completions <shell>",
    help: "print the completion script for bash, zsh or fish",
    load: async () => (await import("./completions/scripts.ts")).printScript,
  }, {
    usage: "manual",
    help: "print the manual page; read it with `mux manual | man -l -`",
    load: async () => (await import("./manual.ts")).printManual.bind(undefined, ROOT),
  }, {
    usage: "licences",
    help: "print the licence notices of Deno and the bundled libraries",
    load: async () => (await import("./licences.ts")).licences,
  }, {
    usage: "askpass [prompt]",
    help: "run by ssh, to ask in the wall's popup",
    rawArguments: true,
    load: async () => (await import("./askpass.ts")).askpass,
  }],
};
