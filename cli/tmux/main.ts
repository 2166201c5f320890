/** `mux tmux`: tmux's own options, and which server they mean. */

import { localSocket, tmuxConfigPath } from "../../state/folders.ts";
import { useSeparateServer } from "../../state/separate_server.ts";
import { makeShim, TMUX_VERSION } from "../../state/shim.ts";
import { messageOf, MuxError } from "../../system/errors.ts";
import { absolute, statOf } from "../../system/paths.ts";
import { printable } from "../../term/screen/unicode.ts";
import { readCommand, runTmux } from "../../wall/tmux/run.ts";
import { Flags, splitCommands } from "../../wall/tmux/syntax.ts";
import { print } from "../report.ts";
import { ScriptWorld } from "./world.ts";

/** Before the shim is forgotten. */
const { TMUX = "", TMUX_PANE } = Deno.env.toObject();

/** The socket that `flags` name, unless that means the person's own wall. */
function otherSocket(flags: Flags): string | undefined {
  const name = flags.get("L") ?? "default";
  const path = flags.get("S") ??
    `${Deno.env.get("TMUX_TMPDIR") || "/tmp"}/tmux-${Deno.uid()}/${name}`;
  const isOwn = (!flags.has("S") && name === "default") ||
    [TMUX.split(",")[0], localSocket()].includes(path);
  return isOwn ? undefined : absolute(path);
}

async function isListening(path: string): Promise<boolean> {
  return statOf(path)?.isSocket === true &&
    await Deno.connect({ transport: "unix", path }).then(
      (connection) => (connection.close(), true),
      () => false,
    );
}

async function run(args: string[]): Promise<number> {
  if (args[0] === "--shim") return print([makeShim()]), 0;
  const flags = new Flags("tmux", "2Cf:L:lqS:T:uvV", args), socket = otherSocket(flags);
  if (flags.has("V")) return print([`tmux ${TMUX_VERSION}`]), 0;
  if (socket && await isListening(socket)) {
    return (await new Deno.Command("tmux", { args, stdin: "inherit" }).spawn().status).code;
  }
  if (flags.has("C")) throw new MuxError("mux does not have control mode");
  if (socket) useSeparateServer(socket);
  const commands = flags.words.length > 0 ? splitCommands(flags.words) : [["new-session"]];
  await using world = await ScriptWorld.open(
    commands.some((words) => /^(new|start)/.test(readCommand(words).name)),
    socket ? undefined : TMUX_PANE,
  );
  // `/dev/null` is the usual way to have none.
  world.configs = (flags.has("f") ? flags.all("f") : socket ? [tmuxConfigPath() ?? ""] : []).filter(
    (path) => statOf(path)?.isFile,
  );
  return await runTmux(world, commands);
}

/** Errors are as tmux prints them. Returns the exit status. */
export async function tmux(args: string[]): Promise<number> {
  try {
    return await run(args);
  } catch (error) {
    console.error("%s", printable(messageOf(error)));
    return 1;
  }
}
