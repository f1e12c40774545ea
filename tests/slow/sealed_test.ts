import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { distribution } from "../../lib/agents/claude/claude.ts";
import { CODEX } from "../../lib/agents/codex/codex.ts";
import { OPENCODE } from "../../lib/agents/opencode/opencode.ts";
import { agentNamed } from "../../lib/agents/registry.ts";
import { expectExit, pinned } from "../support/flowbench.ts";
import { overHttps } from "../support/https.ts";
import { FAR_LOOPBACK, textServer } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import { say, scriptedModel, shell } from "../support/scripted_model.ts";
import { shellWorkers } from "../support/shell_workers.ts";
import { SOLVE, tinyBench, writeFiles } from "../support/tiny_bench.ts";

const HOSTS = { claude: distribution(), opencode: OPENCODE, codex: CODEX };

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
        "--po-agent",
        "command",
        `--${host}`,
        await pinned(cli),
      ];
      const ran = await expectExit(0, ["run", "bare", "--json", ...flags], {
        cwd,
        model: front,
        env: {
          NODE_EXTRA_CA_CERTS: front.authority,
          SSL_CERT_FILE: front.authority,
          NO_PROXY: "*",
          no_proxy: "*",
        },
      });

      const { passed, refused_hosts: refused } = ran.json();
      assert.equal(passed, true);
      assert.deepEqual([near.connections, far.connections], [0, 0]);
      assert.deepEqual(refused, [near.address, far.address]);
      assert.match(model.exchanges.at(-1).request.body, /The network is sealed/);
    });
  }
});
