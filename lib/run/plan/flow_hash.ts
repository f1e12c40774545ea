import type { Config } from "../../bench/config.ts";
import type { PackManifest } from "../../bench/pack_schema.ts";
import { withoutStages } from "../../bench/without.ts";
import { wiringOf } from "../../packs/pack.ts";
import { hashValue } from "../../system/hash.ts";

/** Covers what reaches the worker or the PO. A config's label, rules and rehearsal notes do not. */
export function flowHash(whole: Config, packs: readonly PackManifest[]): string {
  const config = withoutStages(whole);
  const without = new Set(config.without?.map((part) => part.normalize().toLowerCase()));
  return hashValue({
    flow: config.flow.map((stage) => ({
      command: stage.command,
      prompt: stage.prompt,
      design: stage.design,
      optional: stage.optional,
    })),
    allow: config.allow,
    disallow: config.disallow,
    dropDeny: config.dropDeny,
    poNote: config.poNote,
    instructions: config.instructions,
    replacesInstructions: config.replacesInstructions,
    packEdits: config.packEdits,
    without: without.size > 0 ? [...without].sort() : undefined,
    mcp: config.mcpFile?.servers ?? (config.mcp && "repo"),
    command: config.command,
    primaryAgent: config.primaryAgent,
    wiring: packs.map((pack) => ({
      name: pack.name,
      wiring: wiringOf(pack, config),
      setupFiles: pack.setupFiles,
      install: pack.install,
      dependenciesAsOf: pack.dependenciesAsOf,
      env: pack.env,
      opencodePlugin: pack.opencodePlugin,
    })),
  });
}
