// A private registry needs a token, and the code that an install runs must not get it. So the
// proxy ends the connection to such a registry itself, and asks again with the token.
import { CA_VARIABLES, type Environment, pickVariables } from "../../system/environment.ts";
import { statOf } from "../../system/files.ts";
import { npmTool } from "../../system/npm_tool.ts";

const PACKAGES = { "node-forge": "1.5.0", undici: "6.29.2" };

const SYSTEM_BUNDLES = [
  "/etc/ssl/certs/ca-certificates.crt",
  "/etc/pki/tls/certs/ca-bundle.crt",
  "/etc/ssl/cert.pem",
];

/** In the proxy's folder: the gateway's own certificate, and all that the user trusts. */
export const CA_FILE = "authorities.pem";

export interface Registry {
  /** With no login in it. What lies below it belongs to the registry. */
  url: string;
  /** The value of the header. */
  authorization?: string;
  /** A made-up host that stands for the registry's inside the sandbox, in plain HTTP. */
  alias?: string;
}

export interface GatewayInput {
  /** The folder in which `PACKAGES` are installed. */
  tools: string;
  registries: readonly Registry[];
  /** Files of the certificates that the user trusts. */
  trusted: string[];
}

export function needsGateway({ authorization, alias }: Registry): boolean {
  return Boolean(authorization ?? alias);
}

export async function gatewayInput(
  registries: readonly Registry[],
  env: Environment,
): Promise<GatewayInput> {
  const files = new Set([...SYSTEM_BUNDLES, ...Object.values(pickVariables(CA_VARIABLES, env))]);
  const trusted = [...files].filter((path) => statOf(path)?.isFile);
  return { tools: await npmTool(PACKAGES), registries, trusted };
}

