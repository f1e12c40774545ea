// Our own repos keep their refs as plain files, so making one and moving its branches needs no
// git process.
import { dirname, join } from "@std/path";
import { draftPath, makeFolder, readTextIfAny, writeText } from "../files.ts";
import { initRepo } from "./git.ts";
import { tempFolder } from "../places.ts";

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
  const { bare, objectFolders } = options;
  probedConfig ??= await probeConfig();
  makeFolder(join(gitDir, "refs/heads"));
  makeFolder(join(gitDir, "objects"));
  if (objectFolders.length > 0) {
    writeText(join(gitDir, "objects/info/alternates"), objectFolders.join("\n") + "\n");
  }
  // Without it, git looks for the parents that a shallow clone does not have.
  const shallow = objectFolders.flatMap((folder) =>
    readTextIfAny(join(folder, "../shallow")) ?? []
  );
  if (shallow.length > 0) writeText(join(gitDir, "shallow"), shallow.join(""));
  const config = probedConfig.replace("bare = true", `bare = ${bare}`);
  Deno.writeTextFileSync(join(gitDir, "config"), config);
  Deno.writeTextFileSync(join(gitDir, "HEAD"), "ref: refs/heads/main\n");
  return gitDir;
}

export function writeBranch(gitDir: string, name: string, commit: string): void {
  const draft = draftPath(join(gitDir, "ref"));
  const path = join(gitDir, "refs/heads", name);
  makeFolder(dirname(path));
  Deno.writeTextFileSync(draft, `${commit}\n`);
  Deno.renameSync(draft, path);
}

/** Only for a branch that `writeBranch` wrote. */
export function readBranch(gitDir: string, name: string): string | null {
  return readTextIfAny(join(gitDir, "refs/heads", name))?.trim() ?? null;
}
