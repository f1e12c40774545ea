// Each real package manager, against a private registry of its kind behind HTTPS.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { exists } from "../../lib/system/files.ts";
import { expectExit, scratch } from "../support/flowbench.ts";
import { overHttps } from "../support/https.ts";
import { MANAGERS } from "../support/language_repos.ts";
import { FAR_LOOPBACK } from "../support/loopback.ts";
import { needing } from "../support/needs.ts";
import {
  archive,
  fileServer,
  npmFiles,
  taskWith,
  TOKEN,
  userWithLogin,
  zip,
} from "../support/registry.ts";
import { tinyBench, writeFiles } from "../support/tiny_bench.ts";

const BASIC = `Basic ${btoa(`ada:${TOKEN}`)}`;

const NODE = {
  login: `Bearer ${TOKEN}`,
  serves: (url) => npmFiles(url, "@corp/two"),
  repo: () => ({ "package.json": { dependencies: { "@corp/two": "1" } } }),
  gives: "node_modules/@corp/two/index.js",
};

const WHEEL = "two-1.0-py3-none-any.whl";
const PYTHON = {
  login: BASIC,
  serves: async () => ({
    "/pypi/simple/two/": new Response(`<a href="../../files/${WHEEL}">${WHEEL}</a>`, {
      headers: { "content-type": "text/html" },
    }),
    [`/pypi/files/${WHEEL}`]: await zip({
      "two.py": "",
      "two-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: two\nVersion: 1.0\n",
      "two-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
      "two-1.0.dist-info/RECORD": "",
    }),
  }),
  gives: "packages/two.py",
};
const NETRC =
  `machine other.test login a password b\nmachine ${FAR_LOOPBACK}\nlogin ada\npassword ${TOKEN}\n`;

