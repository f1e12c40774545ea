// Our own repos keep their refs as files, so the plainest steps need no git process. A run takes a dozen of them.
import { join } from "@std/path";
import { draftPath, makeFolder, readTextIfAny, writeText } from "./files.ts";
import { initRepo } from "./git.ts";
import { tempFolder } from "./places.ts";

let probedConfig: string | undefined;

/** What `git init` finds out about the temp folder's file system: letter case, modes and links. */
async function probeConfig(): Promise<string> {
  using probe = tempFolder();
  await initRepo(probe.path, { bare: true });
  return Deno.readTextFileSync(join(probe.path, "config"));
}

/** An empty repo that can read the objects of the `objectFolders` without copying them. */
export async function scratchRepo(
  gitDir: string,
  options: { bare: boolean; objectFolders: readonly string[] },
): Promise<string> {
  probedConfig ??= await probeConfig();
  makeFolder(join(gitDir, "refs/heads"));
  writeText(
    join(gitDir, "objects/info/alternates"),
    options.objectFolders.map((folder) => `${folder}\n`).join(""),
  );
  // Without it, git looks for the parents that a shallow clone does not have.
  const shallow = options.objectFolders.map((folder) =>
    readTextIfAny(join(folder, "../shallow")) ?? ""
  ).join("");
  if (shallow) writeText(join(gitDir, "shallow"), shallow);
  writeText(join(gitDir, "config"), probedConfig.replace("bare = true", `bare = ${options.bare}`));
  writeText(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
  return gitDir;
}

export function writeBranch(gitDir: string, name: string, commit: string): void {
  const draft = draftPath(join(gitDir, "ref"));
  const path = join(gitDir, "refs/heads", name);
  writeText(draft, `${commit}\n`);
  makeFolder(join(path, ".."));
  Deno.renameSync(draft, path);
}

/** Only for a branch that `writeBranch` wrote. */
export function readBranch(gitDir: string, name: string): string | null {
  return readTextIfAny(join(gitDir, "refs/heads", name))?.trim() ?? null;
}
