/** `mux cp`. */

import { hostFromArgument } from "../state/hosts_file.ts";
import { Timer } from "../system/clock.ts";
import { BAD_INPUT, FAILED, MuxError } from "../system/errors.ts";
import { isRooted } from "../system/paths.ts";
import { toBytes } from "../term/bytes.ts";
import { Copy } from "../wire/copying/copy.ts";
import { type CopyEnd, HERE, type Machine, machineAt } from "../wire/copying/machines.ts";
import { keepReaching } from "./lasting_connection.ts";
import { printResult, reportFailure } from "./report.ts";

const BAR_CELLS = 24;
const STALLED_MS = 2000;

/** The host and path in `HOST:PATH`. As for scp, a colon after a slash is part of a path. */
function splitPlace(text: string): [host: string | undefined, path: string] {
  const [, host, path] =
    /^((?:quic|ssh):\/\/(?:[^/:@]*@)?(?:\[[^\]]*\]|[^/:]+)(?::\d+)?|--sock [^:]+|[^/:]+):(.*)$/s
      .exec(text) ?? [];
  return host === undefined ? [undefined, text] : [host, path];
}

function megabytes(bytes: number): string {
  return (bytes / 1e6).toFixed(1);
}

function barOf({ bytes, totalBytes }: Copy["progress"], ms: number): string {
  const share = totalBytes === 0 ? 0 : bytes / totalBytes;
  const bar = "█".repeat(Math.round(share * BAR_CELLS)).padEnd(BAR_CELLS, "░");
  return `${bar} ${Math.floor(100 * share)}%  ${megabytes(bytes)} of ${megabytes(totalBytes)} MB  ${
    megabytes(1000 * bytes / ms)
  } MB/s`;
}

export async function copyFiles(paths: string[], { json }: { json?: boolean }): Promise<number> {
  if (paths.length < 2 || paths.includes("")) {
    throw new MuxError("give a SOURCE and a TARGET", {
      status: BAD_INPUT,
      hint: "either may be HOST:PATH",
    });
  }
  const machines = new Map<string, Promise<Machine>>();
  const places = await Promise.all(
    paths.map(splitPlace).map(async ([name, path]): Promise<CopyEnd> => {
      const host = name === undefined ? undefined : hostFromArgument(name);
      // Not `absolute`, since a last `/` or `/.` has a meaning.
      if (!host) {
        return { machine: HERE, path: isRooted(path) ? path : `${Deno.cwd()}/${path}` };
      }
      if (host.kind === "sock") return { machine: HERE, path };
      return {
        machine: await machines.getOrInsertComputed(
          host.line,
          async () => machineAt(host.line, await keepReaching(host)),
        ),
        path,
      };
    }),
  );
  const abort = new AbortController(),
    copy = new Copy(places.pop()!, abort.signal),
    startedAt = performance.now();
  for (const [signal, status] of [["SIGINT", 130], ["SIGTERM", 143], ["SIGHUP", 129]] as const) {
    Deno.addSignalListener(
      signal,
      () =>
        abort.signal.aborted
          ? Deno.exit(status)
          : abort.abort(new MuxError("the copy was stopped", { status, code: "stopped" })),
    );
  }
  const isShown = Deno.stderr.isTerminal(),
    draw = (end: string): void =>
      void Deno.stderr.writeSync(
        toBytes(`\r${barOf(copy.progress, performance.now() - startedAt)}\x1b[K${end}`),
      );
  let last = { bytes: 0, at: startedAt };
  const ticker: Timer = new Timer(() => {
    const { bytes } = copy.progress, at = performance.now();
    if (bytes !== last.bytes) last = { bytes, at };
    draw(bytes > 0 && at - last.at > STALLED_MS ? "  waiting for the link" : "");
    ticker.set(200);
  });
  if (isShown) ticker.set(200);
  try {
    await copy.run(places);
  } finally {
    ticker.clear();
    if (isShown && copy.progress.totalBytes > 0) draw("\n");
    copy.failures.forEach(reportFailure);
  }
  printResult(json, {
    files: copy.progress.files,
    bytes: copy.progress.bytes,
    failures: copy.failures,
  });
  return copy.failures.length > 0 ? FAILED : 0;
}
