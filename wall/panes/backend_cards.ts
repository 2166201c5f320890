/** What a backend pane says in each phase. */

import { countsOf } from "../../backends/offers.ts";
import type { Choice, Phase, Startup } from "../../backends/startup.ts";
import type { Descriptor } from "../../state/backend_store.ts";
import type { Card } from "./pane.ts";
import type { PaneState } from "./status.ts";

export const PANE_STATES: Record<Phase["kind"], PaneState> = {
  dormant: "connecting",
  looking: "connecting",
  creating: "connecting",
  inspecting: "connecting",
  choosing: "choosing",
  attached: "live",
  unreachable: "unreachable",
  detached: "detached",
  failed: "failed",
  over: "gone",
};

function describe(choice: Choice, backend: string): { label: string; notes: string[] } {
  if (choice.kind === "attach") {
    return { label: `Attach to ${choice.session.name}`, notes: countsOf(choice.session) };
  }
  const labels = {
    create: `Create a ${backend} session`,
    plain: "Plain shell",
    retry: "Retry",
    cancel: "Cancel",
  };
  return { label: labels[choice.kind], notes: [] };
}

/** The card of the pane called `name`, if it needs one. */
export function cardFor(
  { phase, generation }: Startup,
  name: string,
  host: string,
  descriptor: Descriptor | undefined,
): Card | undefined {
  switch (phase.kind) {
    case "unreachable":
      return {
        heading: `${host} is unreachable`,
        detail: phase.reason,
        enter: "dials now",
      };
    case "detached":
      return { heading: `${name} is detached`, detail: phase.reason, enter: "attaches again" };
    case "failed": {
      const enter = phase.final ? undefined : "chooses a session";
      return { heading: `${name} failed`, detail: phase.reason, enter };
    }
    case "choosing": {
      const backend = descriptor!.backend!;
      const rows = phase.choices.map((choice) => describe(choice, backend));
      const heading = `${backend} on ${host}`;
      return { heading, detail: phase.trouble, chooser: { generation, rows } };
    }
  }
}
