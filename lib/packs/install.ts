import { dirname, join, resolve } from "@std/path";
import type { BenchSandbox } from "../sandbox/sandbox.ts";
import { FlowbenchError } from "../system/errors.ts";
import {
  copyFiles,
  exists,
  isInside,
  makeFolder,
  realPath,
  remove,
  walk,
  writeAtomic,
} from "../system/files.ts";
import { type PackContents, packSkillsIn } from "./contents.ts";
import { entryPoints, type Pack } from "./pack.ts";
import { describeFailure, runOffline } from "./pack_command.ts";
import { readSkillFolder } from "./skill_folder.ts";

/**
 * The parts that an agent's wiring puts in place. An installer's other files stay where they are.
 */
const WIRED_PARTS = [
  ".claude/skills",
  ".claude/commands",
  ".claude/agents",
  ".claude/settings.json",
  ".mcp.json",
];

export interface InstallPlace {
  work: string;
  /** An empty folder that lasts until the work copy is wired. */
  staging: string;
  sandbox: BenchSandbox;
}

function moveParts(from: string, to: string): void {
  for (const part of WIRED_PARTS.filter((part) => exists(join(from, part)))) {
    makeFolder(dirname(join(to, part)));
    Deno.renameSync(join(from, part), join(to, part));
  }
}

/** Skills are copied one by one, since an installer may have left links to them. */
function collect(work: string, staging: string): void {
  const [skills, commands, agents, ...files] = WIRED_PARTS;
  for (const skill of packSkillsIn(join(work, skills))) {
    copyFiles(skill.folder, join(staging, skills, skill.name));
  }
  for (const part of [commands, agents]) copyFiles(join(work, part), join(staging, part));
  copyFiles(work, staging, files.filter((file) => exists(join(work, file))));
  for (const part of WIRED_PARTS) remove(join(work, part));
}

/** The links that lead outside `work` and `allowed`. We would follow them without a sandbox. */
function linksLeadingOut(work: string, allowed: string): string[] {
  const isAllowed = (target: string): boolean =>
    isInside(target, work) || isInside(target, allowed);
  return walk(work, (path) => path === ".git").filter((path) => {
    const link = join(work, path);
    if (!Deno.lstatSync(link).isSymlink) return false;
    const firstTarget = resolve(dirname(link), Deno.readLinkSync(link));
    return !isAllowed(firstTarget) || !isAllowed(realPath(link));
  });
}

function withoutHooks(
  hooks: PackContents["hooks"],
  dropped: readonly string[],
): PackContents["hooks"] {
  const isKept = ({ command }: { command?: string }): boolean =>
    !dropped.some((text) => command?.includes(text));
  const kept: PackContents["hooks"] = {};
  for (const [event, groups] of Object.entries(hooks)) {
    const remaining = groups
      .map((group) => ({ ...group, hooks: group.hooks.filter(isKept) }))
      .filter((group) => group.hooks.length > 0);
    if (remaining.length > 0) kept[event] = remaining;
  }
  return kept;
}

/**
 * Runs a pack's installer in the work copy, with no network. What it made becomes the contents of
 * the returned pack, which is then wired like any other, for any agent.
 */
export async function installPack(
  pack: Pack,
  { work, staging, sandbox }: InstallPlace,
): Promise<Pack> {
  const { install, tools } = pack;
  if (!install || !tools) return pack;
  // The repo's own skills are set aside, so that they are not overwritten or taken for the pack's.
  const aside = join(work, ".git", "set-aside");
  moveParts(work, aside);
  const gitConfig = join(work, ".git", "config");
  const before = {
    links: linksLeadingOut(work, tools.folder),
    gitConfig: Deno.readFileSync(gitConfig),
  };
  const ran = await runOffline({
    command: install.run,
    cwd: work,
    bins: [tools.bin],
    read: [tools.folder],
    // Offline, npm fails an installer's look for a newer version at once.
    env: { npm_config_offline: "true", ...pack.env, PACK: tools.root, TOOLS: tools.folder },
  }, sandbox);
  // Git's config can name programs, which our own git would run.
  writeAtomic(gitConfig, before.gitConfig);
  const fault = (text: string): FlowbenchError =>
    new FlowbenchError(
      `pack ${pack.name}: \`${install.run}\` ${text}\nCheck install.run in ${pack.path}.`,
    );
  const failure = describeFailure(ran);
  if (failure) throw fault(failure);
  const link = linksLeadingOut(work, tools.folder).find((path) => !before.links.includes(path));
  if (link) throw fault(`made ${link} a link that leads out of the work copy.`);
  collect(work, staging);
  moveParts(aside, work);
  remove(aside);
  const contents = readSkillFolder(staging, pack.name);
  const hooks = withoutHooks(contents.hooks, install.dropHooks);
  const others = Object.keys({ ...contents.agents, ...hooks, ...contents.mcpServers });
  if (entryPoints(contents).length + others.length === 0) {
    throw fault("left no skill, command, subagent or hook in .claude/.");
  }
  return { ...pack, ...contents, hooks };
}
