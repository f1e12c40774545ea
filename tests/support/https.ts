import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { scratch } from "./flowbench.ts";
import { FAR_LOOPBACK } from "./loopback.ts";

const SIGN = `
key="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem &&
openssl req -x509 $key -subj /CN=server -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \\
  -addext subjectAltName=IP:${FAR_LOOPBACK} -addext basicConstraints=CA:FALSE`;

/** Puts a server behind HTTPS, on an address that programs reach through their proxy. */
export async function overHttps({ url }: { url: string }) {
  const cwd = scratch();
  assert.ok(new Deno.Command("sh", { args: ["-c", SIGN], cwd }).outputSync().success);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => Deno.readTextFileSync(join(cwd, name)));
  const server = tls.createServer({ key, cert }, (secure) => {
    const plain = net.connect(Number(new URL(url).port), "127.0.0.1");
    secure.on("error", () => plain.destroy()).pipe(plain);
    plain.on("error", () => secure.destroy()).pipe(secure);
  });
  await once(server.listen(0, FAR_LOOPBACK), "listening");
  return {
    url: `https://${FAR_LOOPBACK}:${server.address().port}`,
    authority: join(cwd, "ca.pem"),
    [Symbol.dispose]: () => server.close(),
  };
}
