/**
 * Signing with a key from a file. The library's own DER is too loose for Deno: it leaves the
 * cipher's padding after a locked PEM key, and gives half of all ECDSA scalars a byte too many.
 */

import { Buffer } from "node:buffer";
import { createPrivateKey, type KeyObject, sign } from "node:crypto";
// @ts-types="@types/ssh2"
import type { ParsedKey } from "ssh2";

const CURVES: Record<string, { crv: string; bytes: number; hash: string }> = {
  "ecdsa-sha2-nistp256": { crv: "P-256", bytes: 32, hash: "sha256" },
  "ecdsa-sha2-nistp384": { crv: "P-384", bytes: 48, hash: "sha384" },
  "ecdsa-sha2-nistp521": { crv: "P-521", bytes: 66, hash: "sha512" },
};

/** Where the content of the DER value at `at` starts and ends. */
function contentOf(der: Buffer, at: number): [start: number, end: number] {
  const first = der[at + 1], extra = first < 0x80 ? 0 : first - 0x80, start = at + 2 + extra;
  return [start, start + (extra === 0 ? first : der.readUIntBE(at + 2, extra))];
}

function ellipticKey(der: Buffer, publicKey: Buffer, crv: string, bytes: number): KeyObject {
  // The sequence holds a version, then the scalar. The public key ends with the point.
  const [, afterVersion] = contentOf(der, contentOf(der, 0)[0]);
  const scalar = Buffer.concat([
    Buffer.alloc(bytes),
    der.subarray(...contentOf(der, afterVersion)),
  ]);
  const [d, x, y] = [
    scalar.subarray(-bytes),
    publicKey.subarray(-2 * bytes, -bytes),
    publicKey.subarray(-bytes),
  ].map((number) => number.toString("base64url"));
  return createPrivateKey({ format: "jwk", key: { kty: "EC", crv, d, x, y } });
}

/** The signature of `data`; `hash` matters only to RSA. Throws if the key cannot sign. */
export function signWith(key: ParsedKey, data: Buffer, hash = "sha1"): Buffer {
  const der = Buffer.from(key.getPrivatePEM().replace(/^-.*$/gm, ""), "base64");
  const curve = CURVES[key.type];
  if (curve) {
    return sign(curve.hash, data, ellipticKey(der, key.getPublicSSH(), curve.crv, curve.bytes));
  }
  if (key.type !== "ssh-rsa") return sign(null, data, key.getPrivatePEM());
  const exact = der.subarray(0, contentOf(der, 0)[1]);
  return sign(hash, data, createPrivateKey({ format: "der", type: "pkcs1", key: exact }));
}
