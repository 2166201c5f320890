/** Whose a hook is, and how that agent is taken up again. */

import { nameOf } from "../../system/paths.ts";
import { commandLine } from "../../system/shell_words.ts";
import { libc } from "../os/libc.ts";
import { parentOf, wordsOfProcess } from "../os/processes.ts";

const MAX_ANCESTORS = 64;

interface Agent {
  /** Its id follows. */
  resume: string;
  /** The flags that take a value, and those that would choose another conversation or give a prompt. */
  valued: RegExp;
  dropped: RegExp;
  /** Those that take every word up to the next flag. */
  lists?: RegExp;
}

const AGENTS: Record<string, Agent | undefined> = {
  claude: {
    resume: "--resume",
    valued:
      /^--(model|fallback-model|effort|agents?|permission-mode|settings|setting-sources|(append-)?system-prompt(-file)?|plugin-dir|teammate-mode|session-id)$/,
    dropped: /^(-[rcpw]|--(resume|continue|print|session-id|fork-session|worktree))(=|$)/,
    lists: /^--(add-dir|(dis)?allowed-?[tT]ools|tools|mcp-config|betas)$/,
  },
  codex: {
    resume: "resume",
    valued:
      /^(-[cmpsaCi]|--(config|model|profile|sandbox|ask-for-approval|cd|add-dir|enable|disable|image|local-provider))$/,
    dropped: /^(-[iC]|--(image|last|all|cd))(=|$)/,
  },
  gemini: {
    resume: "--resume",
    valued: /^(-[mpie]|--(model|approval-mode|prompt|prompt-interactive))$/,
    dropped: /^(-[rpi]|--(resume|prompt|prompt-interactive))(=|$)/,
    lists: /^--(include-directories|allowed-tools|extensions)$/,
  },
};

/** A process, as far as hooks need it. */
export interface Ancestor {
  group: number;
  words: string[];
}

/** The agent that `words` start, and where its arguments begin. */
function agentIn(words: readonly string[]): [name: string, from: number] | undefined {
  const at = words.findIndex((word, i) =>
    !(i === 0 ? /^(node|bun|\w*sh)$/.test(nameOf(word)) : word.startsWith("--"))
  );
  const name = /^(claude|codex|gemini)(\.exe|\.js)?$/.exec(nameOf(words[at] ?? ""))?.[1] ??
    /\/(claude|gemini)-(code|cli)\//.exec(words[at] ?? "")?.[1];
  return name ? [name, at + 1] : undefined;
}

/** `pid` and those above it, up to the session's own process. Undefined if it is not under that. */
export function ancestorsOf(pid: number, top: number): Ancestor[] | undefined {
  const found: Ancestor[] = [];
  for (; pid > 1 && found.length < MAX_ANCESTORS; pid = parentOf(pid)) {
    found.push({ group: libc.getpgid(pid), words: wordsOfProcess(pid) ?? [] });
    if (pid === top) return found;
  }
}

/** Whether a hook with these `ancestors` is that of the agent `name` in the job `front`, and of none that this has started. */
export function isOwnHook(ancestors: readonly Ancestor[], name: string, front: number): boolean {
  const agents = ancestors.flatMap((one, place) => agentIn(one.words) ? { ...one, place } : []);
  if (agents.length === 0) return ancestors.some(({ group }) => group === front);
  // An agent may be a launcher and its child.
  return agents.every(({ words, group, place }, i) =>
    agentIn(words)![0] === name && group === front && place === agents[0].place + i &&
    !words.includes("app-server")
  );
}

/** The line that takes up conversation `id`, with the flags that the agent has now. */
export function resumeLine(
  ancestors: readonly Ancestor[],
  name: string,
  id: string,
  folder: string | undefined,
): string | undefined {
  const agent = AGENTS[name],
    { words = [] } = ancestors.findLast(({ words }) => agentIn(words)) ?? {};
  if (!agent) return undefined;
  const given = words.slice(agentIn(words)?.[1]), kept: string[] = [];
  for (let word; (word = given.shift()) !== undefined && word !== "--";) {
    const plain = [...given, "-"].findIndex((next) => next.startsWith("-"));
    // After a flag that is not known, a sentence or the last word is more likely the prompt.
    const mayBeValue = plain > 0 && given.length > 1 && !/\s/.test(given[0]) &&
      /^-[^=]+$/.test(word);
    const count = agent.lists?.test(word) ? plain : +(agent.valued.test(word) || mayBeValue);
    const flag = [word, ...given.splice(0, count)];
    if (word.startsWith("-") && !agent.dropped.test(word)) kept.push(...flag);
  }
  return (folder ? `${commandLine(["cd", folder])} && ` : "") +
    commandLine([name, agent.resume, id, ...kept]);
}
