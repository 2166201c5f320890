/** Running a line of tmux's commands for a key. It runs in the wall, and starts no process. */

import { localSocket } from "../../state/folders.ts";
import { MuxError } from "../../system/errors.ts";
import { numberFor } from "../../system/ids.ts";
import { printable } from "../../term/screen/unicode.ts";
import type { Connection } from "../../wire/connection.ts";
import type { Invocation } from "../config/description.ts";
import type { TmuxWorld } from "../tmux/context.ts";
import { runTmux } from "../tmux/run.ts";
import { parseStatements } from "../tmux/syntax.ts";
import { Prompt } from "../widgets/prompt.ts";
import type { Answer, TargetOf } from "./command.ts";
import { hostNamed } from "./target.ts";

/** `run` carries out one of mux's commands. */
export async function runTmuxLine(
  target: TargetOf<undefined, "viewer">,
  line: string,
  run: (invocation: Invocation) => Promise<Answer | void>,
): Promise<void> {
  const { wall, viewer, focus } = target,
    socket = localSocket(),
    variable = (name: string): string | undefined => Deno.env.get(name);
  const connect = (host: string): Promise<Connection> =>
    wall.hosts.to(hostNamed(target, host)).open({ start: true, prompt: true });
  const refuse = (): Promise<never> => Promise.reject(new MuxError("a key cannot do that"));
  const world: TmuxWorld = {
    asker: {
      paneId: focus && `%${numberFor(focus.leaf.uid ?? focus.key)}`,
      socket,
      pid: Deno.pid,
      variable,
    },
    isSeparate: false,
    run: async (
      name,
      args,
    ) => (viewer.line.expectMove(wall.clock.now()), (await run({ name, args }))?.json),
    connect,
    print: (text) =>
      void (text.trim() !== "" &&
        viewer.notify(printable(text.trim().replaceAll("\n", " ").slice(0, 500)))),
    readInput: refuse,
    attach: refuse,
    killServer: refuse,
    resize() {},
    ask(question) {
      const { promise, resolve } = Promise.withResolvers<string | undefined>();
      // A prompt closes before it hands over its line.
      const closed = (): void => queueMicrotask(() => resolve(undefined));
      viewer.popups.open(
        Object.assign(new Prompt(viewer.popups, printable(question), resolve), { closed }),
      );
      return promise;
    },
  };
  await runTmux(world, parseStatements(line, variable).flatMap(({ commands }) => commands));
}
