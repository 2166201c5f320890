/** `mux mcp`. */

import { AsyncLocalStorage } from "node:async_hooks";
import process from "node:process";
import { Server } from "@modelcontextprotocol/sdk/server";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
// @ts-types="@modelcontextprotocol/sdk/types"
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import { HostNames } from "../../state/host_names.ts";
import { delay, waitAtMost } from "../../system/clock.ts";
import { FAILED, messageOf, MuxError, TIMED_OUT } from "../../system/errors.ts";
import { VERSION } from "../../system/program.ts";
import { checkArguments } from "../../wall/config/arguments.ts";
import { checkComplete } from "../../wall/config/words.ts";
import { hostOf, takeHost } from "../automation/target.ts";
import { recordedHosts } from "../recorded_hosts.ts";
import { findCallsBy, type ToolCall } from "../tool_call.ts";
import { CutOutput } from "./output.ts";
import { Permission } from "./permission.ts";
import { allTools, inputSchemaOf, type Tool } from "./tools.ts";

const LAST_CALLS_MS = 5000;
/** Each takes one of a daemon's places for clients, of which this leaves half. */
export const MAX_CALLS = 128;
let callsUnderWay = 0;
const calls = new AsyncLocalStorage<ToolCall>();

async function check(tool: Tool, args: Record<string, unknown>, only: Permission): Promise<void> {
  const refuse = (what: string): never => {
    throw new MuxError(`${what} is outside --only ${only.glob}`);
  };
  if (args.host !== undefined && !only.allowsHost(hostOf(args))) refuse(`${args.host}`);
  for (const subject of await tool.subjects(args)) {
    const options = { host: args.host as string | undefined }, name = takeHost(subject, options);
    if (!only.allows(hostOf(options), name)) refuse(subject || "an unnamed session");
  }
}

async function call(
  tool: Tool | undefined,
  given: Record<string, unknown> | undefined,
  only: Permission | undefined,
  cancelled: AbortSignal,
): Promise<CallToolResult> {
  const output = new CutOutput(), over = new AbortController();
  const answer = (isError: boolean, ...last: string[]): CallToolResult => ({
    content: [output.text || (last.length > 0 ? [] : "done"), last].flat().map((text) => ({
      type: "text",
      text,
    })),
    isError,
  });
  const context: ToolCall = {
    write: (bytes) => output.write(bytes),
    signal: AbortSignal.any([over.signal, cancelled]),
    allows: (host, session) => only?.allows(host, session) ?? true,
  };
  try {
    if (++callsUnderWay > MAX_CALLS) {
      throw new MuxError(`at most ${MAX_CALLS} calls can be under way`);
    }
    if (!tool) throw new MuxError("there is no such tool");
    const args = checkArguments(tool.args, given ?? {});
    checkComplete(tool.name, tool.args, args);
    if (only) await check(tool, args, only);
    const status = await calls.run(context, () => tool.run(args));
    return answer(
      false,
      ...typeof status === "number" && (status !== 0 || tool.name === "run")
        ? [`exit status ${status}`]
        : [],
    );
  } catch (error) {
    const { status, hint } = error instanceof MuxError
      ? error
      : { status: FAILED, hint: undefined };
    // `events` and `tail` run until their time is up, so for them that is success.
    const isEnd = status === TIMED_OUT && ["events", "tail"].includes(tool!.name);
    return answer(!isEnd, messageOf(error) + (hint ? `\n${hint}` : ""));
  } finally {
    callsUnderWay--;
    over.abort();
  }
}

/** Serves on stdio until stdin ends. */
export async function serveMcp(
  options: { readOnly?: boolean; only?: string },
): Promise<void> {
  const only = options.only === undefined
    ? undefined
    : new Permission(options.only, new HostNames(recordedHosts().map(({ line }) => line)));
  const tools = allTools().filter(({ effect, isBounded }) =>
    (!options.readOnly || effect === "reads") && (!only || (isBounded && effect !== "creates"))
  );
  findCallsBy(() => calls.getStore());
  const server = new Server({ name: "mux", version: VERSION }, { capabilities: { tools: {} } }),
    running = new Set<Promise<unknown>>();
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, args, effect }) => ({
      name,
      description,
      inputSchema: inputSchemaOf(args),
      annotations: { readOnlyHint: effect === "reads" },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) => {
    const result = call(
      tools.find(({ name }) => name === params.name),
      params.arguments,
      only,
      signal,
    );
    running.add(result);
    return result.finally(() => running.delete(result));
  });
  const ended = new Promise((resolve) => process.stdin.once("end", resolve));
  await server.connect(new StdioServerTransport());
  await ended;
  // A client may have closed its side straight after asking.
  await delay(0);
  await waitAtMost(LAST_CALLS_MS, Promise.all(running));
  await delay(0);
}
