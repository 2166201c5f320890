/** An ssh server that wants a password. sshd would need a real account's, so this one is ssh2's. */

import type { AddressInfo } from "node:net";
// @ts-types="@types/ssh2"
import ssh2 from "ssh2";
import { makeKey } from "./sshd.ts";

export interface PasswordServer extends AsyncDisposable {
  /** A `Host vault` block that leads here. */
  config: string;
  knownHosts: string;
  /** Every answer that it has been sent. */
  received: string[];
}

/** Listens on loopback, with its files in `folder`. Every command prints `welcome`. */
export async function startPasswordServer(
  folder: string,
  method: "password" | "keyboard-interactive",
  password: string,
): Promise<PasswordServer> {
  const key = `${folder}/vault_key`, knownHosts = `${folder}/vault_hosts`;
  const received: string[] = [], clients: { end(): void }[] = [];
  Deno.writeTextFileSync(knownHosts, `* ${makeKey(key)}\n`);
  const server = new ssh2.Server({ hostKeys: [Deno.readTextFileSync(key)] }, (client) => {
    clients.push(client);
    client.on("error", () => {}).on("authentication", (attempt) => {
      const check = (answer: string): void => {
        received.push(answer);
        if (answer === password) attempt.accept();
        else attempt.reject([method]);
      };
      if (attempt.method !== method) attempt.reject([method]);
      else if (attempt.method === "password") check(attempt.password);
      else if (attempt.method === "keyboard-interactive") {
        attempt.prompt([{ prompt: "Code: ", echo: false }], (answers) => {
          if (Array.isArray(answers)) check(answers[0]);
        });
      }
    }).on("session", (accept) =>
      accept().on("exec", (accept) => {
        const channel = accept();
        channel.write("welcome");
        channel.exit(0);
        channel.end();
      }));
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  return {
    config: `Host vault\n  HostName 127.0.0.1\n  Port ${port}\n  User me\n` +
      `  UserKnownHostsFile ${knownHosts}\n  GlobalKnownHostsFile /dev/null\n`,
    knownHosts,
    received,
    [Symbol.asyncDispose]: () =>
      new Promise((resolve) => {
        for (const client of clients) client.end();
        server.close(() => resolve());
      }),
  };
}
