import { join, resolve } from "@std/path";
import type { Task } from "../../bench/task.ts";
import type { Meta } from "../../runs/meta.ts";
import { milestoneFolders } from "../../runs/run_folder.ts";
import { UsageError } from "../../system/errors.ts";
import { copyFiles, draftPath, exists, remove, walk } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { readBranch, writeBranch } from "../../system/git_folder.ts";
import { tempFolder } from "../../system/places.ts";
import { redactFile } from "../../system/redact_file.ts";
import { lastLines } from "../../system/shell.ts";
import { type Content, writeTogether } from "../../system/write_together.ts";
import { borrowingRepo } from "../../workspace/checkout.ts";
import type { Submission } from "../../workspace/solutions.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { withoutNormalising } from "./normalised_snapshot.ts";
import { snapshot, type SnapshotRepo } from "./snapshot.ts";

export const BUNDLE = "work.bundle";
export const ARTIFACTS = "artifacts";
/** The branch of the bundle that holds the work copy as the worker left it. */
export const RESULT = "main";

/** A larger history is left out of the bundle, and comes from the task's repo when the run is rescored. */
const WHOLE_HISTORY_BYTES = 8 << 20;
const ARTIFACT_BYTES = { each: 2 << 20, all: 32 << 20 };

function diffFiles(
  folder: string,
  gitDir: string,
  range: [string, string],
): Record<string, Content> {
  const diff = (flag: string): Content => (draft) =>
    git(gitDir, ["diff", "--no-renames", flag, `--output=${draft}`, ...range]);
  return {
    [join(folder, "post.diff")]: diff("--binary"),
    [join(folder, "numstat.txt")]: diff("--numstat"),
  };
}

/** Small files first: a workflow's notes matter more than build output. */
function keepArtifacts(
  snapshotRepo: SnapshotRepo,
  ignored: readonly string[],
  folder: string,
): void {
  let room = ARTIFACT_BYTES.all;
  const kept = ignored.map((path) => ({
    path,
    info: Deno.lstatSync(join(snapshotRepo.work, path)),
  }))
    .sort((a, b) => a.info.size - b.info.size)
    .filter(({ info }) =>
      info.isFile && info.size <= ARTIFACT_BYTES.each && (room -= info.size) >= 0
    )
    .map(({ path }) => path);
  for (const path of kept) redactFile(join(snapshotRepo.work, path), snapshotRepo.redactor);
  const draft = draftPath(folder);
  copyFiles(snapshotRepo.work, draft, kept);
  remove(folder);
  if (kept.length > 0) Deno.renameSync(draft, folder);
}

function milestoneCommits(gitDir: string, count: number): string[] {
  const result = readBranch(gitDir, RESULT) as string;
  return [
    ...Array.from(
      { length: count - 1 },
      (_, index) => readBranch(gitDir, `m${index + 1}`) ?? result,
    ),
    result,
  ];
}

/** Stores the worker's work in the run's folder. The bundle comes last: once it is there, all is. */
export async function keepWork(
  snapshotRepo: SnapshotRepo,
  run: { folder: string; meta: Meta },
): Promise<void> {
  const { gitDir, taskGitDir, base } = snapshotRepo;
  const { folder, meta } = run;
  const { commit, ignored } = await snapshot(snapshotRepo, RESULT);
  keepArtifacts(snapshotRepo, ignored, join(folder, ARTIFACTS));
  const commits = [base, ...milestoneCommits(gitDir, meta.milestones)];
  const diffs = Object.assign(
    diffFiles(folder, gitDir, [base, commit]),
    ...milestoneFolders(folder, meta).map((part, i) =>
      diffFiles(part, gitDir, [commits[i], commits[i + 1]])
    ),
  );
  const objects = join(taskGitDir, "objects");
  const history = walk(objects).reduce(
    (bytes, path) => bytes + Deno.lstatSync(join(objects, path)).size,
    0,
  );
  const thin = history > WHOLE_HISTORY_BYTES || exists(join(taskGitDir, "shallow"));
  const contents = ["HEAD", "--branches", ...thin ? ["--not", meta.conditions.repo] : []];
  await writeTogether({
    ...diffs,
    [join(folder, BUNDLE)]: (draft) => git(gitDir, ["bundle", "create", "-q", draft, ...contents]),
  });
}

/** Adds a bundle's objects to a repo, and gives its branches. `addHistory` is called if it needs the task's. */
export async function unbundle(
  path: string,
  gitDir: string,
  addHistory: () => Promise<unknown>,
): Promise<Map<string, string>> {
  const unpack = (): ReturnType<typeof tryGit> =>
    tryGit(gitDir, ["-c", "core.fsync=none", "bundle", "unbundle", path]);
  let unpacked = await unpack();
  if (unpacked.code !== 0) unpacked = await addHistory().then(unpack);
  // The names become paths, and a merged run's bundle was made elsewhere.
  const listed = unpacked.stdout.matchAll(/^([0-9a-f]{40}) refs\/heads\/([\w-]+(?:\/[\w-]+)?)$/gm);
  const branches = new Map([...listed].map(([, commit, name]) => [name, commit]));
  if (unpacked.code === 0 && branches.has(RESULT)) return branches;
  throw new UsageError(
    `${path} is damaged, or needs the repo that its task had then.\n${
      lastLines(unpacked.stderr, 3)
    }`,
  );
}

/** A stored run's work, ready to be scored. `killed` is its state at a hard kill. */
export async function openBundle(
  folder: string,
  context: { meta: Meta; task: Task },
): Promise<Submission & Disposable & { killed: string | null }> {
  const path = resolve(folder, BUNDLE);
  if (!exists(path)) {
    throw new UsageError(`${folder} has no ${BUNDLE}, so there is no work to score.`);
  }
  const scratch = tempFolder();
  try {
    const withHistory = async (): Promise<unknown> =>
      await borrowingRepo(scratch.path, [(await taskRepo(context.task)).gitDir]);
    const branches = await unbundle(path, await borrowingRepo(scratch.path, []), withHistory);
    for (const [name, commit] of branches) writeBranch(scratch.path, name, commit);
    const base = context.meta.base_commit;
    const stored = milestoneCommits(scratch.path, context.meta.milestones);
    return {
      gitDir: scratch.path,
      base,
      snapshots: await Promise.all(
        stored.map((commit) => withoutNormalising(scratch.path, base, commit)),
      ),
      ignored: walk(join(folder, ARTIFACTS)),
      killed: readBranch(scratch.path, "killed"),
      [Symbol.dispose]: scratch[Symbol.dispose],
    };
  } catch (error) {
    scratch[Symbol.dispose]();
    throw error;
  }
}
