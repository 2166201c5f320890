/** The keys that a login can offer: the agent's, and those in files. */

import { Buffer } from "node:buffer";
// @ts-types="@types/ssh2"
import ssh2, { type ParsedKey, type SigningRequestOptions } from "ssh2";
import type { LoginSettings } from "./config.ts";
import { signWith } from "./signing.ts";

/** As OpenSSH's `NumberOfPasswordPrompts`. */
export const MAX_TRIES = 3;

/** A public key, and a way to sign with it. */
export interface SigningKey {
  key: ParsedKey;
  /** Resolves to undefined when the key cannot be used after all. */
  sign(data: Buffer, options: SigningRequestOptions): Promise<Buffer | undefined>;
}

/** Asks for the passphrase of a key file; undefined when nobody can be asked. */
export type AskPassphrase = (path: string) => Promise<string | undefined>;

/** The library returns most failures, and throws the rest. */
function tryParse(data: string | Buffer, passphrase?: string): ParsedKey | Error {
  try {
    return ssh2.utils.parseKey(data, passphrase);
  } catch (error) {
    return error as Error;
  }
}

function parse(data: string | Buffer, passphrase?: string): ParsedKey | undefined {
  const parsed = tryParse(data, passphrase);
  return parsed instanceof Error ? undefined : [parsed].flat()[0];
}

function read(path: string): string {
  try {
    return Deno.readTextFileSync(path);
  } catch {
    return "";
  }
}

/** OpenSSH's format keeps the public key in the clear, after the cipher's three fields and a count. */
function publicPartOf(text: string): ParsedKey | undefined {
  const body = /BEGIN OPENSSH PRIVATE KEY-----([^-]*)/.exec(text)?.[1];
  try {
    const bytes = Buffer.from(body ?? "", "base64");
    let at = "openssh-key-v1\0".length;
    for (let field = 0; field < 3; field++) at += 4 + bytes.readUInt32BE(at);
    return parse(bytes.subarray(at + 8, at + 8 + bytes.readUInt32BE(at + 4)));
  } catch {
    return undefined;
  }
}

/** The file of one `IdentityFile`, which may be absent, locked, or only a public key. */
class KeyFile {
  /** Known without the passphrase, except for an old locked format with no `.pub` beside it. */
  readonly publicKey: ParsedKey | undefined;
  /** Whether it holds a private key that other users cannot read, as OpenSSH requires. */
  readonly usable: boolean;
  readonly #text: string;
  #private: ParsedKey | undefined;

  constructor(readonly path: string) {
    this.#text = read(path);
    const plain = parse(this.#text);
    this.#private = plain?.isPrivateKey() ? plain : undefined;
    this.publicKey = plain ?? publicPartOf(this.#text) ?? parse(read(`${path}.pub`));
    const parsed = tryParse(this.#text);
    const locked = parsed instanceof Error && /no passphrase given/.test(parsed.message);
    const info = locked || this.#private ? Deno.statSync(path) : undefined;
    this.usable = info !== undefined && (info.uid !== Deno.uid() || (info.mode! & 0o077) === 0);
  }

  async unlock(ask: AskPassphrase): Promise<ParsedKey | undefined> {
    for (let tries = 0; !this.#private && tries < MAX_TRIES; tries++) {
      const passphrase = await ask(this.path);
      if (!passphrase) break;
      this.#private = parse(this.#text, passphrase);
    }
    return this.#private;
  }
}

function agentIdentities(socket: string | undefined): Promise<SigningKey[]> {
  if (socket === undefined) return Promise.resolve([]);
  const agent = new ssh2.OpenSSHAgent(socket);
  const identity = (key: ParsedKey): SigningKey => ({
    key,
    sign: (data, options) =>
      new Promise((resolve) => agent.sign(key, data, options, (_, signed) => resolve(signed))),
  });
  return new Promise((resolve) =>
    agent.getIdentities((_, keys = []) => resolve((keys as ParsedKey[]).map(identity)))
  );
}

/** In OpenSSH's order. A passphrase is asked for only once the server has accepted its key. */
export async function* identities(
  settings: LoginSettings,
  ask: AskPassphrase,
): AsyncGenerator<SigningKey> {
  const files = settings.identityFiles.map((path) => new KeyFile(path));
  const held = await agentIdentities(settings.agent);
  const inAgent = ({ publicKey }: KeyFile): SigningKey | undefined =>
    held.find(({ key }) => publicKey?.getPublicSSH().equals(key.getPublicSSH()));
  yield* new Set([
    ...files.flatMap((file) => inAgent(file) ?? []),
    ...settings.identitiesOnly ? [] : held,
  ]);
  for (const file of files.filter((file) => file.usable && !inAgent(file))) {
    const key = file.publicKey ?? await file.unlock(ask);
    if (!key) continue;
    yield {
      key,
      async sign(data, { hash }): Promise<Buffer | undefined> {
        const unlocked = await file.unlock(ask);
        try {
          return unlocked && signWith(unlocked, data, hash);
        } catch {
          return undefined;
        }
      },
    };
  }
}
