import { join } from "@std/path";
import { UsageError } from "../system/errors.ts";
import { exists } from "../system/files.ts";
import { readUserText } from "../system/user_text.ts";
import { matchName, unknownName } from "../system/suggest.ts";
import {
  type ConfigEntry,
  configsFileSchema,
  type FlowStage,
  stageSchema,
} from "./config_schema.ts";
import { conformanceRulesSchema } from "./conformance_schema.ts";
import { readJsonc, readJsoncSourceOr } from "./jsonc_file.ts";
import { type McpServers, readMcpFile } from "./mcp_schema.ts";
import { checkSources, errorAt, type KeyPath, type Source } from "./source.ts";

export interface Config extends Omit<ConfigEntry, "extends" | "flow" | "instructions"> {
  name: string;
  packs: string[];
  flow: FlowStage[];
  /** The text of the `instructions` file. */
  instructions?: string;
  /** The repo's own instructions are taken out. */
  replacesInstructions?: true;
  /** For a candidate of `improve`: by pack and path, the texts that replace its files. */
  packEdits?: Record<string, Record<string, string>>;
  /** The file that `mcp` names, and the bench that it is in. */
  mcpFile?: { path: string; root: string; servers: McpServers };
  /** For a value that only the agent can judge: an error with its file and line. */
  errorAt?(key: keyof ConfigEntry, message: string): UsageError;
}

/** For a mistake that shows only once the packs and the repo are known. */
export function mistakeIn(config: Config, key: keyof ConfigEntry, message: string): UsageError {
  const text = `${config.name}: ${message}`;
  return config.errorAt?.(key, text) ?? new UsageError(text);
}

export const PLAIN_PROMPT = "{task}\n\nWhen you are done, stop and summarise what you changed.";

function instructionsFileOf({ instructions }: ConfigEntry): string | undefined {
  return typeof instructions === "object" ? instructions.replace : instructions || undefined;
}

function mcpFileOf({ mcp }: ConfigEntry): string | undefined {
  return mcp?.toLowerCase() === "repo" ? undefined : mcp;
}

function readMcp(entry: ConfigEntry, root: string): Config["mcpFile"] {
  const file = mcpFileOf(entry);
  if (file === undefined) return undefined;
  const path = join(root, file);
  const servers = readMcpFile(path);
  if (Object.keys(servers).length > 0) return { path, root, servers };
  throw new UsageError(`${path} has no server. Add one under "mcpServers".`);
}

/** Fills in a config's defaults. `entry` already has `extends` applied. */
export function completeConfig(name: string, entry: ConfigEntry, root: string): Config {
  const { extends: _parent, ...own } = entry;
  const flow = (own.flow ?? [stageSchema.parse({ prompt: PLAIN_PROMPT })])
    .map((stage) => ({
      ...stage,
      name: stage.name ?? (stage.command ? `/${stage.command}` : "task"),
    }));
  const file = instructionsFileOf(own);
  const instructions = file && readUserText(join(root, file));
  const replaces = own.instructions === false || typeof own.instructions === "object";
  const conformance = own.conformance ??
    (own.conformanceFile
      ? readJsonc(join(root, own.conformanceFile), conformanceRulesSchema)
      : undefined);
  return {
    ...own,
    name,
    packs: own.packs ?? [],
    flow,
    instructions,
    replacesInstructions: replaces || undefined,
    mcpFile: readMcp(own, root),
    conformance,
  };
}

type Entries = Record<string, ConfigEntry>;

/** Adds a config for each variant, and `bare` to compare them with. Written keys win. */
function withVariants(written: Entries, variants: readonly string[]): Entries {
  if (variants.length === 0) return written;
  const entries: Entries = { bare: {}, ...written };
  for (const variant of variants) {
    const name = matchName(variant, Object.keys(entries)) ?? variant;
    if (name.toLowerCase() === "bare") {
      throw new UsageError(`variants/${variant}: "bare" is the baseline. Rename it.`);
    }
    entries[name] = { packs: [variant], ...entries[name] };
  }
  return entries;
}

/** An entry with `extends` applied. `chain` holds the configs that were passed on the way to it. */
function inherit(
  name: string,
  file: { entries: Entries; source: Source },
  chain: readonly string[] = [name],
): ConfigEntry {
  const entry = file.entries[name];
  if (entry.extends === undefined) return entry;
  const names = Object.keys(file.entries);
  const parent = matchName(entry.extends, names);
  const keys = ["configs", name, "extends"];
  if (parent === undefined) {
    throw errorAt(file.source, keys, unknownName("config", entry.extends, names));
  }
  if (chain.includes(parent)) {
    throw errorAt(file.source, keys, `"${parent}" extends itself. Remove one \`extends\`.`);
  }
  return { ...inherit(parent, file, [...chain, parent]), title: undefined, ...entry };
}

/**
 * The configs in packs/configs.jsonc, and one for each variant. Without that file there is `bare`.
 * `known` has the names of all packs, and of those that are variants.
 */
export function readConfigs(
  root: string,
  known: { all: readonly string[]; variants: readonly string[] },
): Config[] {
  const path = join(root, "packs", "configs.jsonc");
  const source = readJsoncSourceOr(path, { configs: { bare: {} } });
  const entries = withVariants(checkSources([source], configsFileSchema).configs, known.variants);

  return Object.keys(entries).map((name) => {
    const mistake = (keys: KeyPath, message: string): UsageError =>
      errorAt(source, ["configs", name, ...keys], message);
    const entry = inherit(name, { entries, source });
    const packs = (entry.packs ?? []).map((typed, index) => {
      const pack = matchName(typed, known.all);
      if (pack !== undefined) return pack;
      throw mistake(["packs", index], unknownName("pack", typed, known.all));
    });
    const stray = Object.keys(entries[name].wiring ?? {}).find((pack) => !packs.includes(pack));
    if (stray) throw mistake(["wiring"], unknownName("pack", stray, packs));
    const files = { instructions: instructionsFileOf(entry), mcp: mcpFileOf(entry) };
    for (const [key, file] of Object.entries(files)) {
      if (!file || exists(join(root, file))) continue;
      throw mistake([key], `${file} is not in the bench. Create it.`);
    }
    return {
      ...completeConfig(name, { ...entry, packs }, root),
      errorAt: (key, message) => mistake([key], message),
    };
  });
}
