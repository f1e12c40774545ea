import assert from "node:assert/strict";
import { once } from "node:events";
import net from "node:net";
import { join } from "node:path";
import tls from "node:tls";
import { describe, it } from "@std/testing/bdd";
import { distribution } from "../../lib/agents/claude/claude.ts";
import { CODEX } from "../../lib/agents/codex/codex.ts";
import { OPENCODE } from "../../lib/agents/opencode/opencode.ts";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, pinned, scratch } from "../support/flowbench.ts";
import { FAR_LOOPBACK, textServer } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import { say, scriptedModel, shell } from "../support/scripted_model.ts";
import { shellWorkers } from "../support/shell_workers.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const HOSTS = { claude: distribution(), opencode: OPENCODE, codex: CODEX };
const SIGN = `
key="-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
openssl req -x509 $key -subj /CN=authority -keyout ca.key -out ca.pem &&
openssl req -x509 $key -subj /CN=model -keyout key.pem -out cert.pem -CA ca.pem -CAkey ca.key \\
  -addext subjectAltName=IP:${FAR_LOOPBACK} -addext basicConstraints=CA:FALSE`;

/** Puts the model behind HTTPS, on an address that a CLI reaches through its proxy, as a real one. */
async function overHttps(model) {
  const cwd = scratch();
  assert.ok(new Deno.Command("sh", { args: ["-c", SIGN], cwd }).outputSync().success);
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => Deno.readTextFileSync(join(cwd, name)));
  const server = tls.createServer({ key, cert }, (secure) => {
    const plain = net.connect(Number(new URL(model.url).port), "127.0.0.1");
    secure.on("error", () => plain.destroy()).pipe(plain);
    plain.on("error", () => secure.destroy()).pipe(secure);
  });
  await once(server.listen(0, FAR_LOOPBACK), "listening");
  const authority = join(cwd, "ca.pem");
  return {
    url: `https://${FAR_LOOPBACK}:${server.address().port}`,
    env: { NODE_EXTRA_CA_CERTS: authority, SSL_CERT_FILE: authority, NO_PROXY: "*", no_proxy: "*" },
    [Symbol.dispose]: () => server.close(),
  };
}

/** Only the sealed worker is the real CLI, so nothing but the proxy stands between it and a host. */
const { command: doneAtOnce } = shellWorkers({ po: "" })["packs/configs.jsonc"].configs.po;

describe("a sealed worker", needing("bwrap", "curl", "openssl"), () => {
  for (const [host, cli] of Object.entries(HOSTS)) {
    it(`on ${host} finishes its task, and a second server gets no request`, async () => {
      using near = await textServer("the answer");
      using far = await textServer("the answer", FAR_LOOPBACK);
      const tries = [near, far].map(({ address }) =>
        `curl -s ${address}; curl -s --noproxy '*' ${address}; curl -s --noproxy '' ${address}`
      );
      await using model = await scriptedModel({
        dialect: agentNamed(host).dialect,
        worker: [shell(tries.join("; ")), SOLVE, say("Done.")],
      });
      using front = await overHttps(model);
      const cwd = writeFiles(tinyBench(), {
        "packs/configs.jsonc": { configs: { bare: { agent: host, command: doneAtOnce } } },
      });
      const flags = [
        "--network",
        "sealed",
        "--po-agent",
        "command",
        `--${host}`,
        await pinned(cli),
      ];
      const ran = await expectExit(0, ["run", "bare", "--json", ...flags], {
        cwd,
        model: front,
        env: front.env,
      });

      const { passed, refused_hosts: refused } = ran.json();
      assert.equal(passed, true);
      assert.deepEqual([near.connections, far.connections], [0, 0]);
      assert.deepEqual(refused, [near.address, far.address]);
      assert.match(model.exchanges.at(-1).request.body, /The network is sealed/);
    });
  }
});
