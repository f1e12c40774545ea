import { join } from "node:path";
import { parse } from "@std/jsonc";
import { ownPath } from "../../lib/bench/embedded.ts";
import { copyFiles, makeFolder } from "../../lib/system/files.ts";
import { git } from "../../lib/system/git/git.ts";
import { initRepo } from "../../lib/system/git/repo.ts";
import { cachePath } from "../../lib/system/places.ts";
import { runTool } from "../../lib/system/shell.ts";
import { type Options, scratch } from "./flowbench.ts";
import { tinyBench, writeFiles } from "./tiny_bench.ts";

export const HOOK_TEXT = "Stand-in rule: brainstorm before anything else.";

export function skill(name: string, frontMatter = ""): string {
  return `---\nname: ${name}\ndescription: Stands in for ${name}.\n${frontMatter}---\n\nBody of ${name}. $ARGUMENTS\n`;
}

export function skills(folder: string, names: string[], frontMatter = ""): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => [`${folder}/${name}/SKILL.md`, skill(name, frontMatter)]),
  );
}

/** A plugin whose start hook finds its text, and its output's shape, by the plugin's root. */
export const SUPERPOWERS = {
  ".claude-plugin/plugin.json": { name: "superpowers" },
  "CLAUDE.md": "A note to the pack's contributors.\n",
  "hooks/hooks.json": {
    hooks: {
      SessionStart: [{
        matcher: "startup|clear|compact",
        hooks: [{ type: "command", command: '"${CLAUDE_PLUGIN_ROOT}/hooks/start"', async: false }],
      }],
    },
  },
  "hooks/start": `#!/bin/sh
text=$(cat "$CLAUDE_PLUGIN_ROOT/skills/using-superpowers/rule.txt") || exit 1
echo "{\\"hookSpecificOutput\\": {\\"hookEventName\\": \\"SessionStart\\", \\"additionalContext\\": \\"$text\\"}}"
`,
  "skills/using-superpowers/rule.txt": HOOK_TEXT,
  ...skills("skills", ["using-superpowers", "brainstorming", "writing-plans", "executing-plans"]),
  ...skills("skills", [
    "subagent-driven-development",
    "test-driven-development",
    "finishing-a-development-branch",
  ]),
};

const TYPED_ONLY = ["grill-with-docs", "to-spec", "to-tickets", "implement"];
const CALLED = ["grilling", "domain-modeling", "tdd", "code-review"];

/**
 * Skills two folders deep, of which plugin.json promotes some, and templates for the repo's set-up.
 */
export const POCOCK = {
  ".claude-plugin/plugin.json": {
    name: "mattpocock-skills",
    skills: [...TYPED_ONLY, ...CALLED].map((name) => `./skills/engineering/${name}`),
  },
  ...skills("skills/engineering", TYPED_ONLY, "disable-model-invocation: true\n"),
  ...skills("skills/engineering", CALLED),
  ...skills("skills/drafts", ["unpromoted"]),
  ...Object.fromEntries(
    ["issue-tracker-local", "triage-labels", "domain"]
      .map(
        (
          name,
        ) => [`skills/engineering/setup-matt-pocock-skills/${name}.md`, `Template for ${name}.\n`],
      ),
  ),
};

/** Commits files to a repo, a new one by default, and gives that as a pack's source. */
export async function gitSource(
  files: Record<string, unknown>,
  repo = scratch("repo"),
): Promise<{ git: string; commit: string }> {
  await initRepo(writeFiles(repo, files));
  await git(repo, ["add", "-A"]);
  await git(repo, ["commit", "-q", "-m", "Change the pack"]);
  return { git: repo, commit: await git(repo, ["rev-parse", "HEAD"]) };
}

export async function npmTarball(
  manifest: object,
  files: Record<string, unknown>,
): Promise<string> {
  const folder = scratch("tarball");
  writeFiles(join(folder, "package"), { "package.json": manifest, ...files });
  await runTool(["tar", "-czf", "pack.tgz", "package"], { cwd: folder });
  return join(folder, "pack.tgz");
}

// deno-lint-ignore no-explicit-any
export function shipped(path: string): any {
  return parse(Deno.readTextFileSync(join(ownPath(), path)));
}

/** A shipped manifest, with other content behind it. */
export function standIn(name: string, changes: object = {}): Record<string, unknown> {
  return {
    [`packs/${name}.jsonc`]: { ...shipped(`packs/${name}.jsonc`), hash: undefined, ...changes },
  };
}

/** A cache with no pack in it. It shares the installed tools, which take seconds to get. */
export function privateCache(): string {
  const cache = scratch("cache");
  Deno.symlinkSync(
    makeFolder(cachePath("tools")),
    join(makeFolder(join(cache, "flowbench")), "tools"),
  );
  return cache;
}

/** Options for a tiny bench that has a cache of its own. */
export function privateBench(
  files: Record<string, unknown> = {},
): Options & { env: Record<string, string> } {
  return { cwd: tinyBench(files), env: { XDG_CACHE_HOME: privateCache() } };
}

/**
 * The tiny task with the shipped configs and manifests.
 * Nothing in it is ever downloaded but what a test asks for.
 */
export async function workflowBench(
  files: Record<string, unknown> = {},
  configs: object = {},
): Promise<ReturnType<typeof privateBench>> {
  const bench = privateBench({
    "bench.jsonc": { name: "tiny", validate: shipped("bench.jsonc").validate },
  });
  copyFiles(join(ownPath(), "packs"), join(bench.cwd, "packs"));
  writeFiles(bench.cwd, {
    "packs/configs.jsonc": { configs: { ...shipped("packs/configs.jsonc").configs, ...configs } },
    ...standIn("superpowers", { source: await gitSource(SUPERPOWERS) }),
    ...standIn("mattpocock-skills", { source: await gitSource(POCOCK) }),
    ...files,
  });
  return bench;
}

/** A run's rules that came out as `result`. */
export function rulesThat(
  result: string,
  score: { conformance: { rule: string; result: string }[] },
): string[] {
  return score.conformance.filter((entry) => entry.result === result).map(({ rule }) => rule);
}
