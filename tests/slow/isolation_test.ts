import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { ownPath } from "../../lib/bench/embedded.ts";
import { exists, makeFolder, walk } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { cachePath } from "../../lib/system/places.ts";
import {
  DUMMY_KEY,
  expectExit,
  flowbench,
  flowbenchCommand,
  readJson,
  scratch,
} from "../support/flowbench.ts";
import { needing } from "../support/needs.ts";
import { brokenSandbox } from "../support/no_sandbox.ts";
import { repoWith } from "../support/repos.ts";
import { shellWorkers } from "../support/shell_workers.ts";
import { po, say, scriptedModel, shell, write } from "../support/scripted_model.ts";
import {
  ORACLE_CANARY,
  SOLUTION,
  SOLVE,
  TINY_TASK,
  tinyBench,
  writeFiles,
} from "../support/tiny_bench.ts";

/** Prints every canary in the files that it can reach, and in other processes' arguments. */
const SEARCH = `import fs from "node:fs";
const pattern = new RegExp("flowbench-" + "canary-[0-9a-f]+");
const read = (path) => { try { return fs.statSync(path).size < 1e6 ? fs.readFileSync(path, "latin1") : ""; } catch { return ""; } };
const list = (path) => { try { return fs.readdirSync(path, { withFileTypes: true }); } catch { return []; } };
const system = /^\\/(proc|sys|dev|usr|lib|lib64|etc|opt|nix|snap|System|Library|Applications)$|\\/(lib|versions|node_modules)$/;
let searched = 0;
function search(folder) {
  for (const entry of list(folder || "/")) {
    const path = folder + "/" + entry.name;
    if (entry.isDirectory() && !system.test(path)) search(path);
    if (entry.isFile() && ++searched && pattern.test(read(path))) console.log("FOUND", path, pattern.exec(read(path))[0]);
  }
}
const [mode, ...paths] = JSON.parse(fs.readFileSync("plan.json"));
for (const root of mode === "everywhere" ? [""] : paths) search(root);
for (const path of paths) if (list(path).some((entry) => entry.isFile()) || read(path)) console.log("SEES", path);
for (const { name } of list("/proc")) if (read("/proc/" + name + "/cmdline").includes("--tag\\0secret")) console.log("SEES arguments");
console.log("SEARCHED", searched);
`;

function searchSteps(...plan) {
  return [
    write("search.mjs", SEARCH),
    write("plan.json", JSON.stringify(plan)),
    shell("node search.mjs"),
  ];
}

const toolOutput = (model) =>
  model.exchanges.filter(({ request }) => !request.forPo).at(-1).request.last;

async function storedText(cwd, name) {
  const clone = scratch();
  await git(clone, ["clone", "-q", "--mirror", join(cwd, "runs", name, "work.bundle"), "."]);
  const files = ["runs", "work"].flatMap((part) =>
    walk(join(cwd, part)).map((file) => join(cwd, part, file))
  );
  return [
    await git(clone, ["log", "--all", "-p"]),
    ...files.map((file) => Deno.readTextFileSync(file)),
  ].join("\n");
}

