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
import { readJsonc, readJsoncSource } from "./jsonc_file.ts";
import { checkSources, errorAt } from "./source.ts";

export interface Config extends Omit<ConfigEntry, "extends" | "flow"> {
  name: string;
  packs: string[];
  flow: FlowStage[];
  /** The text of the `instructions` file. */
  instructions?: string;
  /** For a value that only the agent can judge: an error with its file and line. */
  errorAt?(key: keyof ConfigEntry, message: string): UsageError;
}

const PLAIN_PROMPT = "{task}\n\nWhen you are done, stop and summarise what you changed.";

/** Fills in a config's defaults. `entry` is what the bench says of it, with `extends` applied. */
export function completeConfig(name: string, entry: ConfigEntry, root: string): Config {
  const { extends: _parent, ...own } = entry;
  const flow = (own.flow ?? [stageSchema.parse({ prompt: PLAIN_PROMPT })])
    .map((stage) => ({
      ...stage,
      name: stage.name ?? (stage.command ? `/${stage.command}` : "task"),
    }));
  const instructions = own.instructions && readUserText(join(root, own.instructions));
  const conformance = own.conformance ??
    (own.conformanceFile
      ? readJsonc(join(root, own.conformanceFile), conformanceRulesSchema)
      : undefined);
  return { ...own, name, packs: own.packs ?? [], flow, instructions, conformance };
}

/** The configs in packs/configs.jsonc, and one for each variant. Without that file, or with variants, there is `bare`. */
export function readConfigs(
  root: string,
  known: { all: readonly string[]; variants: readonly string[] },
): Config[] {
  const path = join(root, "packs", "configs.jsonc");
  const source = exists(path)
    ? readJsoncSource(path)
    : { path, value: { configs: { bare: {} } }, lineOf: () => 1 };
  const written = checkSources([source], configsFileSchema).configs;
  const configs: Record<string, ConfigEntry> = {
    ...known.variants.length > 0 && { bare: {} },
    ...written,
  };
  for (const variant of known.variants) {
    const name = matchName(variant, Object.keys(configs)) ?? variant;
    if (name.toLowerCase() === "bare") {
      throw new UsageError(`variants/${variant}: "bare" is the baseline. Rename it.`);
    }
    configs[name] = { packs: [variant], ...configs[name] };
  }
  const names = Object.keys(configs);

  const inherit = (name: string, heirs: string[]): ConfigEntry => {
    const entry = configs[name];
    if (entry.extends === undefined) return entry;
    const parent = matchName(entry.extends, names);
    const place = ["configs", name, "extends"];
    if (parent === undefined) {
      throw errorAt(source, place, unknownName("config", entry.extends, names));
    }
    if (heirs.includes(parent)) {
      throw errorAt(source, place, `"${parent}" extends itself. Remove one \`extends\`.`);
    }
    return { ...inherit(parent, [...heirs, parent]), ...entry };
  };

  return names.map((name) => {
    const entry = inherit(name, [name]);
    const packs = entry.packs?.map((typed, index) => {
      const pack = matchName(typed, known.all);
      if (pack !== undefined) return pack;
      throw errorAt(
        source,
        ["configs", name, "packs", index],
        unknownName("pack", typed, known.all),
      );
    });
    const stray = Object.keys(configs[name].wiring ?? {}).find((pack) => !packs?.includes(pack));
    if (stray) {
      throw errorAt(source, ["configs", name, "wiring"], unknownName("pack", stray, packs ?? []));
    }
    if (entry.instructions && !exists(join(root, entry.instructions))) {
      throw errorAt(
        source,
        ["configs", name, "instructions"],
        `${entry.instructions} is not in the bench. Create it.`,
      );
    }
    return {
      ...completeConfig(name, { ...entry, packs }, root),
      errorAt: (key, message) => errorAt(source, ["configs", name, key], message),
    };
  });
}