/** A part of the proxy's script. `addGateway` takes over the requests for its registries. */
export const GATEWAY = String.raw`
function addGateway(proxy, { tools, registries, trusted }) {
  const [crypto, fs, http, https, tls] = ["crypto", "fs", "http", "https", "tls"].map(require);
  const { pipeline } = require("node:stream/promises");
  const library = require("node:module").createRequire(tools + "/");
  const { Agent, EnvHttpProxyAgent, fetch } = library("undici");
  const { md, pki } = library("node-forge");

  const addressOf = (url) => url.hostname + ":" + (url.port || (url.protocol === "http:" ? 80 : 443));
  const origins = new Map(registries.map(({ url, alias }) =>
    [alias ? alias + ":80" : addressOf(new URL(url)), new URL(url)]
  ));

  function certify(name, extensions, issuer) {
    const { privateKey } = crypto.generateKeyPairSync("rsa", { modulusLength: 2048 });
    const key = privateKey.export({ type: "pkcs1", format: "pem" });
    const [signer, cert] = [pki.privateKeyFromPem(key), pki.createCertificate()];
    cert.publicKey = pki.setRsaPublicKey(signer.n, signer.e);
    cert.serialNumber = "01" + crypto.randomBytes(8).toString("hex");
    cert.validity = { notBefore: new Date(Date.now() - 864e5), notAfter: new Date(Date.now() + 864e5) };
    cert.setSubject([{ name: "commonName", value: name }]);
    cert.setIssuer((issuer?.cert ?? cert).subject.attributes);
    const keyIdentifier = (issuer?.cert ?? cert).generateSubjectKeyIdentifier().getBytes();
    const identifiers = [{ name: "subjectKeyIdentifier" }, { name: "authorityKeyIdentifier", keyIdentifier }];
    cert.setExtensions([...extensions, ...identifiers]);
    cert.sign(issuer?.signer ?? signer, md.sha256.create());
    return { key, signer, cert, pem: pki.certificateToPem(cert) };
  }

  const authority = certify("flowbench gateway", [
    { name: "basicConstraints", cA: true, critical: true },
    { name: "keyUsage", keyCertSign: true, critical: true },
  ]);
  // Through a proxy, Node.js checks an IP address as if it were localhost.
  const altNames = ["localhost", ...[...origins.values()].map((url) => url.hostname)].map((hostname) =>
    net.isIP(hostname) ? { type: 7, ip: hostname } : { type: 2, value: hostname }
  );
  const own = certify("registry", [
    { name: "subjectAltName", altNames },
    { name: "extKeyUsage", serverAuth: true },
  ], authority);
  const ca = [...tls.rootCertificates, ...trusted.map((path) => fs.readFileSync(path, "utf8"))];
  fs.writeFileSync("${CA_FILE}", [authority.pem, ...ca].join("\n"));
  const trust = { secureContext: tls.createSecureContext({ ca }) };
  const direct = new Agent({ connect: trust });
  const byUsersProxy = new EnvHttpProxyAgent({ connect: trust, requestTls: trust, proxyTls: trust });

  // The same host may serve the user's repos too, so the token goes only with packages.
  function authorizationFor(url) {
    const onHost = registries.filter((it) => it.authorization && new URL(it.url).origin === url.origin);
    const [nearest] = onHost.filter((it) => url.href.startsWith(new URL(it.url).href))
      .sort((a, b) => b.url.length - a.url.length);
    const isPackage = /\.(tgz|whl|whl\.metadata|crate)$|\/download$/.test(url.pathname);
    return (nearest ?? (isPackage ? onHost[0] : undefined))?.authorization;
  }

  // Some registries have a page that prints the caller's token.
  const secrets = registries.flatMap(({ authorization = "" }) => {
    const token = authorization.replace(/^\w+ /, "");
    const password = /^Basic /.test(authorization) ? atob(token).replace(/^[^:]*:/, "") : "";
    return [token, password].filter((secret) => secret.length >= 8);
  });
  const longestSecret = Math.max(0, ...secrets.map((secret) => secret.length));
  const holdsSecret = (data) => secrets.some((secret) => data.includes(secret));

  async function* withoutSecrets(chunks) {
    let held = Buffer.alloc(0);
    for await (const chunk of chunks) {
      const bytes = Buffer.concat([held, chunk]);
      if (holdsSecret(bytes)) throw new Error("the reply holds a token");
      held = bytes.subarray(Math.max(0, bytes.length - longestSecret));
      yield bytes.subarray(0, bytes.length - held.length);
    }
    yield held;
  }

  async function serve({ origin, host }, request, response) {
    const { method, headers } = request;
    if (method !== "GET" && method !== "HEAD") return response.writeHead(405).end();
    try {
      const { pathname, search } = new URL(request.url, origin);
      const url = new URL(origin + pathname + search);
      const sent = { accept: headers.accept, "user-agent": headers["user-agent"], authorization: authorizationFor(url) };
      // It follows a redirect to the registry's storage, and leaves the token behind.
      const reply = await fetch(url, {
        method,
        headers: Object.entries(sent).filter(([, value]) => value),
        dispatcher: input.direct.includes(url.hostname) ? direct : byUsersProxy,
      });
      const passed = ["content-type", "etag", "last-modified", "retry-after"]
        .map((name) => [name, reply.headers.get(name)])
        .filter(([, value]) => value && !holdsSecret(value));
      response.writeHead(reply.status, Object.fromEntries(passed));
      await pipeline(reply.body ?? [], withoutSecrets, response);
    } catch (error) {
      if (response.headersSent) return response.destroy();
      tell(host, "down");
      response.writeHead(502).end(host + ": " + (error.cause ?? error).message + "\n");
    }
  }

  const tunnels = new Map([...origins].map(([address, url]) => {
    const onRequest = (request, response) => serve(url, request, response);
    const isSecure = url.protocol === "https:" && address === addressOf(url);
    const secure = { key: own.key, cert: own.pem };
    return [address, isSecure ? https.createServer(secure, onRequest) : http.createServer(onRequest)];
  }));
  const [[passRequest], [passConnect]] = [proxy.listeners("request"), proxy.listeners("connect")];
  proxy.removeAllListeners("request").on("request", (request, response) => {
    const url = URL.canParse(request.url) && origins.get(addressOf(new URL(request.url)));
    return url ? serve(url, request, response) : passRequest(request, response);
  });
  proxy.removeAllListeners("connect").on("connect", (request, socket, head) => {
    const tunnel = tunnels.get(request.url.toLowerCase());
    if (!tunnel) return passConnect(request, socket, head);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    tunnel.emit("connection", socket);
  });
}
`;
