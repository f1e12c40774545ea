import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { Keys } from "../sandbox/proxy/server/keys.ts";
import { Redactor } from "../system/secrets.ts";
import { Vault } from "./vault.ts";

const SECRET = "made-up-$&-secret-5f1c";
const MODEL = "https://model.test:443";

function open() {
  const vault = new Vault({ portFor: ({ port }) => Promise.resolve(port + 1) }, new Redactor());
  const putIn = (value, field, origin = MODEL) => {
    const keys = new Keys();
    keys.set(vault.keys(["model.test"]));
    return keys.putIn(value, { field, url: new URL(origin) });
  };
  return { vault, putIn };
}

describe("a stand-in", () => {
  it("gives a token that opens more than a model only to that model's paths", () => {
    const { vault, putIn } = open();
    const standIn = vault.standIn(SECRET, { paths: "^/models$" });
    assert.equal(putIn(standIn, "authorization", `${MODEL}/models`), SECRET);
    assert.equal(putIn(standIn, "authorization", `${MODEL}/models/../repos`), standIn);
  });

  it("keeps a key's kind, a token's claims and a header's scheme, and nothing else", () => {
    const { vault } = open();
    assert.match(vault.standIn("sk-ant-oat01-abcd-efgh"), /^sk-ant-oat01-standin0\w{32}$/);
    assert.match(vault.standIn("eyJh.eyJi.signature"), /^eyJh\.eyJi\.standin0\w{32}$/);
    assert.match(vault.standIn("Bearer abcd-efgh\n"), /^Bearer standin0\w{32}$/);
    assert.equal(vault.standIn(SECRET), vault.standIn(SECRET));
  });

  it("is swapped only for its model, in HTTPS, and in a field that carries keys", () => {
    const { vault, putIn } = open();
    const standIn = vault.standIn(SECRET);
    assert.equal(putIn(`Bearer ${standIn}`, "Authorization"), `Bearer ${SECRET}`);
    assert.equal(
      putIn(`Basic ${btoa(`${standIn}:`)}`, "authorization"),
      `Basic ${btoa(`${SECRET}:`)}`,
    );
    assert.equal(putIn(standIn, "anthropic-beta"), standIn);
    for (const origin of ["http://model.test:443", "https://model.test.evil.test:443"]) {
      assert.equal(putIn(standIn, "x-api-key", origin), standIn);
    }
  });

  it("is swapped in the header and for the host that the user named", () => {
    const { vault, putIn } = open();
    assert.equal(putIn(vault.headers({ "X-Team": "platform" })["X-Team"], "x-team"), "platform");
    const other = vault.standIn(SECRET, { endpoints: ["http://other.test:4000/v1"] });
    assert.equal(putIn(other, "key"), other);
    assert.equal(putIn(other, "key", "http://other.test:4000"), SECRET);
  });
});

it("reroutes only URLs on loopback", async () => {
  const urls = ["http://localhost:4000/v1", "https://127.0.0.1", "http://localhost.test:1"];
  assert.deepEqual(await open().vault.reroute(urls), [
    "http://localhost:4001/v1",
    "https://127.0.0.1:444",
    urls[2],
  ]);
});

it("with no meter, lends a key as it is and has it redacted, but not a team's name", () => {
  const redactor = new Redactor();
  const headers = { "X-Team": "platform", "X-Gateway-Key": SECRET };
  assert.deepEqual(new Vault(null, redactor).headers(headers), headers);
  assert.equal(redactor.redact(`process.platform ${SECRET}`), "process.platform [redacted]");
});
