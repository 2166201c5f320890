import { deepStrictEqual as same } from "node:assert";
import { parseHost } from "../state/host.ts";
import { attachCommand } from "./attach_process.ts";

Deno.test("Mosh asks the host for its address only behind a jump host or a proxy", () => {
  const wayOf = (directName?: string) =>
    attachCommand({
      host: parseHost("box"),
      descriptor: { id: "1", transport: "mosh" },
      askpass: "",
      forwardAgent: false,
      directName,
    })!
      .find((word) => word.includes("remote-ip"))!.split("=")[1];
  same([wayOf("203.0.113.7"), wayOf()], ["local", "remote"]);
});
