/** Asking git about a session's folder. No repository's own config can make any of this run a program. */

import { messageOf, MuxError } from "../../system/errors.ts";
import { folderOf, fromHome, statOf } from "../../system/paths.ts";
import { toText } from "../../term/bytes.ts";
import { label } from "../../term/parsing/status_reports.ts";
import type { Result, Work } from "../../wire/protocol.ts";

const PATIENCE_MS = 30_000, CHECKOUT_PATIENCE_MS = 600_000;
/** Of new files, no more are counted, nor any larger. */
const MAX_NEW_FILES = 2000, MAX_NEW_BYTES = 1024 * 1024;

/** One piece of work at a time for each key. */
const QUEUES = new Map<string, Promise<unknown>>();

function inTurn<T>(key: string, work: () => Promise<T>): Promise<T> {
  const outcome = Promise.resolve(QUEUES.get(key)).then(work);
  const over: Promise<unknown> = outcome.catch(() => {}).finally(() =>
    QUEUES.get(key) === over && QUEUES.delete(key)
  );
  QUEUES.set(key, over);
  return outcome;
}

class Git {
  private constructor(readonly cwd: string, readonly env: Record<string, string>) {}

  /** The user's own filters, such as that of LFS, are left on. */
  static async at(cwd: string): Promise<Git> {
    const found = await new Git(cwd, {}).run([
      "config",
      "--show-scope",
      "--name-only",
      "-z",
      "--list",
    ]);
    const filters = [...found.matchAll(/(?:local|worktree)\0(filter\.[^\0]*)\.\w+\0/g)].map((
      [, name],
    ) => name);
    const settings = [
      ...Object.entries({
        "core.fsmonitor": "false",
        "core.hooksPath": "/dev/null",
        "protocol.allow": "never",
        "submodule.recurse": "false",
      }),
      ...filters.flatMap((name) =>
        ["clean", "smudge", "process", "required"].map((part) => [`${name}.${part}`, ""])
      ),
    ];
    return new Git(cwd, {
      GIT_OPTIONAL_LOCKS: "0",
      GIT_NO_LAZY_FETCH: "1",
      GIT_ALLOW_PROTOCOL: "",
      GIT_CONFIG_COUNT: `${settings.length}`,
      ...Object.fromEntries(
        settings.flatMap((
          [key, value],
          i,
        ) => [[`GIT_CONFIG_KEY_${i}`, key], [`GIT_CONFIG_VALUE_${i}`, value]]),
      ),
    });
  }

  /** Rejects with git's reason. */
  async run(args: string[], patienceMs = PATIENCE_MS): Promise<string> {
    const options = {
      args,
      cwd: this.cwd,
      env: this.env,
      stdin: "null",
      signal: AbortSignal.timeout(patienceMs),
    } as const;
    const { success, stdout, stderr } = await Promise.try(() =>
      new Deno.Command("git", options).output()
    ).catch((error) => {
      throw new MuxError(
        statOf(this.cwd) ? `git cannot be run: ${messageOf(error)}` : `no such folder: ${this.cwd}`,
      );
    });
    if (success) return toText(stdout);
    throw new MuxError(
      `git: ${/^fatal: (.*)/m.exec(toText(stderr))?.[1] ?? (toText(stderr).trim() || "it failed")}`,
    );
  }

  async line(...args: string[]): Promise<string> {
    return (await this.run(args)).replace(/\n$/, "");
  }

  async paths(...args: string[]): Promise<string[]> {
    return (await this.run([...args, "-z"])).split("\0").filter(Boolean);
  }

  /** The main one first. */
  async worktrees(): Promise<{ path: string; head?: string; branch?: string }[]> {
    return (await this.run(["worktree", "list", "--porcelain"])).trimEnd().split("\n\n").map(
      (entry) => {
        const [path, head, branch] = ["worktree ", "HEAD ", "branch refs/heads/"].map((word) =>
          new RegExp(`^${word}(.*)`, "m").exec(entry)?.[1]
        );
        return { path: path!, head, branch };
      },
    );
  }

  /** Where its work has branched from: the main worktree, or else the remote's own branch. */
  async base(): Promise<string> {
    const [main] = await this.worktrees(),
      isLinked = main.path !== await this.line("rev-parse", "--show-toplevel");
    for (
      const other of [...isLinked && main.head ? [main.head] : [], "origin/HEAD", "main", "master"]
    ) {
      const base = await this.line("merge-base", "HEAD", other).catch(() => "");
      if (base !== "") return base;
    }
    return "HEAD";
  }
}

const PLAIN_DIFF = [
  "diff",
  "--no-ext-diff",
  "--no-textconv",
  "--ignore-submodules=dirty",
  "--submodule=short",
];

/** From the repository's files, with no process. */
async function checkoutAround(
  folder: string,
): Promise<{ root: string; branch: string } | undefined> {
  const read = async (path: string): Promise<string> => {
    const info = await Deno.stat(path).catch(() => undefined);
    return info?.isFile && info.size < 4096 ? await Deno.readTextFile(path).catch(() => "") : "";
  };
  for (let root = folder;; root = folderOf(root)) {
    const linked = /^gitdir: (.*)/.exec(await read(`${root}/.git`))?.[1] ?? ".git";
    const head = (await read(`${linked.startsWith("/") ? "" : `${root}/`}${linked}/HEAD`)).trim();
    if (head !== "") {
      return { root, branch: label(/^ref: refs\/heads\/(.*)/.exec(head)?.[1] ?? head.slice(0, 7)) };
    }
    if (root === "/" || !root.startsWith("/")) return undefined;
  }
}