const CASES = {
  "npm": { ...NODE, command: "npm install --no-audit" },
  "pnpm, with a token in the repo's .npmrc": {
    ...NODE,
    tools: { pnpm: "10.34.10" },
    repo: (url) => ({ ...NODE.repo(), ".npmrc": `${url.slice(6)}/npm/:_authToken=\${CI_TOKEN}\n` }),
    command: "pnpm install --no-frozen-lockfile",
  },
  "Yarn 1": { ...NODE, tools: { yarn: "1.22.22" }, command: "yarn install" },
  "Yarn 4": {
    ...NODE,
    tools: { "@yarnpkg/cli-dist": "4.9.2" },
    home: (url) => ({
      ".yarnrc.yml":
        `npmScopes:\n  corp:\n    npmRegistryServer: ${url}/npm\n    npmAuthToken: ${TOKEN}\n`,
    }),
    command: "YARN_NODE_LINKER=node-modules yarn install --no-immutable",
  },
  "pip": {
    ...PYTHON,
    needs: ["pip"],
    home: (url) => ({
      ".config/pip/pip.conf": `[global]\nindex-url = ${
        url.replace("//", `//ada:${TOKEN}@`)
      }/pypi/simple\n`,
    }),
    // pyenv's shim would write to its own folder.
    command:
      "$(python3 -c 'import sys; print(sys.executable)') -m pip install --target packages two",
  },
  "uv": {
    ...PYTHON,
    needs: ["uv"],
    home: (url) => ({
      ".config/uv/uv.toml": `[[index]]\nurl = "${url}/pypi/simple"\ndefault = true\n`,
      ".netrc": NETRC,
    }),
    command: "uv pip install --target packages two",
  },
  "Go": {
    needs: ["go"],
    login: BASIC,
    serves: async (url) => ({
      "/go/corp.test/two/@v/v1.0.0.info": { Version: "v1.0.0" },
      "/go/corp.test/two/@v/v1.0.0.mod": new Response("module corp.test/two\n"),
      "/go/corp.test/two/@v/v1.0.0.zip": Response.redirect(`${url}/storage/two.zip`),
      "/storage/two.zip": await zip({ "corp.test/two@v1.0.0/two.go": "package two\n" }),
    }),
    home: (url) => ({ ".config/go/env": `GOPROXY=${url}/go\nGOSUMDB=off\n`, ".netrc": NETRC }),
    repo: () => ({ "go.mod": "module app\n\ngo 1.19\n\nrequire corp.test/two v1.0.0\n" }),
    command: 'GOMODCACHE="$PWD/packages" GOFLAGS=-modcacherw go mod download',
    gives: "packages/corp.test/two@v1.0.0/two.go",
  },
  "Cargo": {
    needs: ["cargo"],
    login: TOKEN,
    async serves(url) {
      const crate = await archive({
        "two-1.0.0/Cargo.toml": '[package]\nname = "two"\nversion = "1.0.0"\n',
        "two-1.0.0/src/lib.rs": "",
      }, "tar -czf out two-1.0.0");
      const cksum = createHash("sha256").update(crate).digest("hex");
      return {
        "/cargo/index/config.json": { "dl": `${url}/cargo/crates`, "auth-required": true },
        "/cargo/index/3/t/two": { name: "two", vers: "1.0.0", deps: [], cksum, features: {} },
        "/cargo/crates/two/1.0.0/download": crate,
      };
    },
    home: (url) => ({
      ".cargo/config.toml": `[registries.corp]\nindex = "sparse+${url}/cargo/index/"\n` +
        '[source.crates-io]\nreplace-with = "corp"\n',
      ".cargo/credentials.toml": `[registries.corp]\ntoken = "${TOKEN}"\n`,
    }),
    repo: () => ({
      "Cargo.toml": '[package]\nname = "app"\nversion = "1.0.0"\n[dependencies]\ntwo = "1"\n',
      "src/lib.rs": "",
    }),
    command: "cargo vendor --respect-source-config packages",
    gives: "packages/two/src/lib.rs",
  },
};

describe("a private registry", needing("bwrap", "openssl", "python3"), () => {
  for (
    const [name, { needs = [], login, serves, home, repo, tools, command, gives }] of Object
      .entries(CASES)
  ) {
    it(`serves ${name}, whose sandbox holds no token`, needing(...needs), async () => {
      await using registry = fileServer({}, login);
      using front = await overHttps(registry);
      const { url } = front;
      Object.assign(registry.files, await serves(url));
      const user = home ? { HOME: writeFiles(scratch("home"), home(url)) } : userWithLogin(front);
      const line = `${command} && (env; find ~/.[!.]* -size -9 -type f -exec cat {} +) >seen`;
      const task = taskWith(line, [gives.split("/")[0], "seen"]);
      const cwd = tinyBench({ "tasks/greet.jsonc": { ...task["tasks/greet.jsonc"], tools } });
      writeFiles(join(cwd, "tasks/app"), repo?.(url) ?? {});
      const work = scratch("work");
      const env = { ...user, ...MANAGERS, CURL_CA_BUNDLE: front.authority, NO_PROXY: FAR_LOOPBACK };
      await expectExit(0, ["prep", "bare", work], { cwd, env });
      assert.ok(exists(join(work, gives)));
      const seen = Deno.readTextFileSync(join(work, "seen"));
      assert.deepEqual([seen.includes(TOKEN), seen.includes(BASIC.slice(6))], [false, false]);
    });
  }

  it("may keep its files on another host, which a trial finds", needing("pip"), async () => {
    const { [`/pypi/files/${WHEEL}`]: wheel } = await PYTHON.serves();
    await using storage = fileServer({ [`/${WHEEL}`]: wheel });
    using front = await overHttps(storage);
    const page = (file) =>
      new Response(`<a href="${front.url}/${file}">${file}</a>`, {
        headers: { "content-type": "text/html" },
      });
    await using index = fileServer({
      "/simple/two/": page(WHEEL),
      "/simple/six/": page(WHEEL.replace("two", "six")),
    });
    const cwd = tinyBench(taskWith(CASES.pip.command, ["packages"]));
    const work = scratch("work");
    const trust = { PIP_CERT: front.authority, REQUESTS_CA_BUNDLE: front.authority };
    const env = { ...trust, PIP_INDEX_URL: `${index.url}/simple`, NO_PROXY: FAR_LOOPBACK };
    await expectExit(0, ["prep", "bare", work], { cwd, env });
    assert.ok(exists(join(work, PYTHON.gives)));
  });
});
