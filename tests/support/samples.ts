import { join } from "node:path";
import { ownPath } from "../../lib/bench/embedded.ts";
import { git } from "../../lib/system/git/git.ts";
import { runTool } from "../../lib/system/shell.ts";
import { scratch } from "./flowbench.ts";

// Each sample is what a release stored, with a scripted model. Never regenerate one: add the next.
export const SAMPLES = join(ownPath(), "tests/samples");

/** A mined bench, unpacked beside its repo. Its runs cost $1.25 with `bare`, and $3.25 with `kit`. */
export async function minedSample() {
  const root = scratch();
  await runTool(["tar", "-xzf", join(SAMPLES, "format-1-decisions.tar.gz"), "-C", root]);
  await git(root, ["clone", "-q", "repo.bundle", "repo"]);
  return join(root, "bench");
}
