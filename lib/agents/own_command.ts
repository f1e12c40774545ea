// What the agents share that run a config's own `command`, of which we know nothing.

import { join } from "@std/path";
import type { Pack } from "../packs/pack.ts";
import { nodeExecutable } from "../sandbox/installations.ts";
import { writeText } from "../system/files.ts";
import type { ConnectRequest, Install, RepoLayout } from "./agent.ts";
import { SKILLS } from "./as_text.ts";
import { claudeOnlyParts } from "./pack_files.ts";

export const USUAL_LAYOUT: RepoLayout = {
  instructionsFile: "AGENTS.md",
  instructions: ["**/{AGENTS,CLAUDE}.md"],
  skills: [SKILLS],
  privateFolders: [".agents/"],
};

export function partsBeyondSkills(pack: Pack): string[] {
  return [...claudeOnlyParts(pack), ...Object.keys(pack.agents).map((name) => `subagent:${name}`)];
}

/** A rehearsal runs this script in its place, since the command could spend money. */
export function standInInstall(
  script: string,
  { install, place }: Pick<ConnectRequest, "install" | "place">,
): Install {
  const path = join(place.home, "stand_in.mjs");
  writeText(path, script);
  return { ...install, executable: nodeExecutable(), args: [path], paths: [] };
}
