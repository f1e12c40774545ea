import type { Tokens } from "../../system/tokens.ts";

// The part of the Agent Trajectory Interchange Format that we write.
// Its readers refuse unknown keys outside `extra`.

export const ATIF_VERSION = "ATIF-v1.7";

type Extra = Record<string, unknown>;

export interface AtifMetrics {
  prompt_tokens: number;
  completion_tokens: number;
  cached_tokens: number;
  cost_usd?: number;
  extra: Extra;
}

export interface ToolResult {
  source_call_id: string;
  content?: string;
  subagent_trajectory_ref?: { trajectory_id: string }[];
  extra?: Extra;
}

/** Steps are numbered when their trajectory is whole. */
export interface AtifStep {
  timestamp?: string;
  source: "system" | "user" | "agent";
  message: string;
  model_name?: string;
  tool_calls?: { tool_call_id: string; function_name: string; arguments: Extra }[];
  observation?: { results: ToolResult[] };
  metrics?: AtifMetrics;
  llm_call_count?: number;
  extra: Extra;
}

export interface Trajectory {
  schema_version: typeof ATIF_VERSION;
  session_id: string;
  trajectory_id: string;
  agent: { name: string; version: string; model_name?: string };
  steps: (AtifStep & { step_id: number })[];
  notes?: string;
  final_metrics?: {
    total_prompt_tokens: number;
    total_completion_tokens: number;
    total_cached_tokens: number;
    total_cost_usd?: number;
    total_steps: number;
    extra: Extra;
  };
  subagent_trajectories?: Trajectory[];
  extra?: Extra;
}

/**
 * Our token counts do not overlap, but ATIF's do: `prompt_tokens` is all input,
 * and `cached_tokens` is the part of it that was read from the cache.
 */
export function metricsOf(tokens: Tokens, usd: number | null): AtifMetrics {
  const written = tokens.cache_write + tokens.cache_write_1h;
  return {
    prompt_tokens: tokens.input + tokens.cache_read + written,
    completion_tokens: tokens.output,
    cached_tokens: tokens.cache_read,
    cost_usd: usd ?? undefined,
    extra: { cache_creation_input_tokens: written },
  };
}
