/**
 * Mosh and Eternal Terminal do not pass on a command's exit status, so the host puts it in the
 * terminal's title. A title reaches a pane that nobody shows, and is still there for the next wall.
 */

/** How long a success waits to be seen. A failure waits until a wall has seen it. */
const SUCCESS_SECONDS = 3;

/**
 * What a wall types once it has seen a report, which ends the wait. dash loses a Ctrl-C that comes
 * while it starts a command, so a Ctrl-D follows, on the line that the Ctrl-C has emptied.
 */
export const REPORT_SEEN: Uint8Array = Uint8Array.of(0x03, 0x04);

/** `script`, followed by its report for the descriptor `id`. */
export function reportingExit(id: string, script: string): string {
  return `(${script}\n); result=$?; stty sane
    printf '\\033]0;mux-exit %s %s\\007' ${id} $result
    if [ $result = 0 ]; then sleep ${SUCCESS_SECONDS}; else cat >/dev/null; fi`;
}

/** The status that `title` reports for the descriptor `id`, if any. Mosh puts its name in front. */
export function reportedExit(id: string, title: string): number | undefined {
  const report = /mux-exit (\S+) (\d+)$/.exec(title);
  return report?.[1] === id ? Number(report[2]) : undefined;
}
