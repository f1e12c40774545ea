import { z } from "zod";
import { conformanceRulesSchema } from "./conformance_schema.ts";
import { benchPath, name, workPath } from "./fields.ts";

/** `{task}`, `{base}`, or `{find:GLOB}` for the newest match in the work copy. */
export const PLACEHOLDER = /\{([a-z]+)(?::([^{}]+))?\}/g;
const PLACEHOLDERS = ["task", "base", "find"];

function hasOnlyKnownPlaceholders(text: string): boolean {
  if (/\{(Task|TASK|Base|BASE)\}/.test(text)) return false;
  return [...text.matchAll(PLACEHOLDER)].every(([, kind, glob]) => {
    const needsGlob = kind === "find";
    return PLACEHOLDERS.includes(kind) && Boolean(glob) === needsGlob;
  });
}

const prompt = z.string().refine(
  hasOnlyKnownPlaceholders,
  "a text whose placeholders are {task}, {base} or {find:GLOB}",
);

const rehearsedStepSchema = z.strictObject({
  skill: z.string().optional(),
  shell: z.string().optional(),
  subagent: z.string().optional().describe("Its role"),
  prompt: z.string().optional().describe("For the subagent"),
}).refine(
  (step) =>
    ["skill", "shell", "subagent", "prompt,subagent"].includes(Object.keys(step).sort().join()),
  "one of skill, shell or subagent, the last with a prompt or without",
);

/** What the scripted worker does in a stage, so that a rehearsal tries the workflow's wiring. */
export const rehearseSchema = z.strictObject({
  skills: z.array(z.string()).default([]).describe("Skills that it loads first"),
  write: z.record(workPath, z.string()).default({}).describe("Files that it writes, path to text"),
  subagents: z.array(z.string()).default([]).describe("Roles that it dispatches after the work"),
  after: z.array(rehearsedStepSchema).default([]).describe(
    "What it does last: each is `{ skill }`, `{ shell }` or `{ subagent, prompt }`",
  ),
  careless: z.boolean().optional().describe(
    "In the first stage: it asks nothing, and applies the task's first wrong solution, if any",
  ),
  says: z.string().optional().describe("Its closing message"),
});

export const stageSchema = z.strictObject({
  name: z.string().optional().describe("Default: its slash command, else `task`"),
  command: z.string().regex(/^[^\s/]\S*$/, "a command's name, without its slash").optional()
    .describe("A skill or slash command, without its slash or a plugin's prefix"),
  prompt: prompt.default("").describe("The text to send, after the command if there is one"),
  design: z.boolean().default(false).describe(
    'No code is due yet: answers get "Don\'t start implementing yet."',
  ),
  optional: z.boolean().default(false).describe(
    "Skipped, and recorded, if no pack has the command",
  ),
  rehearse: rehearseSchema.prefault({}).describe("What the scripted worker does here"),
}).refine((stage) => stage.command || stage.prompt, "a command or a prompt").refine(
  (stage) => stage.command || !/^\s*\/[\w:-]+(\s|$)/.test(stage.prompt),
  'its slash command under "command", since in a prompt it would be plain text',
);

const flowSchema = z.array(stageSchema).min(1).refine(
  (stages) => stages.some(({ prompt, optional }) => !optional && prompt.includes("{task}")),
  "a stage that is not optional and has {task} in its prompt, or the worker would never be told the task",
);

export const PART_KINDS = [
  "skill",
  "command",
  "subagent",
  "hook",
  "mcp",
  "extra",
  "stage",
  "section",
] as const;
export type PartKind = typeof PART_KINDS[number];

const part = z.string().regex(
  new RegExp(`^(${PART_KINDS.join("|")}):\\S`),
  `KIND:NAME, where KIND is one of ${PART_KINDS.join(", ")}`,
);

const instructionsSchema = z.union(
  [benchPath, z.strictObject({ replace: benchPath }), z.literal(false)],
  'a file in the bench, { "replace": FILE }, or false',
);

const EXACT_VERSION = /^[vV]?\d+\.\d+\.\d+(-[\w.-]+)?$/;

export const wiringSchema = z.enum(["project", "plugin"]);

export const configSchema = z.strictObject({
  extends: name.optional().describe(
    "Another config, whose keys are the defaults. A key replaces the parent's whole",
  ),
  title: z.string().trim().min(1).optional().describe(
    "What a report calls it; it is not inherited. Default: its packs' titles, or its name",
  ),
  label: z.string().optional().describe("Shown beside its name in results"),
  agent: z.string().optional().describe("In place of the setting"),
  agentVersion: z.string().trim().regex(EXACT_VERSION, 'an exact version, such as "2.1.358"')
    .transform((version) => version.replace(/^v/i, "")).optional()
    .describe("The version of the worker's CLI, which is installed from npm"),
  command: z.array(z.string()).min(1).optional().describe(
    'For the agents "command" and "acp": the executable and its arguments',
  ),
  primaryAgent: z.string().optional().describe(
    "For OpenCode: the agent that every turn must run as",
  ),
  model: z.string().optional().describe("In place of the setting"),
  effort: z.string().optional().describe("In place of the setting"),
  packs: z.array(name).optional().describe("Stacked in order"),
  wiring: z.record(z.string(), wiringSchema).optional().describe(
    "By pack, `project` or `plugin`, in place of its manifest's",
  ),
  instructions: instructionsSchema.optional().describe(
    "A file to add to the repo's instructions, a file to replace them with, or false for none",
  ),
  mcp: benchPath.optional().describe(
    "MCP servers besides the packs' own: \"repo\" for the repo's, or a file in the bench",
  ),
  without: z.array(part).optional().describe("Parts to leave out, such as skill:NAME"),
  flow: flowSchema.optional().describe("Its stages. Default: the task alone"),
  allow: z.array(z.string()).optional().describe(
    "More commands for a listed shell: prefixes, or patterns with *",
  ),
  disallow: z.array(z.string()).optional().describe(
    "Commands that the worker may not run, in any shell",
  ),
  dropDeny: z.array(z.string()).optional().describe(
    "Deny patterns to drop where there is no sandbox",
  ),
  poNote: z.string().optional().describe("Tells the PO how this workflow goes"),
  roles: z.record(z.string(), z.string()).optional().describe(
    "Maps a glob for a subagent's role to the stage that it is billed to",
  ),
  conformance: conformanceRulesSchema.optional().describe(
    "What the workflow promises, as rules over a run",
  ),
  conformanceFile: benchPath.optional().describe(
    "A file of such rules, for a config that has none of its own",
  ),
});

export const configsFileSchema = z.strictObject({
  $schema: z.string().optional(),
  configs: z.record(name, configSchema),
});

export type ConfigEntry = z.infer<typeof configSchema>;
export type FlowStage = z.infer<typeof stageSchema> & { name: string };
