/** From a running session to what it hands over, and back. */

import { newId } from "../../system/ids.ts";
import { Pty } from "../os/pty.ts";
import type { SavedSession } from "./handed_over.ts";
import { Session, type SessionContext } from "./session.ts";

export function snapshotOf(session: Session): SavedSession {
  const { id, uid, name, former, fd, terminal, home, usedAt, launch, keep, attention, foreground } =
    session;
  return {
    id,
    uid,
    name,
    former,
    fd,
    terminal,
    home,
    usedAt,
    launch,
    keep,
    pid: session.pty.pid,
    isAutomatic: session.isAutomatic,
    isFleeting: session.isFleeting,
    remains: session.remains,
    clears: terminal.screen.history.clears,
    carrier: session.attachProcess,
    mark: attention.mark,
    attention: attention.facts,
    titleRules: session.activity.titleRules,
    titledBy: session.titledBy,
    typists: [...session.inputStreams.received],
    views: [...session.attachments].flatMap((attachment) => attachment.save() ?? []),
    input: session.input.contents(),
    record: session.record?.uid,
    line: foreground.line,
    spelled: foreground.spelled,
    run: session.runs.current,
    prompt: session.prompt.save(),
    unparsed: session.output.unparsed,
  };
}

/** Carries on from `saved`. Its attachments are for their clients to resume. */
export function sessionFrom(saved: SavedSession, context: SessionContext): Session {
  const { id, name, fd, pid, terminal, carrier: attachProcess, launch, mark } = saved;
  // One that began before sessions had ids takes that of its record.
  const { uid = saved.record ?? newId(), isAutomatic = /^\d+$/.test(name) } = saved;
  const session = new Session(id, uid, name, new Pty(fd, pid), terminal, context);
  const { attention, foreground } = session;
  Object.assign(
    session,
    {
      isAutomatic,
      attachProcess,
      launch,
      former: saved.uid ? saved.former : [...saved.former, name],
      home: saved.home ?? session.home,
      usedAt: saved.usedAt ?? session.usedAt,
      // Before ids, `history` was the default, and so nobody's choice.
      keep: saved.uid || saved.keep !== "history" ? saved.keep : undefined,
      isFleeting: saved.isFleeting ?? attachProcess !== undefined,
      remains: saved.remains ?? false,
      titledBy: saved.titledBy ?? 0,
    } satisfies Partial<Session>,
  );
  Object.assign(attention, { mark, facts: saved.attention ?? attention.facts });
  for (const [id, count] of saved.typists ?? []) session.inputStreams.received.set(id, count);
  session.activity.titleRules = saved.titleRules ?? {};
  terminal.screen.history.clears = saved.clears ?? 0;
  if (saved.commandStart) {
    attention.note({ kind: "commandStart", isOwn: false }, saved.commandStart);
  }
  Object.assign(foreground, { line: saved.line, spelled: saved.spelled });
  foreground.look();
  session.runs.current = saved.run;
  if (saved.prompt) session.prompt.resume(saved.prompt);
  if (saved.input.length > 0) session.write(saved.input);
  if (saved.unparsed.length > 0) {
    session.output.backlog = saved.unparsed;
    session.settle();
  }
  return session;
}
