/** Asking before a project file reaches other hosts. */

import { approve, farSteps, unapproved } from "../../state/approvals.ts";
import { stateFolder } from "../../state/folders.ts";
import type { HostNames } from "../../state/host_names.ts";
import { MuxError } from "../../system/errors.ts";
import { printable } from "../../term/screen/unicode.ts";
import type { Project } from "../../wall/model/project.ts";

/** Throws unless the user has agreed to all that `project` does beyond this machine. */
export async function getConsent(
  { path, layout }: Project,
  names: HostNames,
  isGiven: boolean,
): Promise<void> {
  const folder = stateFolder(), steps = await unapproved(folder, path, farSteps(layout, names));
  if (steps.length === 0) return;
  const lines = [`${path} would:`, ...steps.map((step) => `  ${step}`)].map(printable);
  if (!isGiven) {
    console.error("%s", lines.join("\n"));
    if (!Deno.stdin.isTerminal()) {
      throw new MuxError("nothing done: that reaches other hosts", {
        hint: "add --yes to go ahead",
      });
    }
    if (!confirm("Go ahead?")) throw new MuxError("nothing done");
  }
  await approve(folder, path, steps);
}
