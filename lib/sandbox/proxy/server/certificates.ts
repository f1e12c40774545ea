// The authority of one command. Its key cannot be exported, so it ends with this process.
import "reflect-metadata";
import { KeyObject } from "node:crypto";
import net from "node:net";
import tls from "node:tls";
import * as x509 from "@peculiar/x509";

const ALGORITHM = { name: "ECDSA", namedCurve: "P-256", hash: "SHA-256" };
const DAY_MS = 86_400_000;
const TERMS = {
  notBefore: new Date(Date.now() - DAY_MS),
  notAfter: new Date(Date.now() + 365 * DAY_MS),
  signingAlgorithm: ALGORITHM,
};

const authorityKeys = await crypto.subtle.generateKey(ALGORITHM, false, ["sign", "verify"]);
const authority = await x509.X509CertificateGenerator.createSelfSigned({
  ...TERMS,
  name: "CN=flowbench proxy",
  keys: authorityKeys,
  extensions: [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign, true),
    await x509.SubjectKeyIdentifierExtension.create(authorityKeys.publicKey),
  ],
});

export const authorityPem: string = authority.toString("pem");

async function certify(host: string): Promise<tls.SecureContext> {
  const keys = await crypto.subtle.generateKey(ALGORITHM, true, ["sign", "verify"]);
  const certificate = await x509.X509CertificateGenerator.create({
    ...TERMS,
    subject: "CN=host",
    issuer: authority.subject,
    publicKey: keys.publicKey,
    signingKey: authorityKeys.privateKey,
    extensions: [
      new x509.SubjectAlternativeNameExtension([
        { type: net.isIP(host) ? "ip" : "dns", value: host },
        // Through a proxy, Node.js checks an IP address as if it were localhost.
        { type: "dns", value: "localhost" },
      ]),
      new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
      await x509.AuthorityKeyIdentifierExtension.create(authorityKeys.publicKey),
    ],
  });
  return tls.createSecureContext({
    key: KeyObject.from(keys.privateKey).export({ type: "pkcs8", format: "pem" }),
    cert: certificate.toString("pem"),
  });
}

const contexts = new Map<string, Promise<tls.SecureContext>>();

export function contextFor(host: string): Promise<tls.SecureContext> {
  if (!contexts.has(host)) contexts.set(host, certify(host));
  return contexts.get(host)!;
}
