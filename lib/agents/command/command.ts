import { join } from "@std/path";
import { skillsIn } from "../../packs/contents.ts";
import { writeText } from "../../system/files.ts";
import { which } from "../../system/places.ts";
import type { Agent, Connection, ConnectRequest, Wired, WireRequest } from "../agent.ts";
import { claudeOnlyParts, copySkills, packPrompts, readPrompt } from "../pack_files.ts";
import { poInvocation, turnInvocation } from "./command_line.ts";
import { locateCommand } from "./locate.ts";
import { createParser } from "./parser.ts";
import STAND_IN from "./stand_in.mjs" with { type: "text" };
import { standInDialect } from "./stand_in.ts";

const SKILLS = ".agents/skills";

/** We cannot know where the executable looks for skills, so a typed one is sent as text. */
function wire(request: WireRequest): Wired {
  const { work } = request;
  copySkills(request, join(work, SKILLS));
  const expansions = Object.fromEntries([
    ...skillsIn(join(work, SKILLS)).map(({ name, folder }) => [
      name,
      `${
        readPrompt(join(folder, "SKILL.md")).body
      }\n\nThe files of this skill are in ${SKILLS}/${name}/.`,
    ]),
    ...packPrompts(request, "commands").map(([name, { body }]) => [name, body]),
  ]);
  const commands = Object.fromEntries(Object.keys(expansions).map((name) => [name, name]));
  return { settings: {}, commands, expansions, args: [], check: () => null };
}

/**
 * A live run gets the variables that the user's `passEnv` names, and no login of any other agent.
 */
function connect({ place, install, scripted }: ConnectRequest): Promise<Connection> {
  if (scripted === null) return Promise.resolve({ env: {}, paths: [] });
  const script = join(place.home, "stand_in.mjs");
  writeText(script, STAND_IN);
  const standIn = {
    install: { ...install, executable: which("node") ?? "node", args: [script], paths: [] },
  };
  return Promise.resolve({ env: { SCRIPTED_MODEL_URL: scripted }, paths: [], standIn });
}

/** Any executable that takes a prompt on stdin. */
export const command: Agent = {
  name: "command",
  defaultModel: "default",
  instructionsFile: "AGENTS.md",
  // We cannot know which of the usual files the executable reads.
  layout: { instructions: ["**/{AGENTS,CLAUDE}.md"], skills: [SKILLS] },
  privateFolders: [".agents/"],
  dialect: standInDialect,
  blindTo: ["skill", "subagent", "edit", "read", "shell", "other"],
  poModelFor: (model) => model,
  unsupportedParts: (pack) => [
    ...claudeOnlyParts(pack),
    ...Object.keys(pack.agents).map((name) => `subagent:${name}`),
  ],
  locate: (executable, own) => new Promise((resolve) => resolve(locateCommand(executable, own))),
  findLogin: () => null,
  wire,
  connect,
  turn: turnInvocation,
  po: poInvocation,
  createParser,
};
