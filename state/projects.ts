/** `projects.json`: which sessions each project file's `up` has created, so that `down` ends no others. */

import * as v from "valibot";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { readText, replaceFile, withLock } from "./files.ts";

const Created = v.object({ host: v.string(), instance: v.string(), id: v.number() });
/** A session, by what outlives a rename and is never given to another. */
export type CreatedSession = v.InferOutput<typeof Created>;

const Projects = v.object({
  version: v.literal(1),
  /** By the file's real path. */
  projects: v.record(v.string(), v.array(Created)),
});

function readProjects(folder: string): v.InferOutput<typeof Projects> {
  const path = `${folder}/projects.json`, text = readText(path);
  const result = v.safeParse(
    v.pipe(v.string(), v.parseJson(), Projects),
    text || '{"version":1,"projects":{}}',
  );
  if (result.success) return result.output;
  throw new MuxError(`${path} is not used: ${result.issues[0].message}`, {
    status: BAD_INPUT,
    hint: "move it away; `mux down` then ends none of the sessions that exist now",
  });
}

export function createdBy(folder: string, project: string): CreatedSession[] {
  return readProjects(folder).projects[project] ?? [];
}

export function changeCreated(
  folder: string,
  project: string,
  change: (sessions: CreatedSession[]) => CreatedSession[],
): Promise<void> {
  return withLock(folder, () => {
    const { version, projects: { [project]: old = [], ...others } } = readProjects(folder),
      sessions = change(old);
    const projects = sessions.length > 0 ? { ...others, [project]: sessions } : others;
    return replaceFile(
      `${folder}/projects.json`,
      `${JSON.stringify({ version, projects }, null, 2)}\n`,
    );
  });
}
