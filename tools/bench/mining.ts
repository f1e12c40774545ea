import { join } from "@std/path";
import { makeFolder, remove, writeText } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { initRepo } from "../../lib/system/git/repo.ts";
import { type Context, execute, type Figure, medians, peakMegabytes, timed } from "./measure.ts";

const OLD_MODULES = 12;
const CHANGES = 12;
const TESTS_A_MODULE = 40;

/** For each commit with source and tests: its changed test files on it, and on its parent. */
const PLAIN_LOOP = `for commit in $(git rev-list --first-parent -n "$1" main); do
  tests=$(git diff --name-only $commit^ $commit -- test)
  [ -n "$tests" ] && ! git diff --quiet $commit^ $commit -- src || continue
  git checkout -qf $commit && node --test $tests > /dev/null || continue
  git checkout -qf $commit^ && git checkout -q $commit -- $tests
  node --test $tests > /dev/null || echo $commit
done`;

function writeModule(repo: string, name: string, factor: number): void {
  const tests = Array.from(
    { length: TESTS_A_MODULE },
    (_, x) => `test("${name} keeps the sign of ${x}", () => assert.ok(scale(${x}) >= 0));`,
  );
  const lines = [
    'import assert from "node:assert";',
    'import test from "node:test";',
    `import { scale } from "../src/${name}.js";`,
    ...tests,
    `test("${name} scales by ${factor}", () => assert.equal(scale(1), ${factor}));`,
  ];
  writeText(join(repo, `src/${name}.js`), `export const scale = (x) => ${factor} * x;\n`);
  writeText(join(repo, `test/${name}.test.js`), `${lines.join("\n")}\n`);
}

async function commitAll(repo: string, message: string): Promise<void> {
  await git(repo, ["add", "-A"]);
  await git(repo, ["commit", "-q", "-m", message]);
}

/** Changes to source and tests, with a change to the docs after every second one. */
async function generateRepo(repo: string): Promise<number> {
  await initRepo(makeFolder(repo));
  writeText(
    join(repo, "package.json"),
    '{ "type": "module", "scripts": { "test": "node --test" } }',
  );
  for (let index = 0; index < OLD_MODULES; index++) writeModule(repo, `module${index}`, 1);
  await commitAll(repo, "Start");
  for (let index = 0; index < CHANGES; index++) {
    writeModule(repo, `module${index % OLD_MODULES}`, index + 2);
    await commitAll(repo, `Scale module${index} by ${index + 2}`);
    if (index % 2 === 0) continue;
    writeText(join(repo, "README.md"), `Version ${index}\n`);
    await commitAll(repo, "Update the README");
  }
  return Number(await git(repo, ["rev-list", "--count", "main"])) - 1;
}

/** A branch with this many more commits, none of which makes a task. */
async function lengthen(repo: string, commits: number): Promise<string> {
  const branch = `longer-${commits}`;
  const input = Array.from({ length: commits }, (_, index) =>
    [
      `commit refs/heads/${branch}`,
      "committer dev <dev@example.com> 1767600000 +0000",
      "data <<END\nUpdate the README\nEND",
      ...index === 0 ? ["from refs/heads/main"] : [],
      `M 644 inline README.md\ndata <<END\nEdition ${index}\nEND\n`,
    ].join("\n")).join("\n");
  await git(repo, ["fast-import", "--quiet"], { input });
  return branch;
}

export async function mining({ binary, folder }: Context): Promise<Figure[]> {
  const [repo, bench, cache] = ["repo", "bench", "cache"].map((name) => join(folder, name));
  const last = String(await generateRepo(repo));

  /** With an empty bench and an empty cache, as a new user has. */
  function freshMine(...flags: string[]): string[] {
    remove(bench);
    remove(cache);
    return ["env", `XDG_CACHE_HOME=${cache}`, binary, "mine", repo, "--bench", bench, ...flags];
  }

  function mustFindAll(found: number): void {
    if (found !== CHANGES) throw new Error(`${found} of ${CHANGES} changes were found`);
  }

  const [ours, theirs] = await medians(3, [
    () => {
      const argv = freshMine("--from", "main", "--last", last, "--jobs", "2", "--json");
      return timed(async () => mustFindAll(JSON.parse(await execute(argv)).tasks.length));
    },
    () =>
      timed(async () => {
        const found = await execute(["sh", "-c", PLAIN_LOOP, "sh", last], { cwd: repo });
        mustFindAll(found.trim().split("\n").length);
      }),
  ]);
  const peakBehind = async (commits: number): Promise<number> =>
    await peakMegabytes(freshMine("--from", await lengthen(repo, commits), "--tasks", "2"));
  return [
    { work: `mining ${CHANGES} tasks`, ours, baseline: "a plain loop", theirs, goal: 3 },
    {
      work: "its peak memory behind 10,000 commits",
      ours: await peakBehind(10_000),
      baseline: "behind 1,000",
      theirs: await peakBehind(1000),
      unit: "MB",
      goal: 1.25,
    },
  ];
}
