/** Doing a job on this machine, for a client or for this process itself. */

import { cacheFolder } from "../../state/folders.ts";
import { writeFully } from "../../system/byte_stream.ts";
import { MuxError } from "../../system/errors.ts";
import {
  absolute,
  folderOf,
  fromHome,
  makeFolder,
  nameOf,
  namesIn,
  removeQuietly,
  statOf,
} from "../../system/paths.ts";
import { resetUnlessFinished } from "../../system/tcp_reset.ts";
import { toBytes } from "../../term/bytes.ts";
import type { FileEntry, Job } from "./jobs.ts";
import type { Chunks } from "./pipes.ts";

const READ_BYTES = 512 * 1024;
const DROP_DAYS = 7;

async function infoOf(path: string, follows = false): Promise<Deno.FileInfo | undefined> {
  try {
    return await (follows ? Deno.stat : Deno.lstat)(path);
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

async function resolvedPath(path: string, follows: boolean): Promise<string> {
  const beside = async (): Promise<string> =>
    absolute(`${await Deno.realPath(folderOf(path)).catch(() => folderOf(path))}/${nameOf(path)}`);
  return await (follows ? Deno.realPath(path).catch(beside) : beside());
}

async function describe(path: string, name: string, follows?: boolean): Promise<Uint8Array> {
  const info = await infoOf(path, follows);
  const kind = !info
    ? "absent"
    : info.isFile
    ? "file"
    : info.isDirectory
    ? "folder"
    : info.isSymlink
    ? "link"
    : "other";
  const target = kind === "link" ? await Deno.readLink(path) : undefined;
  const real = name === path ? await resolvedPath(path, follows || kind === "folder") : undefined;
  const entry: FileEntry = {
    name,
    real,
    kind,
    size: info?.size ?? 0,
    mode: info?.mode ?? 0,
    mtime: info?.mtime?.getTime() ?? 0,
    target,
  };
  return toBytes(`${JSON.stringify(entry)}\n`);
}

async function* read(
  { path, offset, size, mtime }: Job & { do: "read" },
): AsyncGenerator<Uint8Array> {
  using file = await Deno.open(path);
  const buffer = new Uint8Array(Math.min(READ_BYTES, size + 1));
  await file.seek(offset, Deno.SeekMode.Start);
  for (let count; offset <= size && (count = await file.read(buffer)); offset += count) {
    if (offset < size) yield buffer.subarray(0, Math.min(count, size - offset));
  }
  // One that has grown, as a log does, is copied as long as it was.
  const now = await file.stat(), isSame = offset === size && (now.mtime?.getTime() ?? 0) === mtime;
  if (!isSame && !(offset >= size && now.size > size)) {
    throw new MuxError("it changed while it was being copied");
  }
}

/** Only a file or a link is replaced, and a link is never written through. */
async function checkReplaceable(path: string): Promise<void> {
  const info = await infoOf(path);
  if (info && !info.isFile && !info.isSymlink) {
    throw new MuxError(`${path} is there, and is no file`);
  }
}

async function write(
  { path, draft, offset, size, mode, mtime }: Job & { do: "write" },
  input: Chunks,
): Promise<void> {
  await checkReplaceable(path);
  const old = await infoOf(draft);
  if (!old && !await infoOf(folderOf(path), true)) {
    throw new MuxError(`there is no folder ${folderOf(path)}`);
  }
  if (old && (offset === 0 || !old.isFile || old.uid !== Deno.uid())) await Deno.remove(draft);
  using file = await Deno.open(draft, { write: true, createNew: offset === 0, mode: 0o600 });
  await file.seek(offset, Deno.SeekMode.Start);
  for await (const chunk of input) {
    if (chunk.length === 0 || (offset += chunk.length) > size) break;
    await writeFully(file, chunk);
  }
  if (offset !== size) throw new MuxError("it changed while it was being copied");
  if ((await file.stat()).ino !== (await infoOf(draft))?.ino) {
    throw new MuxError("another copy of it has begun");
  }
  await file.utime(new Date(), new Date(mtime));
  await Deno.chmod(draft, mode & 0o777);
  await Deno.rename(draft, path);
}

async function makeRealFolder(path: string): Promise<void> {
  const info = await infoOf(path);
  if (!info) await Deno.mkdir(path, { mode: 0o700 });
  else if (!info.isDirectory) throw new MuxError(`${path} is there, and is no folder`);
}

async function link(path: string, target: string): Promise<void> {
  await checkReplaceable(path);
  const draft = `${folderOf(path)}/.mux-${crypto.randomUUID()}`;
  await Deno.symlink(target, draft);
  await Deno.rename(draft, path);
}

async function makeDropFolder(): Promise<string> {
  const drops = `${cacheFolder()}/dropped`, oldest = Date.now() - DROP_DAYS * 24 * 3600_000;
  makeFolder(drops);
  for (const name of namesIn(drops)) {
    if ((statOf(`${drops}/${name}`)?.mtime?.getTime() ?? 0) < oldest) {
      removeQuietly(`${drops}/${name}`);
    }
  }
  return await Deno.makeTempDir({ dir: drops });
}

/** What `socket` reads, then an empty chunk. */
export async function* chunksOf(socket: Deno.TcpConn): AsyncGenerator<Uint8Array> {
  const buffer = new Uint8Array(64 * 1024);
  for (let count; (count = await socket.read(buffer)) !== null;) yield buffer.subarray(0, count);
  yield buffer.subarray(0, 0);
}

async function* connect(
  port: number,
  input: Chunks,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  using socket = await Deno.connect({ hostname: "127.0.0.1", port }).catch(() =>
    Deno.connect({ hostname: "::1", port })
  ).catch(() => {
    throw new MuxError(`nothing listens on port ${port}`);
  });
  using reset = resetUnlessFinished(socket);
  signal.throwIfAborted();
  signal.addEventListener("abort", () => (reset[Symbol.dispose](), socket[Symbol.dispose]()));
  socket.setNoDelay(true);
  const written = (async (): Promise<void> => {
    for await (const chunk of input) {
      if (chunk.length === 0) return socket.closeWrite();
      await writeFully(socket, chunk);
    }
  })().then(() => true, () => false);
  yield* chunksOf(socket);
  if (!await written) throw new MuxError("the connection was reset");
  reset.finish();
}

async function* workOnFiles(
  job: Job & { path: string },
  input: Chunks,
): AsyncGenerator<Uint8Array> {
  const path = fromHome(job.path);
  if (job.do === "describe") yield await describe(path, path, job.follows);
  else if (job.do === "list") {
    for await (const { name } of Deno.readDir(path)) {
      yield await describe(`${path}/${name}`, name);
    }
  } else if (job.do === "read") yield* read({ ...job, path });
  else if (job.do === "write") await write({ ...job, path, draft: fromHome(job.draft) }, input);
  else if (job.do === "discard") await Deno.remove(path);
  else if (job.do === "make folder") await makeRealFolder(path);
  else if (job.do === "link") await link(path, job.target);
  else if (job.do === "finish folder") {
    await makeRealFolder(path);
    await Deno.utime(path, new Date(), new Date(job.mtime));
    await Deno.chmod(path, job.mode & 0o777);
  }
}

export async function* work(
  job: Job,
  input: Chunks,
  signal: AbortSignal,
): AsyncGenerator<Uint8Array> {
  if (job.do === "connect") yield* connect(job.port, input, signal);
  else if (job.do === "receive drop") {
    const folder = await makeDropFolder();
    yield await describe(folder, folder);
  } else yield* workOnFiles(job, input);
}
