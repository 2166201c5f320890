/** Having a new executable prove that it can take over, while the daemon runs on. */

import * as v from "valibot";
import { within } from "../../system/clock.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { C } from "../../system/platform.ts";
import { concatBytes, toText } from "../../term/bytes.ts";
import { lastLine } from "../../wire/child.ts";
import { decodeBody } from "../../wire/protocol.ts";
import { libc } from "../os/libc.ts";
import { type Handover, writeHandover } from "./handover.ts";

/** Covers its first unpacking, on a slow disk. It is given no history, so that does not count. */
const PATIENCE_SECONDS = 30;
const MAX_ANSWER_BYTES = 64 * 1024;

/** What `mux d resume --check` prints: what it has read, and how to become it. */
const Proof = v.object({
  instance: v.string(),
  sessions: v.number(),
  argv: v.pipe(v.array(v.string()), v.minLength(1)),
  env: v.record(v.string(), v.string()),
});
export type Proof = v.InferOutput<typeof Proof>;

async function beginningOf(stream: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  let kept: Uint8Array = new Uint8Array(0);
  for await (const chunk of stream) {
    if ((kept = concatBytes([kept, chunk])).length > MAX_ANSWER_BYTES) break;
  }
  return kept;
}

async function examine(child: Deno.ChildProcess, handover: Handover): Promise<Proof> {
  // Each session is written as it is when its turn comes, so typing goes on meanwhile.
  const records = ReadableStream.from(writeHandover(handover, () => 0));
  records.pipeTo(child.stdin).catch(() => {});
  const [stdout, stderr, { code, signal }] = await Promise.all([
    beginningOf(child.stdout),
    beginningOf(child.stderr),
    child.status,
  ]);
  if (code !== 0) {
    const said = toText(stderr).split("\n").find((line) => line.startsWith("mux: "));
    throw new Error(
      said?.slice(5) ?? lastLine(toText(stderr)) ?? `it ended with ${signal ?? `status ${code}`}`,
    );
  }
  try {
    const proof = decodeBody(Proof, stdout), { registry, sessions } = handover;
    if (proof.instance === registry.instance && proof.sessions === sessions.length) return proof;
  } catch { /* It said something else. */ }
  throw new Error("it did not answer as mux does");
}

/** Has `executable` read `handover`. Throws, with its reason, if it cannot. */
export async function tryOut(executable: string, handover: Handover): Promise<Proof> {
  let child: Deno.ChildProcess | undefined;
  try {
    child = new Deno.Command(executable, {
      args: ["d", "resume", "--check"],
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
      detached: true,
    }).spawn();
    const late = (): Error => {
      // The group may be empty, with the pipes held by a process that has left it.
      libc.kill(-child!.pid, C.SIGKILL);
      return new Error(`no answer in ${PATIENCE_SECONDS} s`);
    };
    return await within(PATIENCE_SECONDS * 1000, examine(child, handover), late);
  } catch (error) {
    throw new MuxError(`${executable} cannot take over: ${messageOf(error)}`, {
      hint: "the daemon and its sessions run on as they were",
    });
  }
}
