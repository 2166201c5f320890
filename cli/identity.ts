/** Making a QUIC identity. The certificate library is large, so only this command loads it. */

import "reflect-metadata";
import { PemConverter, X509CertificateGenerator } from "@peculiar/x509";
import { formatCode, type Identity, SECRET_BYTES } from "../state/pairing.ts";

/** A new key, a self-signed certificate and a secret. Clients pin the hash, so dates play no part. */
export async function makeIdentity(): Promise<Identity> {
  const algorithm = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
  const keys = await crypto.subtle.generateKey(algorithm, true, ["sign", "verify"]);
  const certificate = await X509CertificateGenerator.createSelfSigned({
    name: "CN=mux",
    keys,
    signingAlgorithm: algorithm,
    notAfter: new Date("2999-01-01"),
  });
  const certificateHash = new Uint8Array(
    await crypto.subtle.digest("SHA-256", certificate.rawData),
  );
  return {
    certificate: certificate.toString("pem"),
    key: PemConverter.encode(
      await crypto.subtle.exportKey("pkcs8", keys.privateKey),
      "PRIVATE KEY",
    ),
    code: formatCode({
      certificateHash,
      secret: crypto.getRandomValues(new Uint8Array(SECRET_BYTES)),
    }),
  };
}
