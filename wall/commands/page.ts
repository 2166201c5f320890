/** The commands that work a page's own controls, so that the keyboard reaches them. */

import { MuxError } from "../../system/errors.ts";
import type { PageControl } from "../viewer/viewer.ts";
import { type Command, command } from "./command.ts";

function control(name: PageControl, help: string, keys?: string[]): Command {
  return command({
    help,
    keys,
    scope: "view",
    isForPages: true,
    run({ viewer: { frontEnd } }) {
      if (!frontEnd.control) throw new MuxError(`${name} is for a page of \`mux web\``);
      frontEnd.control(name);
    },
  });
}

export const PAGE_COMMANDS = {
  page_bar: control("page_bar", "page: leave the terminal", ["C-l"]),
  theme: control("theme", "page: light or dark"),
  notify_me: control("notify_me", "page: notify me"),
  keep_address: control("keep_address", "page: keep the address"),
};
