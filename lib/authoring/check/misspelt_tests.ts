import type { Milestone, Task } from "../../bench/task.ts";
import type { CheckResult } from "../../finalize/checks/run_check.ts";
import { identify, testFinder } from "../../languages/results/test_identity.ts";
import { tryGit } from "../../system/git/git.ts";
import { nearest } from "../../system/suggest.ts";
import { taskRepo } from "../../workspace/task_repo.ts";
import { weakeningOptions } from "../../metrics/tests_weakened/tests_weakened.ts";

/** The tests that a task names and that did not run. The log alone would show nothing wrong. */
export function absentTests({ requirements, oracle }: Milestone, { tests }: CheckResult): string[] {
  if (!tests) return [];
  const find = testFinder(tests);
  const known = [...tests.map(({ name }) => name), ...identify(tests)];
  const named = [...requirements.flatMap(({ tests }) => tests), ...oracle.guards];
  const absent = named.filter((name) => find(name).length === 0);
  return absent.slice(0, 5).map((name) => {
    const meant = nearest(name, known);
    const hint = meant ? ` Did you mean ${JSON.stringify(meant)}?` : "";
    return `No test named ${JSON.stringify(name)} ran.${hint}`;
  });
}

/** With a misspelt title, a worker could overturn the test that was meant and stay trusted. */
export async function unknownTitles(task: Task): Promise<string[]> {
  const { gitDir, commit } = await taskRepo(task);
  const faults = [];
  const { meantToHold } = weakeningOptions.parse(task.trust);
  // Later milestones may name tests that the worker is yet to write.
  for (const title of task.milestones.length === 1 ? meantToHold : []) {
    // The source may escape a quote, so the pieces between quotes are looked for on one line.
    const pieces = title.split(" > ").at(-1)!.split(/['"`\\]/);
    const allPieces = pieces.flatMap((piece) => ["--and", "-e", piece]).slice(1);
    const found = await tryGit(gitDir, ["grep", "-qF", ...allPieces, commit]);
    if (found.code !== 0) {
      faults.push(
        `meantToHold names ${JSON.stringify(title)}, but no test in the repo has that title`,
      );
    }
  }
  return faults;
}
