/** What `mux mcp --only GLOB` lets a tool reach. */

import { type Host, splitTarget } from "../../state/host.ts";
import { type HostNames, LOCAL } from "../../state/host_names.ts";

function patternOf(glob: string): RegExp {
  return new RegExp(
    `^${glob.split(/\*+/).map((part) => part.split("?").map(RegExp.escape).join(".")).join(".*")}$`,
  );
}

export class Permission {
  readonly #host: RegExp;
  readonly #whole: RegExp;

  /** A glob with no `#` that could match no host is for this machine's sessions. */
  constructor(readonly glob: string, readonly names: HostNames) {
    const [host, session] = splitTarget(glob);
    this.#whole = patternOf(
      session === undefined && !glob.startsWith("*") ? `${LOCAL}#${glob}` : glob,
    );
    this.#host = patternOf(session !== undefined ? host : glob.startsWith("*") ? "*" : LOCAL);
  }

  allowsHost({ line }: Host): boolean {
    return this.#spellings(line).some((name) => this.#host.test(name));
  }

  allows({ line }: Host, session: string): boolean {
    return session !== "" &&
      this.#spellings(line).some((name) => this.#whole.test(`${name}#${session}`));
  }

  #spellings(line: string): string[] {
    return [line, this.names.proper(line), this.names.label(line)];
  }
}
