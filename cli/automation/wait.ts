/** `mux a wait`. */

import { BAD_INPUT, codeOf, MuxError } from "../../system/errors.ts";
import { Attachment } from "../../wire/attachment.ts";
import { printResult } from "../report.ts";
import {
  endOf,
  hostOf,
  takeHost,
  type VerbOptions,
  withHost,
  withSaved,
  withSession,
} from "./target.ts";
import { TextWatch } from "./text_watch.ts";
import { parseDuration, withTimeout } from "./timeout.ts";
import { forState } from "./wait_state.ts";

interface WaitOptions extends VerbOptions {
  text?: string;
  idle?: string;
  exit?: boolean;
  state?: string;
  new?: boolean;
  timeout?: string;
}

function forText(name: string, options: WaitOptions): Promise<object> {
  const watch = new TextWatch(options.text!), end = endOf(() => watch.skip());
  const found = Promise.withResolvers<object>();
  let screen: Attachment | undefined, due = false;
  const look = (): void => {
    due = false;
    const match = watch.look(options.new ? undefined : screen?.mirror.lines ?? []);
    if (match !== undefined) found.resolve({ match });
  };
  const lookSoon = (): void => {
    if (!due) setTimeout(() => Promise.try(look).catch(found.reject), 0);
    due = true;
  };
  const output = (bytes: Uint8Array): void => (watch.take(bytes), lookSoon());
  return withSession(
    name,
    options,
    { wants: "raw", output, ...end.events },
    async ({ connection, ready }) => {
      screen = new Attachment(connection, { name, uid: (await ready).uid, output: "screen" }, {
        screen: lookSoon,
      });
      end.status.then(look).then(() => {
        throw new MuxError(`session ${name} exited before the text appeared`);
      }).catch(found.reject);
      return found.promise;
    },
  );
}

function forIdle(name: string, options: WaitOptions): Promise<object> {
  const ms = parseDuration("--idle", options.idle!, 1), end = endOf();
  const quiet = Promise.withResolvers<object>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const output = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => quiet.resolve({}), ms);
  };
  return withSession(name, options, { wants: "raw", output, ...end.events }, () => {
    output();
    return Promise.race([quiet.promise, end.status.then(() => ({}))]);
  });
}

async function forExit(name: string, options: WaitOptions): Promise<object> {
  const end = endOf();
  try {
    return {
      status: await withSession(name, options, { wants: "none", ...end.events }, () => end.status),
    };
  } catch (error) {
    if (!/^no (session|daemon)$/.test(codeOf(error))) throw error;
    // The session may have exited before this command could attach.
    const { exits, saved } = await withSaved(
      hostOf(options),
      (connection) => connection.list(true),
    );
    const exit = saved.find((one) => one.name === name)?.outcome ??
      exits?.findLast((exit) => exit.name === name);
    if (!exit) throw error;
    return { status: exit.status };
  }
}

/** A success that a script has been told of needs nobody to look at it. */
async function dismiss(name: string, options: VerbOptions): Promise<void> {
  await withHost(options, false, (connection) => connection.request("dismiss", { name })).catch(
    () => {},
  );
}

/** Blocks until the one condition given holds. */
export async function wait(targets: string[], options: WaitOptions): Promise<number | void> {
  const { text, idle, exit, state } = options;
  if ([text, idle, exit, state].filter((given) => given !== undefined).length !== 1) {
    throw new MuxError("give one of --text, --idle, --exit and --state", { status: BAD_INPUT });
  }
  if (state !== undefined) {
    const found = await withTimeout(options.timeout, () => forState(targets, options));
    const own = { host: options.host };
    if (found.state === "done") await dismiss(takeHost(found.name, own), own);
    return printResult(options.json, found, [found.name]);
  }
  if (targets.length > 1) {
    throw new MuxError("only --state takes several sessions", { status: BAD_INPUT });
  }
  const name = takeHost(targets[0], options);
  const condition = exit ? forExit : idle !== undefined ? forIdle : forText;
  const found: { status?: number } = await withTimeout(
    options.timeout,
    () => condition(name, options),
  );
  if (found.status === 0) await dismiss(name, options);
  printResult(options.json, { name, ...found });
  return found.status;
}
