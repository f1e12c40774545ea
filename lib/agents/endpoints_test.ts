import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { hostOf, hostsPattern } from "../sandbox/proxy/hosts.ts";
import { endpointsOf as ofClaude } from "./claude/endpoints.ts";
import { endpointsOf as ofOpenCode } from "./opencode/endpoints.ts";

/** Those of `hosts` that a sealed network with these endpoints would let through. Nothing is sent. */
function allowed(endpoints, ...hosts) {
  const pattern = new RegExp(hostsPattern(endpoints.map(hostOf)));
  return hosts.filter((host) => pattern.test(`${host}:443`));
}

describe("a model's endpoints", () => {
  it("are a gateway's in place of the provider's", () => {
    const hosts = ["api.anthropic.com", "gateway.test"];
    const env = { ANTHROPIC_BASE_URL: "https://gateway.test/claude" };
    assert.deepEqual(allowed(ofClaude({}, []), ...hosts), [hosts[0]]);
    assert.deepEqual(allowed(ofClaude(env, []), ...hosts), [hosts[1]]);
    assert.deepEqual(allowed(ofOpenCode("anthropic", undefined, {}), ...hosts), [hosts[0]]);
    assert.deepEqual(allowed(ofOpenCode("own", "{env:ANTHROPIC_BASE_URL}", env), ...hosts), [
      hosts[1],
    ]);
  });

  it("in a cloud leave out its file stores", () => {
    const clouds = ofClaude({}, ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX"]);
    const models = [
      "bedrock-runtime.eu-west-1.amazonaws.com",
      "us-east5-aiplatform.googleapis.com",
    ];
    const stores = ["releases.s3.amazonaws.com", "storage.googleapis.com"];
    assert.deepEqual(allowed(clouds, ...models, ...stores), models);
  });
});
