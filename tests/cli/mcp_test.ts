import {
  deepStrictEqual as same,
  doesNotMatch,
  match,
  ok,
  strictEqual as equal,
} from "node:assert";
import { existsSync } from "node:fs";
import { Client } from "@modelcontextprotocol/sdk/client";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { MAX_TOOL_OUTPUT } from "../../cli/mcp/output.ts";
import { Desk } from "../support/desk.ts";
import { MUX } from "../support/laptop.ts";

async function connect(box: Desk, ...args: string[]) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(
    new StdioClientTransport({ command: MUX, args: ["mcp", ...args], env: box.env, cwd: box.home }),
  );
  return {
    tools: (await client.listTools()).tools.map(({ name }) => name),
    async call(name: string, given: Record<string, unknown> = {}): Promise<string> {
      const { content, isError } = await client.callTool({ name, arguments: given });
      return (isError ? "ERROR " : "") +
        (content as { text: string }[]).map(({ text }) => text).join("|");
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}

Deno.test("an agent creates, drives, reads and places a session, and long output is cut", async () => {
  await using box = new Desk();
  await using mcp = await connect(box);
  match(await mcp.call("new", { name: "a" }), /"name":"a"/);
  const waiting = mcp.call("wait", { name: "a", text: "^sum-42" });
  equal(
    await mcp.call("run", { name: "a", command: ["echo sum-$((6*7)); false"] }),
    "sum-42\n|exit status 1",
  );
  match(await waiting, /"match":"sum-42"/);
  match(await mcp.call("capture", { name: "local#a" }), /^sum-42$/m);
  const long = await mcp.call("run", { name: "a", command: ["seq", "100000"] });
  match(long, /^1\n2\n[^]*bytes are left out[^]*\n100000\n\|exit status 0$/);
  ok(long.length < MAX_TOOL_OUTPUT + 200);
  await mcp.call("wall_add", { session: "a" });
  same(box.saved(), ["a"]);
  match(await mcp.call("wait", { name: "a", text: "never", timeout: 0.1 }), /^ERROR timed out/);
  match(await mcp.call("capture", { name: "a", bad: 1 }), /^ERROR there is no argument bad/);
  await box.untilAttached(0);
});

Deno.test("--read-only and --only cannot be got round", async () => {
  await using box = new Desk();
  for (const name of ["agent1", "private"]) await box.create(name);
  await using reader = await connect(box, "--read-only");
  same(reader.tools.sort(), [
    "capture",
    "events",
    "hooks",
    "list",
    "search",
    "tail",
    "wait",
    "wall_describe",
    "wall_list",
    "wall_save",
    "wall_workspaces",
  ]);
  match(await reader.call("send", { name: "private", text: "x" }), /^ERROR there is no such tool/);
  await using mcp = await connect(box, "--only", "local#agent*");
  same(mcp.tools.filter((name) => /new|restore|split|float|shell/.test(name)), []);
  for (const tool of ["list", "search"]) {
    const found = await mcp.call(tool, tool === "search" ? { regex: "." } : {});
    match(found, /agent1/);
    doesNotMatch(found, /private/);
  }
  // deno-fmt-ignore
  const refused = [
    ["capture", { name: "private" }], ["capture", { name: "far#agent1" }], ["list", { host: "far" }], ["mark", { state: "done" }],
    ["rename", { name: "agent1", new_name: "other" }], ["wall_remove", {}], ["wait", { name: ["agent1", "private"], state: "idle" }],
  ] as const;
  for (const [tool, given] of refused) {
    match(await mcp.call(tool, given), /^ERROR .* is outside --only/);
  }
  match(
    await mcp.call("each", { target: ["local", "local#private"], command: "touch ran" }),
    /does not allow it.*does not allow it/,
  );
  equal(existsSync(`${box.home}/ran`), false);
});
