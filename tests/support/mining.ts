import { git } from "../../lib/system/git/git.ts";
import { addWord, START, TEST_FLAGS } from "./shell_history.ts";
import { writeFiles } from "./tiny_bench.ts";

export const mine = (repo, ...more) => ["mine", repo, ...TEST_FLAGS, "--json", ...more];

export const reasons = ({ rejected }) =>
  rejected.map(({ subject, reason }) => `${subject}: ${reason}`);

export const words = (...names) =>
  Object.fromEntries([["Start", START], ...names.map((name) => [name, addWord(name)])]);

export async function commit(path, message, files) {
  writeFiles(path, files);
  await git(path, ["add", "-A"]);
  await git(path, ["commit", "-q", "-m", message]);
}
