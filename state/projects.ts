/** `projects.json`: which session each pane of a project file stands for, and which of them its `up` created. */

import * as v from "valibot";
import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { readText, replaceFile, withLock } from "./files.ts";

const ProjectSession = v.object({
  host: v.string(),
  /** As the project file has it. */
  name: v.optional(v.string()),
  uid: v.optional(v.string()),
  /** It was running already, so `down` leaves it running. */
  isAdopted: v.optional(v.boolean()),
  /** What stood for a session before it had a uid. */
  instance: v.optional(v.string()),
  id: v.optional(v.number()),
});
export type ProjectSession = v.InferOutput<typeof ProjectSession>;

const Projects = v.object({
  version: v.literal(1),
  /** By the file's real path. */
  projects: v.record(v.string(), v.array(ProjectSession)),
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

/** By the real path of each project's file. */
export function projectSessions(folder: string): Record<string, ProjectSession[] | undefined> {
  return readProjects(folder).projects;
}

export function changeProjectSessions(
  folder: string,
  project: string,
  change: (sessions: ProjectSession[]) => ProjectSession[],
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
