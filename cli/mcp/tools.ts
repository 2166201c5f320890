/** The tools of `mux mcp`, made from the tables of `mux a` and `mux w`. */

import { runFromScript } from "../../wall/app/scripts.ts";
import { COMMANDS } from "../../wall/commands/table.ts";
import type {
  ArgumentSpec,
  ArgumentSpecs,
  CommandDescription,
} from "../../wall/config/description.ts";
import { isList } from "../../wall/config/words.ts";
import { findOwnSession } from "../../wall/hosts/own_session.ts";
import { AUTOMATION } from "../automation/verbs.ts";
import { callCommand, type CommandSpec } from "../command_spec.ts";
import { printResult } from "../report.ts";

type Arguments = Record<string, unknown>;

export interface Tool {
  name: string;
  description: string;
  args: ArgumentSpecs;
  effect: CommandSpec["effect"];
  /** The `HOST#SESSION`, or the `SESSION` on `host`, of each session that a call names. */
  subjects(args: Arguments): string[] | Promise<string[]>;
  /** Whether `--only` can hold it to its sessions. */
  isBounded: boolean;
  /** Prints its result, and may return a status. */
  run(args: Arguments): Promise<unknown>;
}

/** A call that could wait for ever gets this many seconds, unless it says otherwise. Clients give up after 60. */
const DEFAULT_TIMEOUT = "50";

/** Their plain output is the more useful. */
const PLAIN_VERBS = ["capture", "run", "tail"];

/** `args` as JSON Schema. */
export function inputSchemaOf(
  args: ArgumentSpecs,
): { type: "object"; properties: Record<string, object>; required: string[] } {
  const propertyOf = (key: string, spec: ArgumentSpec): object => ({
    ...isList(spec)
      ? { type: "array", items: { type: "string" } }
      : { type: spec.kind === "flag" ? "boolean" : key === "timeout" ? "number" : "string" },
    description: spec.help + (spec.choices ? `: ${spec.choices.join(", ")}` : ""),
  });
  return {
    type: "object",
    properties: Object.fromEntries(
      Object.entries(args).map(([key, spec]) => [key, propertyOf(key, spec)]),
    ),
    required: Object.keys(args).filter((key) => args[key].required),
  };
}

function verbTool(name: string, spec: CommandSpec): Tool {
  const { json: _, ...args }: Record<string, ArgumentSpec> = spec.args!;
  if (args.timeout) args.timeout = { ...args.timeout, fallback: DEFAULT_TIMEOUT };
  return {
    name,
    description: spec.help,
    args,
    effect: spec.effect,
    isBounded: true,
    async subjects(given): Promise<string[]> {
      const own = name === "mark" && given.name === undefined
        ? [(await findOwnSession())?.name ?? ""]
        : [];
      const names = [given.name as string | string[] ?? own].flat(),
        to = given.new_name as string | undefined;
      return to === undefined ? names : [...names, names[0].replace(/[^#]*$/, () => to)];
    },
    run: (given) => callCommand(spec, { plain: true, ...given, json: !PLAIN_VERBS.includes(name) }),
  };
}

function wallTool(name: string, { help, args = {}, scope }: CommandDescription): Tool {
  return {
    name: `wall_${name}`,
    description: `on the user's wall of panes: ${help}`,
    args,
    effect: scope === "query" ? "reads" : undefined,
    isBounded: ["focus", "add", "remove"].includes(name),
    // An id could be that of any pane, so it counts as no name.
    subjects: (
      given,
    ) => [((name === "add" ? given.session : given.pane) as string ?? "").replace(/^@.*/s, "")],
    run: async (given) =>
      printResult(true, (await runFromScript({ name, args: given }, "never")).json),
  };
}

export function allTools(): Tool[] {
  return [
    ...Object.entries(AUTOMATION).map(([name, spec]) => verbTool(name, spec)),
    ...Object.entries(COMMANDS).filter(([name, { opensPopup, isForPages }]) =>
      !opensPopup && !isForPages && name !== "open_address"
    ).map(([name, command]) => wallTool(name, command)),
  ];
}
