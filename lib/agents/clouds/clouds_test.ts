import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { hostOf, hostsPattern } from "../../sandbox/proxy/hosts.ts";
import { walk } from "../../system/files.ts";
import { Redactor } from "../../system/secrets.ts";
import { reachProvider } from "../codex/provider.ts";
import { writeLogin } from "../lending.ts";
import { Vault } from "../vault.ts";
import { lendAws } from "./aws.ts";
import { azureHosts } from "./azure.ts";
import { lendGoogle } from "./google.ts";

function borrower(user) {
  const redactor = new Redactor();
  return { user, home: scratch("home"), redactor, vault: new Vault(null, redactor) };
}

const NO_FILES = {
  AWS_CONFIG_FILE: "/absent",
  AWS_SHARED_CREDENTIALS_FILE: "/absent",
  CLOUDSDK_CONFIG: "/absent",
};

describe("a cloud's hosts", () => {
  it("are its models', and none where anyone can publish", async () => {
    const user = { ...NO_FILES, AWS_REGION: "us-gov-west-1", AWS_BEARER_TOKEN_BEDROCK: "t" };
    const logins = [
      await lendAws(borrower(user)),
      lendGoogle(borrower(user)),
      await reachProvider({}, borrower(user)),
    ];
    const endpoints = [...logins.flatMap((login) => login.endpoints), ...azureHosts("ours")];
    const models = [
      "bedrock-runtime-fips.us-gov-west-1.amazonaws.com",
      "us-east5-aiplatform.googleapis.com",
      "aiplatform.eu.rep.googleapis.com",
      "ours.services.ai.azure.com",
      "gov.chatgpt.com",
    ];
    const others = [
      "sts.any-bucket.s3.amazonaws.com",
      "bedrock.s3.amazonaws.com",
      "storage.googleapis.com",
      "aiplatform.storage.us.rep.googleapis.com",
      "theirs.services.ai.azure.com",
    ];
    const pattern = new RegExp(hostsPattern(endpoints.map(hostOf)));
    assert.deepEqual([...models, ...others].filter((host) => pattern.test(`${host}:443`)), models);
  });
});

describe("a lent login", () => {
  it("of AWS is renewed from the profile's own program when it is about to expire", async () => {
    const keys = (id) => ({
      Version: 1,
      AccessKeyId: id,
      SecretAccessKey: "dummy-secret",
      Expiration: new Date(Date.now() + 330_000).toISOString(),
    });
    const folder = writeFiles(scratch(), { keys: keys("FIRST") });
    writeFiles(folder, { config: `[profile sso]\ncredential_process = cat ${folder}/keys\n` });
    const to = borrower({
      ...NO_FILES,
      AWS_PROFILE: "sso",
      AWS_CONFIG_FILE: join(folder, "config"),
    });
    const { refresh } = await lendAws(to);
    const lent = () =>
      JSON.parse(Deno.readTextFileSync(join(to.home, ".aws/keys.json"))).AccessKeyId;
    assert.equal(lent(), "FIRST");
    writeFiles(folder, { keys: keys("SECOND") });
    await refresh();
    assert.equal(lent(), "SECOND");
  });

  it("of Google is the application's alone, and is redacted", () => {
    const CLOUDSDK_CONFIG = writeFiles(scratch(), {
      "application_default_credentials.json": {
        source_credentials: { refresh_token: "dummy-refresh" },
      },
      "legacy_credentials/admin/adc.json": { refresh_token: "dummy-admin" },
    });
    const to = borrower({
      CLOUDSDK_CONFIG,
      CLOUD_ML_REGION: "global",
      GOOGLE_MAPS_KEY: "dummy-maps",
    });
    const { env, paths } = lendGoogle(to);
    assert.deepEqual(Object.keys(env), ["CLOUD_ML_REGION", "GOOGLE_APPLICATION_CREDENTIALS"]);
    assert.deepEqual([walk(to.home), paths], [[
      ".config/gcloud/application_default_credentials.json",
    ], []]);
    assert.ok(to.redactor.finds("dummy-refresh"));
  });

  it("is not written through a link that the worker left", () => {
    const [home, users] = [scratch(), scratch()];
    Deno.symlinkSync(users, join(home, ".claude"));
    writeLogin(home, ".claude/.credentials.json", "{}");
    assert.deepEqual(walk(users), []);
  });
});
