import { basename, join } from "@std/path";
import type { Task } from "../bench/task.ts";
import { walk } from "../system/files.ts";
import { git, gitList, tryGit } from "../system/git.ts";
import { patchedSubmission, referencePatches } from "../workspace/solutions.ts";
import { isCode } from "./mentions.ts";

/** A small repo may not have used these yet, and no worker needs to be told them. */
const LANGUAGE_WORDS = new Set(
  `and async await bool break case catch class const continue def default elif else except export false finally float for
  from func function import int lambda len length let list map new none not null object package raise return self str
  string the this throw true try type typeof undefined var while with yield`.split(/\s+/),
);

const COMMENT = /\/\*[^]*?\*\/|"""[^]*?"""|(?<=^|\s)(\/\/|# ).*/g;
const TEST_TITLE = /\b(?:it|test|describe)\(\s*(["'`]).*?\1/g;
const DECLARATION =
  /\b(?:const|let|var|for|as) +(\w+)(?= *(?:=(?! *(?:await|require))|:|in\b|of\b))/g;

function wordsIn(text: string): Set<string> {
  return new Set(text.match(/[\p{L}_][\p{L}\p{N}_]{2,}/gu));
}

/** The words that a test takes from elsewhere: not its titles, comments or own variables. */
function usedBy(test: string): string[] {
  const code = test.replace(COMMENT, "").replace(TEST_TITLE, "");
  const declared = new Set([...code.matchAll(DECLARATION)].map(([, name]) => name));
  return [...wordsIn(code)].filter((word) => !declared.has(word) || code.includes(`.${word}`));
}

/** Names that the reference brings in and the hidden tests use, though the repo, the prompt and the brief do not give them. */
export async function unstatedNames(task: Task): Promise<string[]> {
  const [{ oracle: { overlay }, prompt, reference }] = task.milestones;
  if (!overlay || !reference) return [];
  const hidden = walk(join(task.root, overlay));
  const tests = hidden.filter(isCode).map((path) => join(task.root, overlay, path)).filter((path) =>
    Deno.lstatSync(path).isFile
  );
  const used = new Set(tests.flatMap((path) => usedBy(Deno.readTextFileSync(path))));

  using solution = await patchedSubmission(task, referencePatches(task));
  const { gitDir, base, snapshots: [solved] } = solution;
  const changed = await gitList(gitDir, [
    "diff-tree",
    "-r",
    "-z",
    "--name-only",
    "--diff-filter=AM",
    base,
    solved,
  ]);
  let written = "";
  for (const path of changed.filter((path) => isCode(path) && !hidden.includes(path))) {
    const code = await git(gitDir, ["cat-file", "blob", `${solved}:${path}`]);
    written += `${basename(path).split(".")[0]}\n${code.replace(COMMENT, "")}\n`;
  }
  const given = wordsIn(
    `${prompt}\n${task.brief.text}\n${await git(gitDir, ["ls-tree", "-r", "--name-only", base])}`,
  );
  const suspects = [...wordsIn(written)]
    .filter((word) =>
      used.has(word) && !given.has(word) && !LANGUAGE_WORDS.has(word.toLowerCase())
    );
  if (suspects.length === 0) return [];
  const found = await tryGit(gitDir, ["grep", "-h", "-o", "-w", "-I", "-F", "-f", "-", base], {
    input: suspects.join("\n"),
  });
  const inBase = wordsIn(found.stdout);
  return suspects.filter((word) => !inBase.has(word));
}

/** One sentence, or none. */
export async function unstatedWarning(task: Task): Promise<string[]> {
  const names = await unstatedNames(task);
  if (names.length === 0) return [];
  return [
    `the hidden tests use ${names.slice(0, 20).join(", ")}${
      names.length > 20 ? " and more" : ""
    }, which neither ` +
    "the prompt nor the brief gives. A worker would have to guess. Name each in one of them.",
  ];
}
