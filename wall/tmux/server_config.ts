/** What a separate server takes from its config: options and variables, but no keys or plugins. */

import { readText } from "../../state/files.ts";
import { messageOf } from "../../system/errors.ts";
import type { TmuxWorld } from "./context.ts";
import { parseStatements } from "./syntax.ts";

const SETTING = /^set(w|env|-option|-window-option|-environment)?$/;

/** As in tmux, a file that cannot be read is reported, and keeps no session from starting. */
export function settingsIn(world: TmuxWorld): string[][] {
  return (world.configs ?? []).flatMap((path) => {
    let conditions = 0;
    try {
      return parseStatements(readText(path), world.asker.variable).flatMap(({ commands }) =>
        commands
      ).filter(([word]) => {
        conditions += +(word === "%if") - +(word === "%endif");
        return conditions === 0 && SETTING.test(word);
      });
    } catch (error) {
      world.warn?.(`${path}: ${messageOf(error)}`);
      return [];
    }
  });
}
