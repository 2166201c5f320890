/** tmux's options, hooks and environment. */

import { LOCAL } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import { tabOf, type TmuxCommands, type TmuxContext } from "./context.ts";
import {
  HOOKS,
  isFlagOption,
  type OptionLevel,
  OPTIONS,
  type OptionSpec,
  SET_IN_CONFIG,
} from "./option_table.ts";
import { isStyle } from "./styles.ts";
import { type Flags, quoteArgument } from "./syntax.ts";

type Kind = "option" | "hook";

const USER_OPTION: OptionSpec = { level: "session", usual: "" };

/** The option that `text` names or starts, and the index after it. Undefined if `-q` excuses an unknown one. */
function optionNamed(
  text: string,
  flags: Flags,
): { name: string; index?: string; kind: Kind; spec: OptionSpec } | undefined {
  const [, given, index] = /^(.*?)(\[\d+\])?$/s.exec(text)!,
    all = [...OPTIONS.keys(), ...HOOKS.keys()];
  if (given.startsWith("@")) return { name: given, index, kind: "option", spec: USER_OPTION };
  const [name, other] = all.includes(given) ? [given] : all.filter((one) => one.startsWith(given));
  if (name && !other) {
    return {
      name,
      index,
      kind: HOOKS.has(name) ? "hook" : "option",
      spec: OPTIONS.get(name) ?? HOOKS.get(name)!,
    };
  }
  if (!flags.has("q")) throw new MuxError(`${other ? "ambiguous" : "invalid"} option: ${text}`);
}

/** Whose options `flags` speak of, for one of `level`, or with none, by the flags alone. */
function ownerFor(
  context: TmuxContext,
  flags: Flags,
  isWindows: boolean,
  level?: OptionLevel,
): string {
  const { view } = context;
  level ??= flags.has("s") ? "server" : isWindows || flags.has("wp") ? "window" : "session";
  if (level === "server" || (flags.has("g") && !flags.has("p"))) return level;
  const at = context.target("pane", flags);
  return level === "session"
    ? view.sessionId(at.workspace)
    : flags.has("p")
    ? view.paneId(at.pane)
    : view.windowId(at.tab);
}

function checked(
  name: string,
  { usual }: OptionSpec,
  value: string | undefined,
  present: string | undefined,
): string {
  const asFlag = { 1: "on", yes: "on", 0: "off", no: "off" }[value?.toLowerCase() as string] ??
    value?.toLowerCase();
  if (value === undefined && /^(on|off)$/.test(present ?? "") && usual !== "") {
    return present === "on" ? "off" : "on";
  }
  if (value === undefined) throw new MuxError("empty value");
  if (isFlagOption(name) && !/^(on|off)$/.test(asFlag!)) throw new MuxError(`bad value: ${value}`);
  if (
    /^\d+$/.test(usual ?? "") && !/pane-(width|height)|mode-style/.test(name) &&
    !/^\d+$/.test(value)
  ) throw new MuxError(`value is invalid: ${value}`);
  if (/-style$/.test(name) && !/^(@|clock-mode|cursor)/.test(name) && !isStyle(value)) {
    throw new MuxError(`invalid style: ${value}`);
  }
  return isFlagOption(name) ? asFlag! : value;
}

async function setOption(context: TmuxContext, flags: Flags, isWindows = false): Promise<void> {
  const { view, world } = context, [text, given] = flags.words;
  if (text === undefined) throw new MuxError("too few arguments (need at least 1)");
  const { name, index, kind, spec } = optionNamed(text, flags) ?? {};
  if (!name || !spec) return;
  const at = view.current && context.target("pane", flags);
  if (flags.has("R")) return await context.fire(name, at);
  const isBroadcastEnd = name === "synchronize-panes" && given === "off";
  if (isBroadcastEnd && at?.tab.isBroadcast) {
    await context.mux("broadcast", { ...tabOf(at), off: true });
  }
  if (SET_IN_CONFIG[name] && !world.isSeparate && !isBroadcastEnd) {
    throw new MuxError(`mux does not set ${name} this way; it has \`${SET_IN_CONFIG[name]}\``);
  }
  const key = `${kind} ${
    ownerFor(context, flags, isWindows, spec === USER_OPTION ? undefined : spec.level)
  } ${name}`;
  const expanded = flags.has("F") && given !== undefined ? context.expand(given, at) : given;
  const value = kind === "hook" && expanded ? context.normalise(expanded) : expanded;
  const items = view.notesUnder(`${key}[`).map(([rest]) => parseInt(rest));
  const cleared = Object.fromEntries(
    [key, ...items.map((one) => `${key}[${one}]`)].map((one) => [one, null]),
  );
  const present = view.notes.get(key + (index ?? ""));
  if (index && spec.usual !== undefined) throw new MuxError(`not an array: ${text}`);
  if (flags.has("o") && present !== undefined) {
    if (!flags.has("q")) throw new MuxError(`already set: ${text}`);
  } else if (flags.has("uU")) await context.note(index ? { [key + index]: null } : cleared);
  else if (spec.usual === undefined && !index) {
    const first = flags.has("a") ? Math.max(-1, ...items) + 1 : 0,
      parts = kind === "hook" ? [value ?? ""] : value?.split(",") ?? [];
    await context.note({
      ...!flags.has("a") && cleared,
      ...Object.fromEntries(parts.filter(Boolean).map((part, i) => [`${key}[${first + i}]`, part])),
    });
  } else {
    const before = flags.has("a") && present !== undefined
      ? present + (name.endsWith("style") ? "," : "")
      : "";
    await context.note({
      [key + (index ?? "")]: before + checked(name, spec, value, present ?? view.option(name, at)),
    });
  }
  if (name !== "remain-on-exit") return;
  for (
    const one of view.positions.filter(({ pane }) =>
      pane.uid && !pane.isDead && pane.host === LOCAL
    )
  ) {
    await (await context.connect()).request("remain", {
      name: one.pane.name,
      uid: one.pane.uid,
      remains: view.option(name, one) === "on",
    });
  }
}

