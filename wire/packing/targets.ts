/** The platforms that mux runs on. The program is the same for all, and only Deno differs. */

import { BAD_INPUT, MuxError } from "../../system/errors.ts";

/** The version of the digests below. */
export const DENO_VERSION = "2.9.6";

export interface Target {
  /** As Deno names it. */
  triple: string;
  /** The other names that it goes by. The first is that of Deno's npm package. */
  names: string[];
  /** SHA-256 of its `deno`. */
  digest: string;
}

export const TARGETS: readonly Target[] = [
  {
    triple: "x86_64-unknown-linux-gnu",
    names: ["linux-x64-glibc", "linux-x64", "linux x86_64", "linux amd64"],
    digest: "bceb5b6a6239b0b010418406d8c77a508f67cf4337d94288f1c19fe71304aab0",
  },
  {
    triple: "aarch64-unknown-linux-gnu",
    names: ["linux-arm64-glibc", "linux-arm64", "linux aarch64", "linux arm64"],
    digest: "d08d392418df53f4e6e88a08909c0e1bccbf9adcead7232df72b6ad6075ec416",
  },
  {
    triple: "x86_64-apple-darwin",
    names: ["darwin-x64", "macos-x64", "darwin x86_64"],
    digest: "ec9fbd8e8f5f6ca5ceb0ebe4a564636f2c698bf60e3187460ded400cc0147fd5",
  },
  {
    triple: "aarch64-apple-darwin",
    names: ["darwin-arm64", "macos-arm64", "darwin arm64"],
    digest: "b3ac3bd206e48c26026cadd80c1367e96c149f9c66130952382a642b09fa8a71",
  },
];

/** `name` may also be what `uname -sm` prints. */
export function targetNamed(name: string): Target {
  const target = TARGETS.find(({ triple, names }) =>
    [triple, ...names].includes(name.toLowerCase())
  );
  if (target) return target;
  throw new MuxError(`mux does not run on ${name}`, {
    status: BAD_INPUT,
    hint: `it runs on ${TARGETS.map(({ names }) => names[1]).join(", ")}`,
  });
}
