/** What a pipe can be asked to do. A path may start with `~`, and one that is relative starts at the home. */

import * as v from "valibot";
import { Count } from "../../term/numbers.ts";

const Path = v.pipe(v.string(), v.maxLength(4096));
const Attributes = {
  mode: v.pipe(Count, v.transform((mode) => mode & 0o777)),
  mtime: v.pipe(v.number(), v.finite()),
};

export const FileEntry = v.object({
  name: v.string(),
  kind: v.picklist(["file", "folder", "link", "other", "absent"]),
  size: Count,
  ...Attributes,
  /** Where a link leads. */
  target: v.optional(Path),
  /** From `describe`: its path with no link on the way. */
  real: v.optional(v.string()),
});
export type FileEntry = v.InferOutput<typeof FileEntry>;

export const Job = v.variant("do", [
  /** Joins the pipe to that port of the loopback. */
  v.object({ do: v.literal("connect"), port: v.pipe(Count, v.minValue(1), v.maxValue(65535)) }),
  /** Gives an {@link FileEntry} as a line of JSON, whose name is the whole path. */
  v.object({ do: v.literal("describe"), path: Path, follows: v.optional(v.boolean()) }),
  /** Gives a line for each entry of a folder. */
  v.object({ do: v.literal("list"), path: Path }),
  /** Gives a file's bytes from `offset`, up to `size`. It fails if the file has changed, other than by growing. */
  v.object({ do: v.literal("read"), path: Path, offset: Count, size: Count, mtime: v.number() }),
  /** Puts its input in `draft` from `offset`. Once that has `size` bytes, it takes the place of `path`. */
  v.object({
    do: v.literal("write"),
    path: Path,
    draft: Path,
    offset: Count,
    size: Count,
    ...Attributes,
  }),
  v.object({ do: v.literal("discard"), path: Path }),
  /** Makes sure that a folder is there, and is no link. */
  v.object({ do: v.literal("make folder"), path: Path }),
  v.object({ do: v.literal("finish folder"), path: Path, ...Attributes }),
  v.object({ do: v.literal("link"), path: Path, target: Path }),
  /** Makes a private folder for a dropped file, and describes it. */
  v.object({ do: v.literal("receive drop") }),
]);
export type Job = v.InferOutput<typeof Job>;
