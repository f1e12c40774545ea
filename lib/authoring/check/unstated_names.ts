import { basename, join } from "@std/path";
import type { Task } from "../../bench/task.ts";
import { nameReaderFor, namesInText } from "../../languages/code_names.ts";
import { isCode } from "../../languages/file_kinds.ts";
import { walk } from "../../system/files.ts";
import { git, gitList, tryGit } from "../../system/git.ts";
import { patchedSubmission, referencePatches, type Submission } from "../../workspace/solutions.ts";

/** The names that the hidden tests take from elsewhere. */
function namesInTests(folder: string, paths: readonly string[]): Set<string> {
  const tests = paths.filter((path) => isCode(path) && Deno.lstatSync(join(folder, path)).isFile);
  const namesIn = (path: string): string[] =>
    nameReaderFor(path).usedByTest(Deno.readTextFileSync(join(folder, path)));
  return new Set(tests.flatMap(namesIn));
}

/** The names of the source files that a solution adds or edits, and the names in them. */
async function namesInSolution(
  { gitDir, base, snapshots: [solved] }: Submission,
  hidden: readonly string[],
): Promise<string[]> {
  const diff = ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", base, solved];
  const changed = await gitList(gitDir, diff);
  const names = [];
  for (const path of changed.filter((path) => isCode(path) && !hidden.includes(path))) {
    const code = await git(gitDir, ["cat-file", "blob", `${solved}:${path}`]);
    names.push(namesInText(basename(path).split(".")[0]), nameReaderFor(path).inSource(code));
  }
  return [...new Set(names.flat())];
}

/**
 * Names that the reference adds and the hidden tests use, but no repo file, prompt or brief gives.
 */
export async function unstatedNames(task: Task): Promise<string[]> {
  const [{ oracle: { overlay }, prompt, reference }] = task.milestones;
  if (!overlay || !reference) return [];
  const hidden = walk(join(task.root, overlay));
  const used = namesInTests(join(task.root, overlay), hidden);

  using solution = await patchedSubmission(task, referencePatches(task));
  const { gitDir, base } = solution;
  const basePaths = await git(gitDir, ["ls-tree", "-r", "--name-only", base]);
  const given = new Set(namesInText(`${prompt}\n${task.brief.text}\n${basePaths}`));
  const written = await namesInSolution(solution, hidden);
  const suspects = written.filter((name) => used.has(name) && !given.has(name));
  if (suspects.length === 0) return [];

  const grep = ["grep", "-h", "-o", "-w", "-I", "-F", "-f", "-", base];
  const found = await tryGit(gitDir, grep, { input: suspects.join("\n") });
  const inBase = new Set(namesInText(found.stdout));
  return suspects.filter((name) => !inBase.has(name));
}

/** One sentence, or none. */
export async function unstatedWarning(task: Task): Promise<string[]> {
  const names = await unstatedNames(task);
  if (names.length === 0) return [];
  const more = names.length > 20 ? " and more" : "";
  return [
    `the hidden tests use ${names.slice(0, 20).join(", ")}${more}, which neither the prompt ` +
    "nor the brief gives. A worker would have to guess. Name each in one of them.",
  ];
}
