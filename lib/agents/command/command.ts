import { join, resolve } from "@std/path";
import { skillsIn } from "../../packs/contents.ts";
import { programPaths } from "../../sandbox/toolchains.ts";
import { BlockedError, UsageError } from "../../system/errors.ts";
import { isInside, realPath, statOf, writeText } from "../../system/files.ts";
import { which } from "../../system/places.ts";
import type {
  Agent,
  Connection,
  ConnectRequest,
  Install,
  Invocation,
  OwnCommand,
  PoSpec,
  TurnSpec,
  Wired,
  WireRequest,
} from "../agent.ts";
import { answerAsText, type Dialect, type ModelRequest } from "../dialect.ts";
import { promptForJson } from "../json_answer.ts";
import { hashedVersion } from "../locate.ts";
import { claudeOnlyParts, copySkills, packPrompts, readPrompt } from "../pack_files.ts";
import { type Asked, createParser, REPLAYED } from "./parser.ts";
import STAND_IN from "./stand_in.mjs" with { type: "text" };

function promptOf(
  { command, text }: { command: string | null; text: string },
  wired: Wired,
): string {
  if (command === null) return text;
  const body = wired.expansions?.[command] ?? `/${command}`;
  return body.includes("$ARGUMENTS")
    ? body.replaceAll("$ARGUMENTS", () => text)
    : `${body}\n\n${text}`.trimEnd();
}

function replay({ history, wired }: TurnSpec): string {
  const turns = history.map((turn) =>
    `<user>\n${promptOf(turn, wired)}\n</user>\n<you>\n${turn.answer}\n</you>\n`
  );
  return `The conversation so far:\n\n${turns.join("")}\nThe user's next message:\n\n`;
}

function turnInvocation(spec: TurnSpec): Invocation {
  const { model, resume, maxSteps } = spec;
  const given = Object.entries({
    FLOWBENCH_ROLE: "worker",
    FLOWBENCH_MODEL: model,
    FLOWBENCH_EFFORT: spec.effort,
    FLOWBENCH_SESSION: resume === REPLAYED ? null : resume,
    FLOWBENCH_MAX_STEPS: maxSteps,
    FLOWBENCH_BUDGET_USD: spec.budgetUsd,
  });
  return {
    args: [],
    stdin: (resume === REPLAYED ? replay(spec) : "") + promptOf(spec, spec.wired),
    env: Object.fromEntries(
      given.flatMap(([name, value]) => value === null ? [] : [[name, String(value)]]),
    ),
    framing: { model, session: resume ?? REPLAYED, max_steps: maxSteps } satisfies Asked,
  };
}

function poInvocation(spec: PoSpec): Invocation {
  return {
    args: [],
    stdin: promptForJson(spec),
    env: { FLOWBENCH_ROLE: "po", FLOWBENCH_MODEL: spec.model },
    framing: { model: spec.model, session: REPLAYED, max_steps: 1 } satisfies Asked,
  };
}

/**
 * The config's own, else `--command PATH`.
 * A word that names a file of the bench is made absolute, and shown.
 */
function locateCommand(given: string | undefined, own: OwnCommand | undefined): Install {
  if (given === undefined && own === undefined) {
    throw new UsageError(
      'the agent "command" has nothing to run. Give the config a "command", or pass --command PATH.',
    );
  }
  const { argv: [program, ...words], root } = own ?? { argv: [given as string], root: "." };
  const executable = which(program.includes("/") ? resolve(root, program) : program);
  if (executable === null) {
    throw new BlockedError(
      `${program} is not an executable. Fix the config's "command" or --command, or chmod +x it.`,
    );
  }
  const args = words.map((word) =>
    statOf(resolve(root, word))?.isFile ? realPath(resolve(root, word)) : word
  );
  const files = args.filter((word) => word.startsWith("/") && statOf(word)?.isFile);
  // An interpreter is part of the machine, as the task's toolchain is.
  // The agent is the script that it is given.
  const isInterpreter = files.length > 0 && !isInside(executable, resolve(root));
  const hashed = [...isInterpreter ? [] : [executable], ...files];
  const paths = [executable, ...files].flatMap(programPaths);
  return {
    executable: realPath(executable),
    args,
    paths,
    hashed,
    version: hashedVersion(hashed),
    tiedToFolder: true,
  };
}

const standInDialect: Dialect = {
  decode: ({ method, headers }, body): ModelRequest | null =>
    method === "POST" ? { ...JSON.parse(body), body, headers } : null,
  encode: (reply) => Response.json(answerAsText(reply)),
};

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
