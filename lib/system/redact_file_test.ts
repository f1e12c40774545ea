import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { tempFolder } from "./places.ts";
import { redactFile } from "./redact_file.ts";
import { Redactor, secretsIn } from "./secrets.ts";

const KEY = "sk-dummy-1234567890";

function redactorOf(env: Record<string, string>): Redactor {
  const redactor = new Redactor();
  redactor.add(secretsIn(env));
  return redactor;
}

describe("redaction", () => {
  const knowing = {
    "the value": () => redactorOf({ MY_KEY: KEY }),
    "only its fingerprint": () => new Redactor(redactorOf({ MY_KEY: KEY }).fingerprints()),
  };
  for (const [what, make] of Object.entries(knowing)) {
    it(`knowing ${what} finds it across chunks, and keeps every other byte and the mode`, () => {
      using folder = tempFolder();
      const path = join(folder.path, "d".repeat(250));
      const around = (word: string) =>
        `é${"x".repeat((1 << 20) - 7)}${word}\0sk-other-1234567890${word}${word}`;
      Deno.writeTextFileSync(path, around(KEY), { mode: 0o700 });
      assert.equal(redactFile(path, make()), true);
      assert.ok(Deno.readTextFileSync(path) === around("[redacted]"));
      assert.deepEqual([Deno.statSync(path).mode! & 0o777, redactFile(path, make())], [
        0o700,
        false,
      ]);
    });
  }

  for (
    const secret of ["pässwörd-1234", "ключ-доступа-€", "🔑🔑-key-12345", "/wJalr+Xutn/K7MDENG"]
  ) {
    it(`finds ${secret} in a file, in JSON and in a URL, also by its fingerprint`, () => {
      using folder = tempFolder();
      const path = join(folder.path, "notes");
      const known = redactorOf({ MY_KEY: secret });
      const stored = JSON.parse(JSON.stringify(known.fingerprints()));
      for (const redactor of [known, new Redactor(stored)]) {
        Deno.writeTextFileSync(path, `é ${secret} ü ${encodeURIComponent(secret)}.`);
        assert.equal(redactFile(path, redactor), true);
        assert.equal(Deno.readTextFileSync(path), "é [redacted] ü [redacted].");
        assert.equal(redactor.redact(JSON.stringify({ secret })), '{"secret":"[redacted]"}');
      }
    });
  }

  it("finds a credential in ASCII-only JSON, without its line break, and decoded from a URL", () => {
    const redactor = redactorOf({
      A_KEY: "pässwörd-1234\n",
      PROXY: "http://me:s3cr%40t-word@proxy",
    });
    const text = String
      .raw`p\u00e4ssw\u00f6rd-1234 p\\u00e4ssw\\u00f6rd-1234 pässwörd-1234 s3cr@t-word`;
    assert.equal(redactor.redact(text), "[redacted] [redacted] [redacted] [redacted]");
  });

  it("leaves the path of a key file alone", () => {
    assert.deepEqual(secretsIn({ A_KEY: "/etc/keys/client.pem", B_KEY: Deno.cwd() }), []);
  });

  it("takes a URL's password for a credential, unless it is a stand-in", () => {
    const urls = [
      "postgresql://app:postgres@db",
      "redis://developer:developer@db",
      "mysql://app:qwhzkvmxplrt@db",
    ];
    assert.deepEqual(urls.flatMap((URL) => secretsIn({ URL })), ["qwhzkvmxplrt"]);
  });
});
