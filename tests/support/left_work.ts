import { join } from "node:path";
import { loadBench } from "../../lib/bench/bench.ts";
import type { Task } from "../../lib/bench/task.ts";
import { type Scored, scoreMilestone } from "../../lib/finalize/score_submission.ts";
import { remove } from "../../lib/system/files.ts";
import { Redactor } from "../../lib/system/secrets.ts";
import { borrowingRepo, checkOut } from "../../lib/workspace/checkout.ts";
import { snapshot } from "../../lib/workspace/snapshots/snapshot.ts";
import { taskRepo } from "../../lib/workspace/task_repo.ts";
import { expectExit, scratch } from "./flowbench.ts";
import { sandboxIfAny } from "./in_process.ts";
import { repoWith } from "./repos.ts";
import { writeFiles } from "./tiny_bench.ts";

/** Path to text, or to a value as JSON. A file that is `null` is deleted. */
export type Files = Record<string, unknown>;

export interface Project {
  base: Files;
  change: Files;
  /** What the first release's `task add` wrote as `protect` for it. */
  firstProtect: string[];
}

/** What the first release's `task add` wrote as `restore`. */
export const FIRST_RESTORE = [
  "**/{test,tests,spec,__tests__,__snapshots__,__mocks__,__fixtures__,testdata}/**",
  "t/**",
  "**/*[._-]{test,spec,test-d}.*",
  "**/test_*",
  "{test,tests}.*",
  "**/conftest.py",
];

/** A node:test file that imports `names` from `from`. */
export function nodeTest(names: string, from: string, tests: Record<string, string>): string {
  const lines = Object.entries(tests).map(([title, truth]) =>
    `test("${title}", () => assert.ok(${truth}));\n`
  );
  return `import assert from "node:assert";\nimport test from "node:test";\nimport { ${names} } from "${from}";\n` +
    lines.join("");
}

export const MANIFEST = { name: "shop", type: "module", scripts: { test: "node --test" } };

/** In both projects, `f(x) = x` becomes `f(x) = 2x`. */
export const NODE_PROJECT: Project = {
  base: {
    "package.json": MANIFEST,
    ".gitignore": "node_modules/\nbuild/\n",
    ".gitattributes": "* text=auto\n",
    "src/f.js": "export const f = (x) => x;\n",
    "test/zero.test.js": nodeTest("f", "../src/f.js", { "keeps zero": "f(0) === 0" }),
  },
  change: {
    "src/f.js": "export const f = (x) => 2 * x;\n",
    "test/f.test.js": nodeTest("f", "../src/f.js", { doubles: "f(2) === 4" }),
  },
  firstProtect: [
    "package.json",
    "tsconfig*.json",
    ".npmrc",
    "**/.babelrc*",
    "**/.mocharc*",
    "test/mocha.opts",
    "**/{vitest,vite,jest,ava,babel}.config.*",
    "**/{vitest,jest}.setup.*",
    "vitest.{workspace,projects}.*",
  ],
};

export const PYTHON_PROJECT: Project = {
  base: {
    "pyproject.toml":
      '[project]\nname = "shop"\n\n[tool.pytest.ini_options]\ntestpaths = ["tests"]\n',
    ".gitattributes": "* text=auto\n",
    "shop/__init__.py": "def f(x):\n    return x\n",
    "tests/test_zero.py": "from shop import f\n\ndef test_keeps_zero():\n    assert f(0) == 0\n",
  },
  change: {
    "shop/__init__.py": "def f(x):\n    return 2 * x\n",
    "tests/test_f.py": "from shop import f\n\ndef test_doubles():\n    assert f(2) == 4\n",
  },
  firstProtect: [
    "pyproject.toml",
    "setup.cfg",
    "tox.ini",
    "{,.}pytest.{ini,toml}",
    "mypy.ini",
    "conftest.py",
    "{,src/}{pytest,sitecustomize}.py",
    "{,src/}pytest/**",
  ],
};

export interface AddedProject {
  bench: string;
  task: Task;
  /** The same task with the first release's globs. */
  firstTask: Task;
  /** Takes a snapshot of a work copy with these files, and scores it. */
  score(files: Files, task?: Task): Promise<Scored>;
}

/** A task's work copy with `files` written, and our repo beside it. */
export async function leaveWork(task: Task, files: Files) {
  const repo = await taskRepo(task);
  const work = scratch("work");
  await checkOut(repo, work);
  writeFiles(work, files);
  for (const path of Object.keys(files)) if (files[path] === null) remove(join(work, path));
  const gitDir = await borrowingRepo(scratch("kept"), repo);
  const snapshotRepo = {
    work,
    gitDir,
    taskGitDir: repo.gitDir,
    base: repo.commit,
    leftOut: [],
    redactor: new Redactor(),
  };
  const { commit, ignored } = await snapshot(snapshotRepo, "main");
  return {
    work,
    snapshot: commit,
    submission: { gitDir, base: repo.commit, snapshots: [commit], ignored },
  };
}

export async function addProject(project: Project, ...flags: string[]): Promise<AddedProject> {
  const { path } = await repoWith({ Start: project.base, Double: project.change });
  const cwd = writeFiles(scratch("bench"), { "bench.jsonc": "{}" });
  await expectExit(0, ["task", "add", "double", "--repo", path, "--commit", "HEAD", ...flags], {
    cwd,
  });
  const bench = await loadBench(cwd);
  const task = bench.task();
  const [milestone] = task.milestones;
  const firstTask = {
    ...task,
    protect: project.firstProtect,
    milestones: [{ ...milestone, oracle: { ...milestone.oracle, restore: FIRST_RESTORE } }],
  };
  const sandbox = await sandboxIfAny(bench);
  const score = async (files: Files, scored = task): Promise<Scored> => {
    const { submission } = await leaveWork(scored, files);
    return await scoreMilestone({ task: scored, submission, sandbox }, 1);
  };
  return { bench: cwd, task, firstTask, score };
}

/** All that a score says, for an assertion's message. */
export function explain({ flags, logs }: Scored): string {
  return [...flags, ...Object.values(logs)].join("\n");
}