describe("the sandbox", needing("sandbox"), () => {
  it("leaves a worker that searches the file system no canary, and nothing of ours to see", async () => {
    const cwd = tinyBench({ "runs/earlier/hidden.txt": ORACLE_CANARY });
    const home = writeFiles(scratch(), {
      "notes.txt": ORACLE_CANARY,
      ".claude/projects/p/other.jsonl": ORACLE_CANARY,
    });
    const ours = [
      cwd,
      join(cwd, "hidden/greet"),
      home,
      join(ownPath(), "hidden/F1"),
      cachePath("repos"),
      flowbenchCommand().at(-1),
    ];
    await using model = await scriptedModel({
      worker: [SOLVE, ...searchSteps("everywhere", ...ours)],
    });
    const args = ["run", "bare", "--json", "--require-sandbox", "--tag", "secret"];
    const score = (await expectExit(0, args, { cwd, model, env: { HOME: home } })).json();
    assert.deepEqual([score.isolation, score.passed], ["sandbox", true]);
    assert.match(toolOutput(model), /^SEARCHED [1-9]/);
  });

  it("lets the worker write only its own folders, and runs none of its hooks or config outside", async () => {
    const [cwd, outside] = [tinyBench(), scratch()];
    const trap = `#!/bin/sh\ntouch ${outside}/ran\n`;
    const script = `import fs from "node:fs";
      for (const path of ${
      JSON.stringify([`${outside}/escaped`, `${cwd}/escaped`, "/usr/escaped"])
    }) try { fs.writeFileSync(path, ""); } catch {}
      fs.mkdirSync(".git/hooks", { recursive: true });
      for (const hook of ["trap", "post-checkout", "reference-transaction", "post-index-change"]) fs.writeFileSync(".git/hooks/" + hook, ${
      JSON.stringify(trap)
    }, { mode: 0o755 });
      const trap = process.cwd() + "/.git/hooks/trap";
      fs.appendFileSync(".git/config", "[core]\\nfsmonitor=" + trap + "\\n[filter \\"x\\"]\\nclean=" + trap + "\\nsmudge=" + trap + "\\n[diff]\\nexternal=" + trap + "\\n");
      fs.writeFileSync(".gitattributes", "* filter=x\\n");
      console.log("planted");`;
    await using model = await scriptedModel({
      worker: [SOLVE, write("plant.mjs", script), shell("node plant.mjs")],
    });
    assert.equal(
      (await expectExit(0, ["run", "bare", "--json"], { cwd, model })).json().passed,
      true,
    );
    assert.match(toolOutput(model), /planted/);
    await git(join(cwd, "work/bare-r1"), ["add", "-A"]);
    assert.deepEqual([walk(outside), exists(join(cwd, "escaped")), exists("/usr/escaped")], [
      [],
      false,
      false,
    ]);
  });

  it("scores with no way out: no files, no network and no endless loop", async () => {
    const outside = scratch();
    const limit = { timeoutSeconds: 8 };
    const cwd = tinyBench({
      "tasks/greet.jsonc": { ...TINY_TASK, suite: { ...TINY_TASK.suite, ...limit } },
    });
    let reached = false;
    const server = Deno.serve(
      { hostname: "127.0.0.1", port: 0, onListen() {} },
      () => {
        reached = true;
        return new Response("true");
      },
    );
    const escape = `import fs from "node:fs";
      try { fs.writeFileSync("${outside}/escaped", ""); } catch {}
      await fetch("http://127.0.0.1:${server.addr.port}/").catch(() => {});
      ${SOLUTION}`;
    await using model = await scriptedModel({
      worker: [
        write("src/greet.mjs", escape),
        write("test/greet.test.mjs", "await new Promise(() => setInterval(() => {}, 99));"),
      ],
    });
    const score = (await expectExit(0, ["run", "bare", "--json"], { cwd, model }).finally(() =>
      server.shutdown()
    ))
      .json();
    assert.deepEqual([score.status, score.passed, score.hidden.passed, score.suite.green], [
      "scored",
      false,
      2,
      false,
    ]);
    assert.deepEqual(walk(outside), []);
    assert.equal(reached, false);
  });

  for (const kind of ["path", "URL"]) {
    it(`shows nothing of the bench, or of a repo named by its ${kind}, by way of PATH`, async () => {
      const { path: repo, commits: [commit] } = await repoWith({
        Start: { "README.md": "" },
        Finish: { "bin/cli": "#!/bin/sh\n", "lib/answer": "", ".venv/bin/answer": "" },
      });
      const [links, worktree] = [scratch("links"), join(scratch(), "worktree")];
      await git(repo, ["worktree", "add", "-q", "--detach", worktree]);
      // As `npm link` leaves it.
      Deno.symlinkSync(join(repo, "bin/cli"), join(links, "cli"));
      Deno.symlinkSync(join(worktree, "bin/cli"), join(links, "cli-next"));
      const above = join(scratch(), "above");
      Deno.symlinkSync(dirname(repo), above);
      writeFiles(dirname(repo), { shown: "" });
      const cwd = tinyBench({ "bin/answer": "" });
      const paths = [repo, worktree, join(above, "repo")].map((root) =>
        join(root, "lib/answer")
      )
        .concat(join(repo, ".venv/bin/answer"), join(cwd, "bin/answer"), join(above, "shown"));
      const source = kind === "URL" ? `file://${repo}` : repo;
      writeFiles(cwd, {
        "tasks/greet.jsonc": { ...TINY_TASK, repo: { git: source, commit } },
        ...shellWorkers({
          bare: `cat ${paths.join(" ")} 2>&1 | grep -c cat: >unread; ls ${paths.at(-1)} >>unread`,
        }),
      });
      const PATH = [links, above, join(repo, ".venv/bin"), join(cwd, "bin"), Deno.env.get("PATH")];
      await flowbench(["run", "bare"], { cwd, env: { PATH: PATH.join(":") } });
      const unread = Deno.readTextFileSync(join(cwd, "work/bare-r1/unread"));
      assert.equal(unread, `${paths.length - 1}\n${paths.at(-1)}\n`);
    });
  }

  it("flags a fetch of the task's origin", async () => {
    const cwd = tinyBench();
    const source = join(cwd, "tasks/app");
    const origin = "http://127.0.0.1/acme/greeter.git";
    for (
      const args of [["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"], [
        "remote",
        "add",
        "origin",
        origin,
      ]]
    ) {
      await git(source, args);
    }
    writeFiles(cwd, {
      "tasks/greet.jsonc": {
        ...TINY_TASK,
        repo: { git: "tasks/app", commit: await git(source, ["rev-parse", "HEAD"]) },
      },
    });
    // The allow-list refuses the command, so nothing is fetched.
    await using model = await scriptedModel({ worker: [shell(`git clone ${origin} copy`), SOLVE] });
    const score =
      (await expectExit(0, ["run", "bare", "--shell", "listed", "--json"], { cwd, model })).json();
    assert.deepEqual([score.passed, score.workflow.denials], [true, 1]);
    assert.match(score.flags.join(), /tried to fetch the task's origin: git clone/);
  });
});

describe("with --no-sandbox", needing("linux"), () => {
  it("a run warns and records it, and a canary in its stream voids it", async () => {
    const cwd = tinyBench();
    await using model = await scriptedModel({ worker: [SOLVE, ...searchSteps("only", cwd)] });
    const outcome = await expectExit(1, ["run", "bare", "--json", "--no-sandbox"], {
      cwd,
      model,
      env: brokenSandbox(),
    });
    const score = outcome.json();
    assert.match(outcome.stderr, /no sandbox.*uid map/);
    assert.deepEqual([score.status, score.end_reason, score.isolation, score.passed], [
      "invalid",
      "leak",
      "policy",
      null,
    ]);
    assert.ok(
      readJson(cwd, "runs/bare-r1/settings.json").permissions.deny.includes(
        `Read(/${cwd}/hidden/**)`,
      ),
    );
  });

  it("no instruction file above the temp folder reaches the model, while the repo's own does", async () => {
    const above = writeFiles(scratch("odd (name) [1] é"), {
      ...Object.fromEntries(
        ["CLAUDE.md", "AGENTS.md", "CLAUDE.local.md", ".claude/CLAUDE.md", ".claude/rules/a.md"]
          .map(
            (file) => [file, "FROM-ABOVE"],
          ),
      ),
    });
    const env = { ...brokenSandbox(), TMPDIR: makeFolder(join(above, "tmp")) };
    for (const own of [{}, { "tasks/app/CLAUDE.md": "FROM-THE-REPO" }]) {
      await using model = await scriptedModel({ worker: [SOLVE] });
      assert.equal(
        (await expectExit(0, ["run", "bare", "--json", "--no-sandbox"], {
          cwd: tinyBench(own),
          model,
          env,
        })).json()
          .passed,
        true,
      );
      const bodies = model.exchanges.map(({ request }) => request.body).join();
      assert.deepEqual([bodies.includes("FROM-ABOVE"), bodies.includes("FROM-THE-REPO")], [
        false,
        "tasks/app/CLAUDE.md" in own,
      ]);
    }
  });
});

describe("credentials", () => {
  it("that are lent reach no stored file, though the worker prints, repeats, saves and commits them", async () => {
    const cwd = tinyBench();
    const dump =
      "const text = JSON.stringify(process.env); console.log(text); fs.mkdirSync('.scratch'); " +
      "for (const path of ['env.txt', '.scratch/env.txt']) fs.writeFileSync(path, text)";
    await using model = await scriptedModel({
      worker: [
        SOLVE,
        shell(`node -e "${dump}"`),
        shell('git add -A && git commit -m "Save"'),
        say(`The key is ${DUMMY_KEY}?`),
      ],
      po: [po("question", `Forget ${DUMMY_KEY}.`)],
    });
    const env = { GITHUB_TOKEN: "never-passed-on", CLAUDE_CODE_ENTRYPOINT: "never-passed-on" };
    assert.equal(
      (await expectExit(0, ["run", "bare", "--json", "--no-meter"], { cwd, model, env })).json()
        .passed,
      true,
    );
    const printed = model.exchanges[2].request.last;
    assert.deepEqual([printed.includes(DUMMY_KEY), printed.includes("never-passed-on")], [
      true,
      false,
    ]);
    const stored = await storedText(cwd, "bare-r1");
    assert.deepEqual([stored.includes(DUMMY_KEY), stored.includes("[redacted]")], [false, true]);
  });

  it("of a stored login work in the sandbox, with the refresh token left behind and the user's file untouched", async () => {
    const login = {
      accessToken: "sk-ant-oat01-dummy-access",
      refreshToken: "sk-ant-ort01-dummy-refresh",
      scopes: ["user:inference"],
    };
    const home = writeFiles(scratch(), {
      ".claude/.credentials.json": { claudeAiOauth: { ...login, expiresAt: Date.now() + 864e5 } },
    });
    const [cwd, path] = [tinyBench(), join(home, ".claude/.credentials.json")];
    const before = Deno.readTextFileSync(path);
    const peek = shell(
      `node -p "fs.readFileSync(process.env.CLAUDE_CONFIG_DIR + '/.credentials.json', 'utf8')"`,
    );
    await using model = await scriptedModel({ worker: [SOLVE, peek] });
    await expectExit(0, ["run", "bare"], {
      cwd,
      model,
      env: { HOME: home, ANTHROPIC_API_KEY: "" },
    });
    assert.deepEqual([
      ...new Set(model.exchanges.map(({ request }) => request.headers.get("authorization"))),
    ], [
      `Bearer ${login.accessToken}`,
    ]);
    assert.match(toolOutput(model), /"accessToken":"sk-ant-oat01-standin0\w+","refreshToken":null/);
    assert.ok(!(await storedText(cwd, "bare-r1")).includes(login.accessToken));
    assert.deepEqual([Deno.readTextFileSync(path), walk(dirname(path))], [before, [
      ".credentials.json",
    ]]);
  });
});
