import { strictEqual as equal } from "node:assert";
import { Buffer } from "node:buffer";
import { judge, keysFor, knownLine, knownName, type Verdict } from "./known_hosts.ts";

function keyOf(type: string, body: string): string {
  return Buffer.from(`\0\0\0${String.fromCharCode(type.length)}${type}${body}`).toString("base64");
}

const KEY = keyOf("ssh-ed25519", "ours");
const OURS = `ssh-ed25519 ${KEY}`, OTHER = `ssh-ed25519 ${keyOf("ssh-ed25519", "other")}`;

const CASES: [what: string, file: string, verdict: Verdict, port?: number][] = [
  ["one of several names", `a,web.lan,b ${OURS} a comment`, "known"],
  ["a name in capitals, tabs and CRLF", ` WEB.lan\t${OURS}\r\n`, "known"],
  ["wildcards", `w?b.* ${OURS}`, "known"],
  ["a ? with nothing to match", `web?.lan ${OURS}`, "unknown"],
  ["a dot, which is no wildcard", `w.b.lan ${OURS}`, "unknown"],
  ["part of the name", `web ${OURS}`, "unknown"],
  ["a negated name", `*.lan,!web.* ${OURS}`, "unknown"],
  ["a negation alone", `!db.lan ${OURS}`, "unknown"],
  ["the port", `[web.lan]:2222 ${OURS}`, "known", 2222],
  ["another port", `[web.lan]:2222 ${OTHER}`, "unknown", 2223],
  ["another key", `web.lan ${OTHER}`, "changed"],
  ["only a key of another type", `web.lan ssh-rsa ${keyOf("ssh-rsa", "x")}`, "changed"],
  ["an old key and the new", `web.lan ${OTHER}\nweb.lan ${OURS}`, "known"],
  ["a revocation after the key", `web.lan ${OURS}\n@revoked * ${OURS}`, "revoked"],
  ["another key's revocation", `@revoked * ${OTHER}`, "unknown"],
  ["a certificate authority", `@cert-authority * ${OURS}`, "unknown"],
  ["a comment", `#x,web.lan ${OURS}`, "unknown"],
  ["a key under the wrong type", `web.lan ssh-rsa ${KEY}`, "unknown"],
  ["damage before the key", `web.lan\n|1|\n| a b\nweb.lan x =\nweb.lan ${OURS}`, "known"],
  ["a hashed name", knownLine("web.lan", KEY, true), "known"],
  ["another hashed name", knownLine("db.lan", KEY, true), "unknown"],
];

for (const [what, file, verdict, port = 22] of CASES) {
  Deno.test(`with ${what} in known_hosts, a key is ${verdict}`, () => {
    equal(judge(keysFor(file, knownName("web.lan", port)), KEY), verdict);
  });
}