function showOptions(context: TmuxContext, flags: Flags, kinds: Kind[], isWindows = false): void {
  const { view } = context,
    [text] = flags.words,
    one = text === undefined ? undefined : optionNamed(text, flags);
  if (text !== undefined && !one) return;
  const owner = ownerFor(
      context,
      flags,
      isWindows,
      one?.spec === USER_OPTION ? undefined : one?.spec.level,
    ),
    isGlobal = /^\w/.test(owner);
  const level = isGlobal ? owner : owner.startsWith("$") ? "session" : "window";
  const owners = flags.has("A") && !isGlobal
    ? view.ownersOf(context.target("pane", flags)).filter((other) =>
      /^[%@w]/.test(other) === (level === "window")
    )
    : [owner];
  const lines = (one ? [one.kind] : kinds).flatMap((kind) => {
    const known = [...kind === "hook" ? HOOKS : OPTIONS].filter(([, spec]) => spec.level === level)
      .map(([name]) => name);
    const own = owners.flatMap((owner) =>
      view.notesUnder(`${kind} ${owner} @`).map(([rest]) => `@${rest}`)
    );
    return (one ? [one.name] : [...new Set(own.sort()), ...known]).flatMap((name) => {
      const entriesOf = (owner: string): [string, string][] =>
        view.notesUnder(`${kind} ${owner} ${name}`).filter(([rest]) =>
          one?.index ? rest === one.index : /^(\[\d+\])?$/.test(rest)
        )
          .sort(([a], [b]) => parseInt(a.slice(1)) - parseInt(b.slice(1)));
      const from = owners.slice(owners.indexOf(owner)).find((other) => entriesOf(other).length > 0),
        star = from === owner || isGlobal ? "" : "*";
      const usual = (isGlobal || flags.has("A")) && !name.startsWith("@")
        ? [[one?.index ?? "", one?.index ? "" : view.usual(name)] as const]
        : [];
      return (from ? entriesOf(from) : usual).map(([index, value]) =>
        flags.has("v")
          ? value ?? ""
          : `${name}${index}${star}${
            value === undefined ? "" : ` ${kind === "hook" ? value : quoteArgument(value)}`
          }`
      );
    });
  });
  if (lines.length === 0 && one?.spec === USER_OPTION && !flags.has("q")) {
    throw new MuxError(`invalid option: ${text}`);
  }
  context.world.print(lines.map((line) => `${line}\n`).join(""));
}

function variablesOwner(context: TmuxContext, flags: Flags): string {
  return `variable ${
    flags.has("g") ? "global" : context.view.sessionId(context.target("session", flags).workspace)
  } `;
}

export const TMUX_OPTION_COMMANDS: TmuxCommands = {
  "set-option": { alias: "set", flags: "aFgopqst:uUw", startsServer: true, run: setOption },
  "set-window-option": {
    alias: "setw",
    flags: "aFgoqt:u",
    startsServer: true,
    run: (context, flags) => setOption(context, flags, true),
  },
  "set-hook": { flags: "agpRt:uw", startsServer: true, run: setOption },
  "show-options": {
    alias: "show",
    flags: "AgHpqst:vw",
    startsServer: true,
    run: (context, flags) =>
      showOptions(context, flags, flags.has("H") ? ["option", "hook"] : ["option"]),
  },
  "show-window-options": {
    alias: "showw",
    flags: "gvt:",
    startsServer: true,
    run: (context, flags) => showOptions(context, flags, ["option"], true),
  },
  "show-hooks": { flags: "gpt:w", run: (context, flags) => showOptions(context, flags, ["hook"]) },
  // A value is noted after `=`, a hidden one after `!`, and a removal as `-`.
  "set-environment": {
    alias: "setenv",
    flags: "Fghrt:u",
    startsServer: true,
    run(context, flags) {
      const [name = "", given] = flags.words;
      if (name === "" || name.includes("=")) {
        throw new MuxError(name === "" ? "empty variable name" : "variable name contains =");
      }
      if (given === undefined && !flags.has("ur")) throw new MuxError("no value specified");
      const value = flags.has("F") ? context.expand(given, context.view.current) : given;
      return context.note({
        [variablesOwner(context, flags) + name]: flags.has("u")
          ? null
          : flags.has("r")
          ? "-"
          : (flags.has("h") ? "!" : "=") + value,
      });
    },
  },
  "show-environment": {
    alias: "showenv",
    flags: "ghst:",
    run(context, flags) {
      const [wanted] = flags.words,
        own = flags.has("g") && context.world.folder ? Object.entries(Deno.env.toObject()) : [];
      const all = new Map([
        ...own.map(([name, value]) => [name, `=${value}`] as const),
        ...context.view.notesUnder(variablesOwner(context, flags)),
      ]);
      if (wanted !== undefined && !all.has(wanted)) {
        throw new MuxError(`unknown variable: ${wanted}`);
      }
      for (
        const [name, noted] of [...all].filter(([name, noted]) =>
          name === (wanted ?? name) && (noted[0] === "!") === flags.has("h")
        ).sort()
      ) {
        const value = noted.slice(1), quoted = value.replace(/["$`\\]/g, "\\$&");
        const line = flags.has("s")
          ? noted === "-" ? `unset ${name};` : `${name}="${quoted}"; export ${name};`
          : noted === "-"
          ? `-${name}`
          : `${name}=${value}`;
        context.world.print(`${line}\n`);
      }
    },
  },
};
