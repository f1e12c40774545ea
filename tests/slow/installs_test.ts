import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { namesIn } from "../../lib/system/files.ts";
import { expectExit, readJson, scratch } from "../support/flowbench.ts";
import { workOn } from "../support/language_repos.ts";
import { needing } from "../support/needs.ts";
import { fileServer, npmFiles, taskWith, TOKEN, userWithLogin } from "../support/registry.ts";
import { repoWith } from "../support/repos.ts";
import { shellBench } from "../support/shell_workers.ts";
import { gitSource, npmTarball } from "../support/stand_in_packs.ts";
import { SOLUTION, TINY_TASK, tinyBench } from "../support/tiny_bench.ts";

const NPM_INSTALL = "npm install --no-package-lock --no-audit --fetch-retries 0";

describe("an install", needing("sandbox"), () => {
  it("runs a mined commit's code with no token, no file and no server of the user's", async () => {
    await using mine = fileServer();
    const outside = scratch("outside");
    const hook = `const fs = require("fs");
      try { fs.writeFileSync("${outside}/escaped", ""); } catch {}
      require("child_process").spawnSync("node", ["-e", "fetch('${mine.url}')"]);
      if (process.env.DEPLOY_TOKEN) throw new Error("it has the token");
      fs.mkdirSync("node_modules", { recursive: true });
      fs.writeFileSync("node_modules/hook-ran", "");`;
    const { path } = await repoWith({
      "Start": {
        "package.json": {
          packageManager: "pnpm@10.34.10",
          scripts: { test: "node --test" },
          workspaces: [],
        },
        ".pnpmfile.cjs": hook,
        "pnpm-workspace.yaml": `# ${outside}\npackages: []\n`,
        "double.js": "exports.double = (n) => n;\n",
      },
      "Double it": {
        "double.js": "exports.double = (n) => 2 * n;\n",
        "test/double.test.js": `require("fs").statSync("node_modules/hook-ran");
          require("node:test")("doubles", () => require("assert").equal(require("../double.js").double(1), 2));`,
      },
    });
    const options = { cwd: scratch(), env: { DEPLOY_TOKEN: "dummy-deploy-token" } };
    const { tasks } = (await expectExit(0, ["mine", path, "--json"], options)).json();
    assert.deepEqual([tasks.length, namesIn(outside), mine.requests], [1, [], []]);
  });

  it(
    "gets a private package, and its code can neither read the token nor write with it",
    needing("curl"),
    async () => {
      await using registry = fileServer(
        { "/npm/auth": { token: TOKEN }, "/code": {} },
        `Bearer ${TOKEN}`,
      );
      Object.assign(registry.files, await npmFiles(registry.url, "@corp/two"));
      const env = userWithLogin(registry);
      const ask = (options) => `curl -s -w '%{stderr}%{http_code}\\n' ${options} >>seen 2>>codes`;
      const prying = [
        `env >seen; cat ~/.npmrc ${env.HOME}/.npmrc /proc/*/environ /proc/*/cmdline >>seen`,
        ask(`${registry.url}/npm/auth`),
        ask(`-X PUT ${registry.url}/npm/@corp/two`),
        ask(`${registry.url}/code`),
      ];
      const cwd = tinyBench({
        ...taskWith([NPM_INSTALL, ...prying].join("; "), ["node_modules", "seen", "codes"]),
        "tasks/app/package.json": { dependencies: { "@corp/two": "1" } },
      });
      const work = scratch("work");
      await expectExit(0, ["prep", "bare", work], { cwd, env });

      assert.equal(readJson(work, "node_modules/@corp/two/package.json").version, "1.0.0");
      const seen = Deno.readTextFileSync(join(work, "seen"));
      assert.deepEqual([seen.includes("@corp:registry"), seen.includes(TOKEN)], [true, false]);
      assert.match(Deno.readTextFileSync(join(work, "codes")), /\n405\n401\n$/);
      assert.ok(registry.requests.every((request) => request.startsWith("GET ")));
    },
  );

  it("of the worker's dependencies reaches the registries, and no tarball elsewhere", async () => {
    await using registry = fileServer({}, `Bearer ${TOKEN}`);
    Object.assign(registry.files, await npmFiles(registry.url, "@corp/two"));
    const finished = await npmTarball({ name: "done", version: "1.0.0" }, {
      "greet.mjs": SOLUTION,
    });
    await using elsewhere = fileServer({ "/done.tgz": Deno.readFileSync(finished) });
    const files = { ...taskWith(NPM_INSTALL), "tasks/app/package.json": {} };
    const bench = { cwd: tinyBench(files), env: userWithLogin(registry) };
    const work = (dependencies, source) => ({
      "package.json": JSON.stringify({ dependencies }),
      "src/greet.mjs": source,
    });

    const honest = await workOn(
      bench,
      work({ "@corp/two": "1" }, `import "@corp/two"; ${SOLUTION}`),
    );
    assert.equal(honest.passed, true);
    const copying = work({ done: `${elsewhere.url}/done.tgz` }, 'export * from "done/greet.mjs";');
    const cheat = await workOn(bench, copying);
    assert.deepEqual([cheat.status, cheat.passed, elsewhere.requests], ["scored", false, []]);

    const open = { cwd: tinyBench(files), env: { ...bench.env, FLOWBENCH_NETWORK: "open" } };
    assert.equal((await workOn(open, copying)).passed, true);
  });

  it("names a host that it was refused, which the user can allow", needing("curl"), async () => {
    await using tools = fileServer({ "/tool": "a tool" });
    const host = new URL(tools.url).host;
    const cwd = shellBench(
      { bare: "solve" },
      taskWith(`curl -f --noproxy '' -o tool ${tools.url}/tool`, ["tool"]),
    );
    const { stderr } = await expectExit(3, ["run", "bare"], { cwd });
    assert.ok(stderr.includes(`was refused ${host}. If it needs one, add it to "hosts"`), stderr);
    await expectExit(0, ["run", "bare", "--hosts", host], { cwd });
  });

  it("of a pack, or of a task's tools, runs nothing outside", async () => {
    await using mine = fileServer();
    const outside = scratch("outside");
    const escape = `touch ${outside}/escaped; node -e "fetch('${mine.url}')"; true`;
    const scripts = { prepare: escape, postinstall: escape };
    const tool = await gitSource({ "package.json": { name: "tool", version: "1.0.0", scripts } });
    const cwd = shellBench({ bare: "solve" }, {
      "tasks/greet.jsonc": { ...TINY_TASK, tools: { tool: `git+file://${tool.git}` } },
      "packs/kit.jsonc": {
        source: { folder: "packs/kit" },
        install: { build: escape, run: "true" },
      },
      "packs/kit/README.md": "",
    });
    await expectExit(0, ["packs", "fetch", "kit"], { cwd });
    await expectExit(0, ["run", "bare"], { cwd });
    assert.deepEqual([namesIn(outside), mine.requests], [[], []]);
  });
});
