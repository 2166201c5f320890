/** The one table of commands. It drives parsing, `--help` and completions; each command is loaded when it runs. */

import { BACKEND_NAMES, ON_CONNECT, TRANSPORT_NAMES } from "../state/preferences.ts";
import type { ArgumentKind, ArgumentSpec } from "../wall/config/description.ts";
import { AUTOMATION } from "./automation/verbs.ts";
import { type CommandSpec, type CommandSpecs, JSON_OUTPUT } from "./command_spec.ts";

function flag(help: string, short?: string): ArgumentSpec {
  return { kind: "flag", help, short };
}

function option(kind: ArgumentKind, help: string, more: Partial<ArgumentSpec> = {}): ArgumentSpec {
  return { kind, help, named: true, ...more };
}

function needed(kind: ArgumentKind, help: string, more: Partial<ArgumentSpec> = {}): ArgumentSpec {
  return { kind, help, required: true, ...more };
}

const json = JSON_OUTPUT, sock = option("file", "the daemon's socket (default: $MUX_SOCK)");
const file = { kind: "file", help: "the project file", fallback: "mux.layout" } as const;

const DAEMON: CommandSpecs = {
  start: {
    help: "start it in the background",
    args: { quic: option("text", "also listen for QUIC on ADDR[:PORT] (default port 4433)"), sock },
    load: async () => (await import("./daemon.ts")).start,
  },
  run: {
    help: "run it in the foreground",
    args: { sock },
    load: async () => (await import("./daemon.ts")).run,
  },
  stop: {
    help: "stop it",
    args: { force: flag("even while sessions run"), sock },
    load: async () => (await import("./daemon.ts")).stop,
  },
  status: {
    help: "say whether it runs",
    args: { json, reset: flag("start the gauge of its longest step again"), sock },
    load: async () => (await import("./daemon.ts")).status,
  },
  upgrade: {
    help: "have it become this mux, or the one named, while its sessions run on",
    args: { executable: { kind: "file", help: "another mux" }, json, sock },
    load: async () => (await import("./daemon.ts")).upgrade,
  },
  resume: {
    help: "take over from the daemon whose hand-over is on stdin",
    args: { check: flag("only read the hand-over") },
    hidden: true,
    load: async () => (await import("./daemon.ts")).resume,
  },
  proxy: {
    help: "join stdin and stdout to it",
    args: { sock },
    load: async () => (await import("./daemon.ts")).proxy,
  },
  pair: {
    help: "print the pairing code for QUIC",
    args: { new: flag("replace the keys first; paired clients are locked out"), sock },
    load: async () => (await import("./pair.ts")).showCode,
  },
  offer: {
    help: "offer an address to the wall that shows this session; `$BROWSER` runs it",
    args: { address: needed("text", "the address") },
    hidden: true,
    load: async () => (await import("./offer.ts")).offer,
  },
  complete: {
    help: "print what may be typed next; the completion scripts run it",
    args: { words: { kind: "command", help: "the shell, and what has been typed" } },
    hidden: true,
    load: async () => (await import("./completions/complete.ts")).complete.bind(undefined, ROOT),
  },
  "finish-closes": {
    help: "end the backend sessions that a wall was ending as it left",
    hidden: true,
    load: async () => (await import("../backends/backends.ts")).finishCloses,
  },
  "ssh-terminal": {
    help: "what `ssh -t` does, with the built-in client",
    args: {
      destination: needed("ssh host", "the host"),
      command: { kind: "command", help: "what to run there" },
      forward_agent: flag("let the host use this machine's agent", "A"),
    },
    hidden: true,
    load: async () => (await import("./ssh_terminal.ts")).sshTerminal,
  },
};

