import { deepStrictEqual as same } from "node:assert";
import { PipeFrame } from "./pipes/pipes.ts";
import { Binary, CLIENT_NOTES, DAEMON_NOTES, REQUESTS } from "./protocol.ts";

Deno.test("no two kinds of frame have one number", () => {
  const numbers = [
    ...Object.values(Binary),
    ...Object.values(PipeFrame),
    ...Object.values(REQUESTS).flatMap(({ type, reply }) => [type, reply]),
    ...[CLIENT_NOTES, DAEMON_NOTES].flatMap(Object.values).map(({ type }) => type),
  ];
  same(numbers.filter((number, at) => numbers.indexOf(number) !== at), []);
});
