/** The tools of `mux mcp`, made from the tables of `mux a` and `mux w`. */

import * as v from "valibot";
import { isList } from "../../wall/config/arguments.ts";
import type { CommandDescription } from "../../wall/config/description.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import { runFromScript } from "../../wall/app/scripts.ts";
import { type CommandSpec, JSON_OUTPUT } from "../command_spec.ts";
import { printResult } from "../report.ts";

type Arguments = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  schema: v.GenericSchema<Arguments>;
  /** The same, as JSON Schema. */
  inputSchema: { type: "object"; properties: Record<string, object>; required: string[] };
  effect: CommandSpec["effect"];
  /** The `HOST#SESSION`, or the `SESSION` on `host`, of each session that a call names. */
  subjects(args: Arguments): string[];
  /** Whether `--only` can hold it to its sessions. */
  isBounded: boolean;
  /** Prints its result, and may return a status. */
  run(args: Arguments): Promise<unknown>;
}

interface Field {
  key: string;
  kind: "flag" | "text" | "list";
  help: string;
  isRequired?: boolean;
}

/** A call that could wait for ever gets this many seconds, unless it says otherwise. */
const DEFAULT_TIMEOUT = "60";
/** Their plain output is the more useful. */
const PLAIN_VERBS = ["capture", "run", "tail"];

const Text = v.pipe(v.union([v.string(), v.number()]), v.transform(String));
const KINDS = {
  flag: { schema: v.boolean(), json: { type: "boolean" } },
  text: { schema: Text, json: { type: "string" } },
  list: {
    schema: v.pipe(v.union([v.array(Text), Text]), v.transform((given) => [given].flat())),
    json: { type: "array", items: { type: "string" } },
  },
};

function schemasOf(fields: readonly Field[]): Pick<Tool, "schema" | "inputSchema"> {
  const byKey = <T>(value: (field: Field) => T): Record<string, T> =>
    Object.fromEntries(fields.map((field) => [field.key, value(field)]));
  const properties = byKey(({ key, kind, help }) => ({
    ...KINDS[kind].json,
    ...key === "timeout" ? { type: "number" } : {},
    description: help,
  }));
  return {
    schema: v.strictObject(
      byKey(({ kind, isRequired }) =>
        isRequired ? KINDS[kind].schema : v.optional(KINDS[kind].schema)
      ),
    ),
    inputSchema: {
      type: "object",
      properties,
      required: fields.filter(({ isRequired }) => isRequired).map(({ key }) => key),
    },
  };
}

function textsIn(args: Arguments, keys: readonly string[]): string[] {
  return keys.flatMap((key) => args[key] as string | string[] ?? []);
}

function verbTool(spec: CommandSpec): Tool {
  const [name, ...words] = spec.usage.split(" ");
  const placed = words.map((word): Field => ({
    key: word.replace(/[<>[\].]/g, "").replace("-", "_"),
    kind: word.includes("...") ? "list" : "text",
    isRequired: word.startsWith("<"),
    help: word.includes("command")
      ? "one line for the shell, or a program and its arguments"
      : word.slice(1, 5) === "name"
      ? "a session: NAME, or HOST#NAME"
      : word,
  }));
  const named = (spec.options ?? []).filter((option) => option !== JSON_OUTPUT).map((
    { flags, help, repeats },
  ): Field => ({
    key: /--(\w+)/.exec(flags)![1],
    kind: repeats ? "list" : flags.includes("<") ? "text" : "flag",
    help,
  }));
  if (spec.takesCommand) {
    named.push({ key: "command", kind: "list", help: "what to run", isRequired: true });
  }
  const defaults = Object.fromEntries(
    (spec.options ?? []).map((
      { flags, fallback },
    ) => [/--(\w+)/.exec(flags)![1], flags.includes("timeout") ? DEFAULT_TIMEOUT : fallback]),
  );
  return {
    name,
    description: spec.help,
    effect: spec.effect,
    isBounded: true,
    ...schemasOf([...placed, ...named]),
    subjects(args): string[] {
      const names = name === "mark" && args.name === undefined
        ? [Deno.env.get("MUX_SESSION") ?? ""]
        : textsIn(args, ["name"]);
      const renamed = textsIn(args, ["new_name"]).map((to) => names[0].replace(/[^#]*$/, () => to));
      return [...names, ...renamed];
    },
    async run(args): Promise<unknown> {
      const options = { ...defaults, plain: true, ...args, json: !PLAIN_VERBS.includes(name) };
      const values = placed.map(({ key, kind }) => args[key] ?? (kind === "list" ? [] : undefined));
      return (await spec.load!())(...[...values, options, undefined] as never[]);
    },
  };
}

function wallTool(name: string, { help, args: specs = {}, scope }: CommandDescription): Tool {
  const isBounded = ["focus", "add", "remove"].includes(name),
    subject = name === "add" ? "session" : "pane";
  const fields = Object.entries(specs).map(([key, spec]): Field => ({
    key,
    kind: spec.kind === "flag" ? "flag" : isList(spec) ? "list" : "text",
    isRequired: spec.required,
    help: spec.help + (spec.choices ? `: ${spec.choices.join(", ")}` : ""),
  }));
  return {
    name: `wall_${name}`,
    description: `on the user's wall of panes: ${help}`,
    effect: scope === "query" ? "reads" : undefined,
    isBounded,
    ...schemasOf(fields),
    // With none named it would act on the focus, which could be any.
    subjects: (args) => [args[subject] as string ?? ""],
    run: async (args) => printResult(true, (await runFromScript({ name, args }, "never")).json),
  };
}

export function allTools(verbs: readonly CommandSpec[]): Tool[] {
  return [
    ...verbs.map(verbTool),
    ...Object.entries(COMMANDS).map(([name, command]) => wallTool(name, command)),
  ];
}
