/** What a person sees as they type across an ocean. The screen is emulated here, since guesses move and vanish. */

import { delay } from "../../../system/clock.ts";
import { Desk } from "../../support/desk.ts";
import type { Screen } from "../../support/laptop.ts";
import { everyCopyOf } from "../../support/programs.ts";
import { type Relay, TcpRelay, UdpRelay } from "../../support/relay.ts";
import type { Sshd } from "../../support/sshd.ts";
import type { Bench } from "../bench.ts";
import { startHost } from "../hosts.ts";
import { PROMPT } from "../markers.ts";
import { Family } from "../processes.ts";
import type { Row } from "../report.ts";
import { Samples } from "../samples.ts";
import { atMost, timesPeer } from "../targets.ts";

const ONE_WAY_MS = 100, KEY_GAP_MS = 125, AT_ONCE_MS = 20;

const COMMANDS = [
  "echo the quick brwon\x7f\x7f\x7fown fox",
  "ls -d /usr/share /tmp",
  "true --with some=flags and words",
  "echo the quiet night",
];
const PROSE = [
  "It was a bright cold day, and teh\x7f\x7fhe clocks",
  "were all wrong by an hour or so, as usual.",
];
const SECRET = "§¶§¶§¶§¶";

/** The command that reaches a shell on `sshd`, through a relay that joins `stack`. */
type Route = (sshd: Sshd, desk: Desk, stack: AsyncDisposableStack) => Promise<[Relay, Screen]>;

async function throughTcp(sshd: Sshd, desk: Desk, stack: AsyncDisposableStack): Promise<Relay> {
  const relay = stack.use(await TcpRelay.start(sshd.port));
  desk.write(`${desk.home}/ssh_config`, sshd.clientConfig({ Port: relay.port }));
  return relay;
}

const ROUTES: Record<string, Route> = {
  mux: async (sshd, desk, stack) => [await throughTcp(sshd, desk, stack), desk.open(["box"])],
  async mosh(sshd, desk, stack) {
    const { stdout } = await desk.run(["new", "-i", "127.0.0.1"], {
      program: "mosh-server",
      env: sshd.env,
      cwd: sshd.home,
    });
    const [, port, MOSH_KEY] = /MOSH CONNECT (\d+) (\S+)/.exec(stdout)!,
      relay = stack.use(await UdpRelay.start(+port));
    return [
      relay,
      desk.open(["127.0.0.1", `${relay.port}`], { program: "mosh-client", env: { MOSH_KEY } }),
    ];
  },
  ssh: async (sshd, desk, stack) => [
    await throughTcp(sshd, desk, stack),
    desk.open(["-F", `${desk.home}/ssh_config`, "-t", "box", "exec $SHELL -l"], { program: "ssh" }),
  ],
};

/** What has been typed on the cursor's row, as the screen has it. */
function typedOn({ terminal: { buffer: { active } } }: Screen): string {
  const row = active.getLine(active.baseY + active.cursorY)!.translateToString(
    false,
    0,
    active.cursorX,
  );
  return row.replace(`${PROMPT} `, "");
}

/** Types `lines`, and counts the keys that did not show at once, and those after which a line showed that was never typed. */
async function typeLines(screen: Screen, lines: readonly string[]) {
  const tally = { keys: 0, late: 0, wrong: 0 };
  for (const line of lines) {
    const states = [""];
    for (const key of line) {
      const before = states.at(-1)!, wanted = key === "\x7f" ? before.slice(0, -1) : before + key;
      let isLate = true, isWrong = false;
      states.push(wanted);
      const start = performance.now(),
        watch = screen.terminal.onWriteParsed(() => {
          const seen = typedOn(screen);
          if (seen === wanted && performance.now() - start <= AT_ONCE_MS) isLate = false;
          isWrong ||= !states.includes(seen);
        });
      screen.type(key);
      await delay(KEY_GAP_MS);
      watch.dispose();
      tally.keys++;
      tally.late += +isLate;
      tally.wrong += +isWrong;
    }
    screen.type("\r");
    await delay(700);
  }
  return tally;
}

export async function measure(bench: Bench): Promise<Row[]> {
  const samples = new Samples(), shells = ["bash", "zsh", "fish"];
  for (const shell of shells) {
    for (const [name, route] of Object.entries(ROUTES)) {
      await using stack = new AsyncDisposableStack();
      const family = new Family();
      stack.defer(() => family.end());
      const sshd = stack.use(await startHost(bench, { SHELL: everyCopyOf(shell)[0] })),
        desk = stack.use(new Desk());
      desk.write(`${sshd.home}/.bash_profile`, `PS1='${PROMPT} '\n`);
      desk.write(`${sshd.home}/.zshrc`, `PS1='${PROMPT} ' RPS1=right\n`);
      desk.write(
        `${sshd.home}/config/fish/config.fish`,
        `function fish_prompt; echo '${PROMPT} '; end\n`,
      );
      Deno.mkdirSync(`${sshd.home}/.local/share/fish/generated_completions`, { recursive: true });
      const [relay, screen] = await route(sshd, desk, stack);
      await screen.waitFor(PROMPT);
      relay.delayMs = ONE_WAY_MS;
      // Each learns the round trip from these.
      await typeLines(screen, ["true this is to warm up"]);
      const record = async (place: string, lines: readonly string[]): Promise<void> => {
        const { keys, late, wrong } = await typeLines(screen, lines.slice(0, bench.size(9, 1)));
        samples.add(`late ${place}`, name, 0, [100 * late / keys]);
        samples.add(`wrong ${place}`, name, 0, [100 * wrong / keys]);
      };
      await record(shell, COMMANDS);
      if (shell !== "bash") continue;
      await typeLines(screen, ["read -s x", SECRET, "read -s -n 9 x", SECRET]);
      samples.add("secret", name, 0, [screen.written().match(/[§¶]/g)?.length ?? 0]);
      await typeLines(screen, ["vim -u NONE -N -n -c startinsert"]);
      await record("vim", PROSE);
    }
  }
  return [
    ...[...shells, "vim"].flatMap((place) => [{
      measure: `keys not shown within ${AT_ONCE_MS} ms in ${place}, %`,
      figures: samples.median(`late ${place}`),
      targets: [...place === "vim" ? [] : [atMost(5)], timesPeer(1, "mosh")],
    }, {
      measure: `keys after which a wrong line showed in ${place}, %`,
      figures: samples.median(`wrong ${place}`),
      targets: [atMost(1), timesPeer(1, "mosh")],
    }]),
    {
      measure: "characters of a secret drawn",
      figures: samples.median("secret"),
      targets: [atMost(0)],
    },
  ];
}
