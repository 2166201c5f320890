/** QUIC keys: this machine's own identity, and the codes of the daemons it is paired with. */

import { BAD_INPUT, MuxError } from "../system/errors.ts";
import { readText, replaceFile, withLock } from "./files.ts";
import { stateFolder } from "./folders.ts";

export const SECRET_BYTES = 32;

/** What a client needs to trust a daemon and to be trusted by it. */
export interface Pairing {
  certificateHash: Uint8Array;
  secret: Uint8Array;
}

/** What a daemon listens with. The certificate and key are PEM; `code` is its pairing code. */
export interface Identity {
  certificate: string;
  key: string;
  code: string;
}

/** `mux1:HASH:SECRET`, in hex. */
export function formatCode({ certificateHash, secret }: Pairing): string {
  return `mux1:${certificateHash.toHex()}:${secret.toHex()}`;
}

/** The pairing in `text`, which may have other lines around the code, or line breaks within it. */
export function parseCode(text: string): Pairing {
  const match = /mux1:([0-9a-f]{64}):([0-9a-f]{64})/i.exec(text.replace(/\s/g, ""));
  if (!match) {
    const hint = "`mux d pair`, on the daemon's machine, prints one";
    throw new MuxError("that is not a pairing code", { status: BAD_INPUT, hint });
  }
  return { certificateHash: Uint8Array.fromHex(match[1]), secret: Uint8Array.fromHex(match[2]) };
}

function store(name: string, content: string): Promise<void> {
  return withLock(stateFolder(), () => replaceFile(`${stateFolder()}/quic/${name}`, content));
}

/** The stored pairing for a host, if any. */
export function findPairing(name: string, port: number): Pairing | undefined {
  const text = readText(`${stateFolder()}/quic/${name}:${port}`);
  return text === "" ? undefined : parseCode(text);
}

/** Stores a pairing, replacing any earlier one. */
export function storePairing(name: string, port: number, pairing: Pairing): Promise<void> {
  return store(`${name}:${port}`, `${formatCode(pairing)}\n`);
}

/** This machine's identity, if it has one. The file is the code, the certificate, then the key. */
export function findIdentity(): Identity | undefined {
  const path = `${stateFolder()}/quic/identity`, text = readText(path);
  if (text === "") return undefined;
  const [certificate, key] = text.match(/-----BEGIN[^]*?-----END [A-Z ]+-----/g) ?? [];
  if (certificate && key) return { certificate, key, code: formatCode(parseCode(text)) };
  throw new MuxError(`${path} is damaged`, {
    status: BAD_INPUT,
    hint: "`mux d pair --new` replaces it",
  });
}

/** Stores this machine's identity, replacing any earlier one. */
export function storeIdentity({ code, certificate, key }: Identity): Promise<void> {
  return store("identity", `${code}\n${certificate}\n${key}\n`);
}
