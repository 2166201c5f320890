/** What the picker lists. */

import type { Survey } from "../../../backends/catalogue.ts";
import { countsOf, type Offer } from "../../../backends/offers.ts";
import { isOlder } from "../../../system/program.ts";
import type { HostStatus } from "../../../wire/link.ts";
import type { SavedInfo, SessionInfo } from "../../../wire/protocol.ts";
import { describeWork, flagOf, progressOf } from "../../panes/flags.ts";
import type { ListRow } from "../../widgets/popup.ts";

/** One line of the list. */
export interface PickerRow extends ListRow {
  /** The host's line or the session's uid. */
  id: string;
}

function summarise(status: HostStatus | undefined, survey: Survey): string[] {
  const { found, offers, pending, trouble, doubt } = survey;
  const count = offers.length + (status?.kind === "answered" ? status.listing.sessions.length : 0);
  const saved = status?.kind === "answered" && status.listing.saved.length || 0;
  if (status?.kind === "answered" || found.length > 0 || count > 0) {
    return [
      ...count === 0 ? [] : [count === 1 ? "1 session" : `${count} sessions`],
      ...doubt ? [count === 0 ? "cannot tell" : "perhaps more", doubt] : [],
      ...count === 0 && !doubt ? ["no sessions"] : [],
      ...saved > 0 ? [`${saved} saved`] : [],
      ...found,
      ...status?.kind === "silent" && status.code === "no mux" ? [status.reason] : [],
    ];
  }
  if (status?.kind === "silent") return ["unreachable", status.reason];
  if (status || pending) return ["connecting"];
  return trouble ? ["unreachable", trouble] : doubt ? ["cannot tell", doubt] : ["no sessions"];
}

/** A host and its last answers. It has no `status` if its daemon is not asked. */
export function hostRow(
  line: string,
  status: HostStatus | undefined,
  survey: Survey = { found: [], offers: [], pending: false },
): PickerRow {
  const marks = status?.kind === "answered"
    ? status.listing.sessions.map(flagOf).flatMap((flag) => flag ? `[${flag}]` : [])
    : [];
  const age = status?.kind === "answered" && isOlder(status.version)
    ? [`older mux ${status.version}`]
    : [];
  return {
    id: line,
    label: line,
    notes: [...summarise(status, survey), ...age, ...new Set(marks)],
  };
}

/** A session of a daemon. */
export function sessionRow(
  { name, uid, clients, title, command, folder, ...attention }: SessionInfo,
  onWall: boolean,
): PickerRow {
  const word = flagOf(attention) || progressOf(attention);
  const notes = [
    word && `[${word}]`,
    attention.state === "idle" ? "" : attention.message ?? "",
    onWall ? "on this wall" : "",
    clients === undefined ? "" : `${clients} client(s)`,
    title || command || "",
    folder ?? "",
  ];
  return { id: uid, label: name, notes: notes.filter((note) => note !== "") };
}

/** What lists say of a saved session. */
export function savedNotes(
  { launch, status, command, folder, trouble, outcome }: SavedInfo,
): string[] {
  return [
    launch && status ? `failed with status ${status}` : "saved",
    describeWork(outcome ?? {}),
    command,
    folder,
    trouble,
  ]
    .filter((note): note is string => !!note);
}

/** The id of an offer's row. No uid has a colon in it. */
export function offerId({ kind, name, session }: Offer): string {
  return `${kind}:${session?.identity || name}`;
}

/** A session of a backend, or a plain shell. */
export function offerRow(offer: Offer, onWall: boolean): PickerRow {
  const { kind, name, session, saved } = offer;
  const notes = [
    kind,
    ...onWall ? ["on this wall"] : [],
    ...countsOf(session ?? {}),
    ...saved[0]?.reference?.token ? ["created by mux"] : [],
  ];
  return { id: offerId(offer), label: name, notes };
}