async function changesIn(root: string): Promise<[added: number, removed: number]> {
  const git = await Git.at(root),
    rows = (await git.run([...PLAIN_DIFF, "--numstat", await git.base(), "--"])).split("\n");
  const total = (column: number): number =>
    rows.reduce((sum, row) => sum + (Number(row.split("\t")[column]) || 0), 0);
  let added = total(0);
  for (
    const name of (await git.paths("ls-files", "--others", "--exclude-standard")).slice(
      0,
      MAX_NEW_FILES,
    )
  ) {
    const info = await Deno.lstat(`${root}/${name}`).catch(() => undefined);
    const bytes = info?.isFile && info.size > 0 && info.size < MAX_NEW_BYTES
      ? await Deno.readFile(`${root}/${name}`)
      : undefined;
    if (bytes && !bytes.includes(0)) added += toText(bytes).replace(/\n$/, "").split("\n").length;
  }
  return [added, total(1)];
}

/** With `measures`, the size of the change too, if that `isWanted` when its turn comes. */
export async function readWork(
  folder: string,
  measures: boolean,
  isWanted = (): boolean => true,
): Promise<Work> {
  const { root, branch } = await checkoutAround(folder) ?? {};
  if (!root || !measures) return branch ? { branch } : {};
  return {
    branch,
    changes: await inTurn(root, async () => isWanted() ? await changesIn(root) : undefined).catch(
      () => undefined,
    ),
  };
}

/** Copies the ignored files that `.worktreeinclude` names. */
async function copyIncluded(git: Git, to: string): Promise<void> {
  if (!statOf(`${git.cwd}/.worktreeinclude`)) return;
  const named = new Set(
    await git.paths("ls-files", "--others", "--ignored", "--exclude-from=.worktreeinclude"),
  );
  for (
    const name of named.difference(
      new Set(await git.paths("ls-files", "--others", "--exclude-standard")),
    )
  ) {
    if (!(await Deno.lstat(`${git.cwd}/${name}`)).isFile || statOf(`${to}/${name}`)) continue;
    await Deno.mkdir(folderOf(`${to}/${name}`), { recursive: true });
    // The branch may have a link where the repository has a folder.
    if (`${await Deno.realPath(folderOf(`${to}/${name}`))}/`.startsWith(`${to}/`)) {
      await Deno.copyFile(`${git.cwd}/${name}`, `${to}/${name}`);
    }
  }
}

/** The worktree of `branch` beside the repository that `folder` is in, made now if it is missing. */
export async function makeWorktree(folder: string, branch: string): Promise<string> {
  const git = await Git.at(fromHome(folder));
  const [{ path: root }] = await git.worktrees();
  if (await git.line("check-ref-format", "--branch", branch) !== branch) {
    throw new MuxError(`git: '${branch}' is not a valid branch name`);
  }
  return await inTurn(`worktrees of ${root}`, async () => {
    const stem = `${root}-${branch.replaceAll("/", "-")}`;
    const known = (await git.worktrees()).find((one) =>
      one.branch === branch && one.path.startsWith(stem) && statOf(one.path)
    );
    if (known) return known.path;
    let path = stem;
    for (let number = 2; statOf(path); number++) path = `${stem}-${number}`;
    const exists = await git.line(
      "for-each-ref",
      `refs/heads/${branch}`,
      `refs/remotes/*/${branch}`,
      "--format=%(refname)",
    )
      .then((names) => names.split("\n").some((name) => name.endsWith(`/${branch}`)));
    await git.run([
      "worktree",
      "add",
      "--quiet",
      "--no-checkout",
      ...exists ? ["--", path, branch] : ["-b", branch, "--", path],
    ], CHECKOUT_PATIENCE_MS);
    // The config can name other filters for another branch, so it is read again there.
    await (await Git.at(path)).run(["reset", "--hard", "--quiet"], CHECKOUT_PATIENCE_MS);
    await copyIncluded(await Git.at(root), path);
    return path;
  });
}

/** New files go in a copy of the index, so the real one is left as it is. The pager is the user's, and not the repository's. */
const REVIEW =
  `index=$(mktemp) || exit; trap 'rm -f "$index"' EXIT; trap exit HUP TERM; printf '\\033]2;review\\007'
cp "$(git rev-parse --git-path index)" "$index" || rm -f "$index"
export GIT_INDEX_FILE="$index" GIT_PAGER="$(git -C / var GIT_PAGER)" LESS="\${LESS:-R}"
git ls-files --others --exclude-standard -z |
  git --literal-pathspecs add --intent-to-add --pathspec-from-file=- --pathspec-file-nul 2>/dev/null
start=$(date +%s)
if git "$@" --quiet; then echo "nothing has changed"; else git --paginate "$@"; fi
[ $(($(date +%s) - start)) -gt 1 ] || [ "$GIT_PAGER$LESS" = lessR ] && ! git "$@" --quiet || read _`;

export async function planReview(folder: string): Promise<Result<"review">> {
  const git = await Git.at(await (await Git.at(folder)).line("rev-parse", "--show-toplevel"));
  return {
    cwd: git.cwd,
    command: ["/bin/sh", "-c", REVIEW, "review", ...PLAIN_DIFF, await git.base()],
    variables: git.env,
  };
}
