import { z } from "zod";

/**
 * The version of every stored JSON file.
 * Fields may be added within a version, never changed or removed.
 */
export const FORMAT = 1;
export const format = z.literal(FORMAT);

export const capsSchema = z.object({
  max_turns: z.number(),
  max_steps: z.number(),
  timeout_s: z.number(),
  run_budget_usd: z.number().nullable(),
});

/** All that shapes what the worker does. The oracle is not here: it belongs to the score. */
export const conditionsSchema = z.object({
  agent: z.string(),
  agent_version: z.string(),
  model: z.string(),
  effort: z.string().nullable(),
  po_agent: z.string(),
  po_model: z.string(),
  /** Absent for the first, in which the PO read no document and remembered nothing. */
  po_method: z.int().optional(),
  caps: capsSchema,
  /** The commit that the task starts from. */
  repo: z.string(),
  /** Hashes. `task` covers its allowed commands, tools and set-up. */
  prompt: z.string(),
  brief: z.string(),
  task: z.string(),
  flow: z.string(),
  packs: z.record(z.string(), z.string()),
  /** The files whose text the agent got under the name that it reads. */
  instructions_from: z.array(z.string()).optional(),
  shell: z.enum(["open", "listed"]).optional(),
  /** Each MCP server, to a hash of how it is started. */
  mcp: z.record(z.string(), z.string()).optional(),
  /** A hash of the commands that packs added to the allow-list. */
  pack_commands: z.string().optional(),
  /** A hash of the files with which an administrator sets the agent up on this machine. */
  managed_settings: z.string().optional(),
  /** The digest of the image that the worker ran in. */
  image: z.string().optional(),
  /** Absent means open. */
  network: z.literal("sealed").optional(),
  /** What a sealed worker may reach besides its model. */
  hosts: z.array(z.string()).optional(),
  /** The task allows no network, so this run says nothing of the campaign's. */
  sealed_by_task: z.literal(true).optional(),
});

/** How calls are given to stages. It is stored so that the folder alone rebuilds the ledger. */
export const stageRulesSchema = z.object({
  source: z.array(z.string()),
  /** Skills that end at a design: coding under one starts `implementation (no skill)`. */
  design_skills: z.array(z.string()),
  /** Stage to phase. */
  phases: z.record(z.string(), z.string()),
  /** Skill to the pack that provides it. */
  skill_packs: z.record(z.string(), z.string()),
  /** Pack to its helpers, where its manifest names them. */
  helper_skills: z.record(z.string(), z.array(z.string())).optional(),
  /** In the other packs: skill to the skills that its text names. */
  named_skills: z.record(z.string(), z.array(z.string())).optional(),
  /** Pack to the events that it has hooks for. */
  pack_hooks: z.record(z.string(), z.array(z.string())).optional(),
  /** The packs with a hook that calls a model. */
  model_hook_packs: z.array(z.string()).optional(),
  /** How the task's tests are run. */
  test_command: z.string().optional(),
  /** MCP server, as it stands in its tools' names, to the pack that provides it. */
  server_packs: z.record(z.string(), z.string()).optional(),
  /** A tool of the CLI's, to the pack that it was offered for. */
  tool_packs: z.record(z.string(), z.string()).optional(),
  /** A subagent's role, as a glob, to the stage that it is billed to. */
  roles: z.record(z.string(), z.string()),
});

export const metaSchema = z.looseObject({
  format,
  bench: z.string(),
  task: z.string(),
  config: z.string(),
  /** The config with its overrides, such as `bare@codex`. Arms are never pooled. */
  arm: z.string(),
  /** Such as `hook-routed`. */
  label: z.string().nullable(),
  agent: z.string(),
  model: z.string(),
  effort: z.string().nullable(),
  rep: z.int(),
  tag: z.string().nullable(),
  attempt: z.int(),
  /** The statuses that earlier attempts got by a fault of this run's own. A repeat is final. */
  failed_before: z.array(z.string()).optional(),
  /** Names the decision that made it, if one did. */
  decision: z.string().optional(),
  rehearsal: z.boolean(),
  conditions: conditionsSchema,
  conditions_hash: z.string(),
  isolation: z.enum(["sandbox", "policy"]),
  /** The task's commit plus any set-up commit. The diff is against it. */
  base_commit: z.string(),
  /** Where the work copy stood, which makes the paths in the streams relative. */
  work_path: z.string(),
  milestones: z.int(),
  stage_rules: stageRulesSchema,
  /** A fact that only the brief has, to the requirements that it gives away. */
  reveals: z.record(z.string(), z.array(z.string())).default({}),
  started_at: z.string(),
  flowbench: z.string(),
  retags: z.array(z.object({ from: z.string().nullable(), reason: z.string(), at: z.string() })),
});

export type Meta = z.infer<typeof metaSchema>;
export type Caps = z.infer<typeof capsSchema>;
export type Conditions = z.infer<typeof conditionsSchema>;
export type StageRules = z.infer<typeof stageRulesSchema>;
