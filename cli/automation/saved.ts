/** What the verbs do with `--saved`. */

import { checkSessionName } from "../../state/host.ts";
import { printResult, reportFailure, table } from "../report.ts";
import { isAllowed } from "../tool_call.ts";
import { hostOf, type VerbOptions, withSaved } from "./target.ts";

export async function listSaved(options: VerbOptions): Promise<void> {
  const { sessions } = await withSaved(
    hostOf(options),
    (connection) => connection.request("saved", {}),
  );
  const rows = sessions.filter(({ name }) => isAllowed(hostOf(options), name)).map((
    { name, cwd = null, command = null, savedAt, launch, status, trouble, outcome },
  ) => ({
    name,
    cwd,
    command,
    saved_at: new Date(savedAt).toISOString(),
    state: outcome?.state ?? null,
    status: launch && status,
    trouble,
  }));
  for (const { trouble } of sessions) if (trouble) reportFailure(trouble);
  printResult(
    options.json,
    rows,
    table(
      rows.map((
        { name, saved_at, cwd, command, status, state },
      ) => [
        state ? `${name} [${state}]` : name,
        saved_at.slice(0, 19) + "Z",
        cwd ?? "",
        `${command ?? ""}${status ? ` (status ${status})` : ""}`,
      ]),
    ),
  );
}

export async function forgetSaved(name: string, options: VerbOptions): Promise<void> {
  await withSaved(
    hostOf(options),
    (connection) => connection.request("forget", { name: checkSessionName(name) }),
  );
  printResult(options.json, { name, ended: true });
}
