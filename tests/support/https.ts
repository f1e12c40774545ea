import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { scratch } from "./flowbench.ts";
import { FAR_LOOPBACK } from "./loopback.ts";

const NAMES = [
  "api.anthropic.com",
  "api.openai.com",
  "chatgpt.com",
  "api.github.com",
  "*.githubcopilot.com",
  "*.business.githubcopilot.com",
  "*.googleapis.com",
  "*.test.example",
];

const SIGN = `
key="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem &&
openssl req -x509 $key -subj /CN=server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \\
  -addext 'subjectAltName=IP:${FAR_LOOPBACK},DNS:${NAMES.join(",DNS:")}' \\
  -addext basicConstraints=CA:FALSE`;

function joinSockets(one: net.Socket, other: net.Socket) {
  one.setNoDelay().on("error", () => other.destroy()).pipe(other);
  other.setNoDelay().on("error", () => one.destroy()).pipe(one);
}

/** Puts a server behind HTTPS, on an address that programs reach through their proxy. */
export async function overHttps({ url }: { url: string }) {
  const cwd = scratch();
  assert.ok(new Deno.Command("sh", { args: ["-c", SIGN], cwd }).outputSync().success);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => Deno.readTextFileSync(join(cwd, name)));
  const server = tls.createServer({ key, cert }, (secure) => {
    joinSockets(secure, net.connect(Number(new URL(url).port), "127.0.0.1"));
  });
  await once(server.listen(0, FAR_LOOPBACK), "listening");
  return {
    url: `https://${FAR_LOOPBACK}:${server.address().port}`,
    authority: join(cwd, "ca.pem"),
    [Symbol.dispose]: () => server.close(),
  };
}

/**
 * A company's proxy, with its own authority, that answers for every host with one local server.
 * So a CLI can address its real provider, and nothing leaves this machine.
 */
export async function asEveryHost(server: { url: string }) {
  const secure = await overHttps(server);
  const proxy = net.createServer((client) => {
    client.on("error", () => {}).once("data", (head) => {
      if (!String(head).startsWith("CONNECT ")) return client.destroy();
      client.write("HTTP/1.1 200 OK\r\n\r\n");
      joinSockets(client, net.connect(Number(new URL(secure.url).port), FAR_LOOPBACK));
    });
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const names = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"].flatMap((it) => [it, it.toLowerCase()]);
  return {
    env: {
      ...Object.fromEntries(names.map((name) => [name, url])),
      NODE_EXTRA_CA_CERTS: secure.authority,
      SSL_CERT_FILE: secure.authority,
    },
    [Symbol.dispose]() {
      proxy.close();
      secure[Symbol.dispose]();
    },
  };
}