export const ROOT: CommandSpec = {
  help: "One wall of terminal panes over every machine you work on.\n\n" +
    "With no target, opens the saved wall. In the wall, Ctrl-\\ ? lists the keys.",
  args: {
    target: { kind: "target", help: "HOST[#SESSION], or quic://HOST[:PORT][#SESSION]" },
    session: option("session name", "the session to join or create (default: 0)", { short: "s" }),
    tab: option("tab", "open on this tab", { short: "t" }),
    workspace: option("workspace", "open this workspace, and make it if need be", { short: "w" }),
    sock: option("file", "the daemon on this socket is the target"),
    via: option("text", "reach the daemon through this command's stdin and stdout"),
    forward_agent: flag("let the target's sessions use this machine's ssh agent", "A"),
    backend: option("text", "use this, not mux's daemon", { choices: BACKEND_NAMES }),
    on_connect: option("text", "with no session to recover", { choices: ON_CONNECT }),
    transport: option("text", "attach to a backend over", { choices: TRANSPORT_NAMES }),
  },
  load: async () => (await import("./open.ts")).open,
  commands: {
    ls: {
      help: "list every host's sessions",
      args: { json },
      load: async () => (await import("./ls.ts")).listAll,
    },
    hosts: {
      help: "show or edit the hosts file",
      load: async () => (await import("./hosts.ts")).showHosts,
      commands: {
        add: {
          help: "record a host",
          args: { line: needed("new host", "its line", { many: true }) },
          takesDashes: true,
          load: async () => (await import("./hosts.ts")).addHost,
        },
        rm: {
          help: "forget a host and its panes; its sessions run on",
          args: { line: needed("recorded host", "its line", { many: true }) },
          takesDashes: true,
          load: async () => (await import("./hosts.ts")).dropHost,
        },
      },
    },
    up: {
      help: "put a project file's tabs on the wall, and create their sessions",
      args: {
        file,
        workspace: option("workspace", "by default, one named after the file's folder", {
          short: "w",
        }),
        dry_run: flag("only say what would be done, with every command"),
        yes: flag("run its commands on other hosts, and open its forwards, without asking", "y"),
        json,
      },
      load: async () => (await import("./project/up.ts")).up,
    },
    down: {
      help: "remove a project file's panes, and end the sessions that its `up` created",
      args: { file, force: flag("without asking"), json },
      load: async () => (await import("./project/down.ts")).down,
    },
    w: {
      help: "run any of the wall's commands",
      commands: async () => (await import("./wall_commands.ts")).WALL_COMMANDS,
    },
    a: { help: "drive sessions from scripts", commands: AUTOMATION },
    cp: {
      help: "copy files and folders, as `cp -R` does",
      args: {
        path: needed("file", "the sources, then the target; any may be HOST:PATH", { many: true }),
        recursive: flag("changes nothing: folders are always copied whole", "R"),
        r: flag("the same", "r"),
        json,
      },
      load: async () => (await import("./copy.ts")).copyFiles,
    },
    forward: {
      help: "make a host's loopback port answer here, until this is stopped",
      args: {
        host: needed("host", "the host"),
        port: needed("port", "the port there"),
        local_port: { kind: "port", help: "the port here; by default the same" },
      },
      load: async () => (await import("./forward.ts")).forward,
    },
    tmux: {
      help: "take tmux's arguments; --shim prints a folder with a `tmux` that does",
      args: { words: { kind: "text", help: "as for tmux", many: true } },
      takesDashes: true,
      load: async () => (await import("./tmux/main.ts")).tmux,
    },
    import: {
      help: "bring another program's config along",
      commands: {
        tmux: {
          help: "print the config.toml that does what a tmux config does",
          args: {
            file: { kind: "file", help: "by default, the one that tmux reads" },
            write: flag("merge it into the config, and keep the old one"),
            json,
          },
          load: async () => (await import("./tmux/import/command.ts")).importTmux,
        },
      },
    },
    mcp: {
      help: "serve the verbs of `mux a` and `mux w` to an agent, by MCP on stdio",
      args: {
        read_only: flag("only the tools that change nothing"),
        only: option(
          "text",
          "only the sessions whose HOST#SESSION matches this glob; none can be created",
        ),
      },
      load: async () => (await import("./mcp/server.ts")).serveMcp,
    },
    d: { help: "manage the daemon", commands: DAEMON },
    web: {
      help: "serve the wall to a browser",
      args: {
        hosts: { kind: "ssh host", help: "hosts to record first", many: true },
        port: option("text", "0 takes any free one (default: 7681, if it is free)"),
        read_only: flag("let pages watch, but neither type nor add panes"),
        listen: option("text", "the address; any but loopback needs TLS", {
          fallback: "127.0.0.1",
        }),
        tls_cert: option("file", "the certificate chain, in PEM"),
        tls_key: option("file", "its private key, in PEM"),
        remember: flag("keep the address valid across restarts"),
        share: option("tab", "print an address of the running hub that only watches this tab"),
        expires: option("text", "the seconds that a share lasts (default: 3600)"),
        revoke: flag("end every address, remembered or shared"),
        sock: option("file", "record the daemon on this socket as a host", { many: true }),
      },
      load: async () => (await import("./web.ts")).web,
    },
    pair: {
      help: "store the pairing code of a QUIC host, read from stdin",
      args: {
        target: needed("quic host", "quic://HOST[:PORT]"),
        ssh: option("ssh host", "fetch the code from this ssh host instead"),
      },
      load: async () => (await import("./pair.ts")).pair,
    },
    install: {
      help: "copy this executable to an ssh host, and upgrade its daemon",
      args: {
        host: needed("ssh host", "the host"),
        from: option(
          "file",
          "for another platform: its Deno, bare or as npm packs it, or a mux for it",
        ),
      },
      load: async () => (await import("./install.ts")).install,
    },
    doctor: {
      help: "check the terminal, the daemon, the state files and each host",
      args: { json },
      load: async () => (await import("./doctor/doctor.ts")).doctor,
    },
    completions: {
      help: "print a shell's completion script",
      args: { shell: needed("text", "the shell", { choices: ["bash", "zsh", "fish"] }) },
      load: async () => (await import("./completions/scripts.ts")).printScript,
    },
    manual: {
      help: "print the manual page; read it with `mux manual | man -l -`",
      load: async () => (await import("./manual.ts")).printManual.bind(undefined, ROOT),
    },
    licences: {
      help: "print the licence notices of Deno and the bundled libraries",
      load: async () => (await import("./licences.ts")).licences,
    },
    askpass: {
      help: "run by ssh, to ask in the wall's popup",
      args: { prompt: { kind: "text", help: "what ssh asks" } },
      takesDashes: true,
      load: async () => (await import("./askpass.ts")).askpass,
    },
  },
};
