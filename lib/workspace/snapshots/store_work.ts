import { join } from "@std/path";
import type { StoredMilestone } from "../../store/stored_milestone.ts";
import type { StoredRun } from "../../store/stored_run.ts";
import { copyFiles, draftPath, exists, remove, walk } from "../../system/files.ts";
import { git } from "../../system/git/git.ts";
import { readBranches } from "../../system/git/repo.ts";
import { redactFile } from "../../system/redact_file.ts";
import { type Content, writeTogether } from "../../system/write_together.ts";
import { milestoneCommits, RESULT_BRANCH } from "./bundle.ts";
import { snapshot } from "./snapshot.ts";
import type { SnapshotRepo } from "./snapshot_repo.ts";

/** A larger history is left out of each bundle, and kept once for all runs. */
const WHOLE_HISTORY_BYTES = 256 << 10;
const ARTIFACT_BYTES = { each: 2 << 20, all: 32 << 20 };

/** Small files first: a workflow's notes matter more than build output. */
function artifactsThatFit(work: string, ignored: readonly string[]): string[] {
  const files = ignored.map((path) => ({ path, info: Deno.lstatSync(join(work, path)) }))
    .filter(({ info }) => info.isFile && info.size <= ARTIFACT_BYTES.each)
    .sort((a, b) => a.info.size - b.info.size);
  const fitting = [];
  let bytes = 0;
  for (const { path, info } of files) {
    bytes += info.size;
    if (bytes > ARTIFACT_BYTES.all) break;
    fitting.push(path);
  }
  return fitting;
}

function storeArtifacts(repo: SnapshotRepo, ignored: readonly string[], folder: string): void {
  const paths = artifactsThatFit(repo.work, ignored);
  for (const path of paths) redactFile(join(repo.work, path), repo.redactor);
  const draft = draftPath(folder);
  copyFiles(repo.work, draft, paths);
  remove(folder);
  if (paths.length > 0) Deno.renameSync(draft, folder);
}

function diffFiles(
  { paths }: StoredMilestone,
  { gitDir, from, to }: { gitDir: string; from: string; to: string },
): Record<string, Content> {
  const diff = (flag: string): Content => (draft) =>
    git(gitDir, ["diff", "--no-renames", flag, `--output=${draft}`, from, to]);
  return { [paths.diff]: diff("--binary"), [paths.numstat]: diff("--numstat") };
}

function historyFitsBundle(taskGitDir: string): boolean {
  if (exists(join(taskGitDir, "shallow"))) return false;
  const objects = join(taskGitDir, "objects");
  const sizes = walk(objects).map((path) => Deno.lstatSync(join(objects, path)).size);
  return sizes.reduce((sum, size) => sum + size, 0) <= WHOLE_HISTORY_BYTES;
}

/**
 * Stores the worker's work in the run's folder. The bundle comes last, and shows that all is there.
 */
export async function storeWork(repo: SnapshotRepo, run: StoredRun): Promise<void> {
  const { gitDir, base } = repo;
  const { commit, ignored } = await snapshot(repo, RESULT_BRANCH);
  storeArtifacts(repo, ignored, run.paths.artifacts);

  const files = diffFiles(run.whole, { gitDir, from: base, to: commit });
  const count = run.meta.milestones;
  const commits = [
    base,
    ...count > 1 ? milestoneCommits(await readBranches(gitDir), count) : [commit],
  ];
  for (const [index, milestone] of run.milestones.entries()) {
    const [from, to] = commits.slice(index);
    Object.assign(files, diffFiles(milestone, { gitDir, from, to }));
  }
  const leftOut = historyFitsBundle(repo.taskGitDir) ? [] : ["--not", run.meta.conditions.repo];
  files[run.paths.bundle] = (draft) =>
    git(gitDir, ["bundle", "create", "-q", draft, "HEAD", "--branches", ...leftOut]);
  await writeTogether(files);
}
