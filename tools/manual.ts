// Writes the manual's tables of flags and keys from the code: `deno task manual`.
// A page asks for one with `<!-- table: NAME -->`, and the table ends at `<!-- end -->`.
import { join } from "@std/path";
import { z } from "zod";
import { benchFileSchema } from "../lib/bench/bench.ts";
import { configSchema, rehearseSchema, stageSchema } from "../lib/bench/config_schema.ts";
import { stepPatternSchema } from "../lib/bench/conformance_schema.ts";
import { ownPath } from "../lib/bench/embedded.ts";
import { packManifestSchema } from "../lib/bench/pack_schema.ts";
import { serviceSchema } from "../lib/bench/services.ts";
import { DEFAULT_SETTINGS, userSettingsSchema } from "../lib/bench/settings.ts";
import { oracleSchema, requirementSchema, taskFileSchemaFor } from "../lib/bench/task_schema.ts";
import { METRICS } from "../lib/metrics/registry.ts";
import { groupBy } from "../lib/system/collections.ts";
import { namesIn, writeText } from "../lib/system/files.ts";
import type { Flag } from "../lib/ui/command.ts";
import { COMMANDS } from "../scripts/commands.ts";

type JsonSchema = z.core.JSONSchema.JSONSchema;

/** Help texts are plain: Markdown would take `<out>` for a tag, and `|` for the end of a cell. */
function cell(text: string): string {
  return text.replace(/`[^`]*`|[<*]/g, (found) => found.length > 1 ? found : `\\${found}`)
    .replaceAll("|", "\\|");
}

function table(header: string[], rows: string[][]): string {
  return [header, header.map(() => "-"), ...rows]
    .map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

function jsonSchema(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
}

function keyTable({ properties = {} }: JsonSchema, defaults: Record<string, unknown> = {}): string {
  const keys = Object.entries(properties as Record<string, JsonSchema>)
    .filter(([key]) => key !== "$schema");
  const rows = keys.map(([key, { description, default: own }]) => {
    if (!description) throw new Error(`The key "${key}" has no .describe() in its schema.`);
    const value = defaults[key] ?? own;
    const isWorthSaying = Boolean(value) && typeof value !== "object";
    return [`\`${key}\``, isWorthSaying ? `${description}. Default: ${value}` : description];
  });
  return table(["key", "meaning"], rows);
}

const commands = await Promise.all(
  Object.entries(COMMANDS).map(async ([name, { summary, load }]) => {
    return { name, summary, ...(await load()).command };
  }),
);

function flagRow(name: string, { value, variable, help }: Flag): string[] {
  const flag = [`--${name}`, value].filter(Boolean).join(" ");
  return [`\`${flag}\`${variable ? `, \`${variable}\`` : ""}`, help];
}

/** Each meaning of a flag, with the commands that give it that meaning. */
const flags = [
  ...groupBy(
    commands.flatMap(({ name: command, flags }) =>
      Object.entries(flags).map(([name, flag]) => ({ command, name, row: flagRow(name, flag) }))
    ),
    ({ row }) => row.join(),
  ).values(),
].map((uses) => ({ ...uses[0], takers: uses.map(({ command }) => `\`${command}\``) }));

const sharedFlags = flags.filter(({ takers }) => takers.length >= 4);

function ownFlagRows(): string[][] {
  const own = flags.filter(({ name }) => !sharedFlags.some((shared) => shared.name === name));
  return [...groupBy(own, ({ takers }) => takers.join(", "))].flatMap(([takers, group]) =>
    group.map(({ row }, index) => [index === 0 ? takers : "", ...row])
  );
}

const task = jsonSchema(taskFileSchemaFor(METRICS));

const TABLES: Record<string, string> = {
  commands: table(
    ["command", "does"],
    commands.map(({ name, usage, summary }) => [`\`${`${name} ${usage}`.trim()}\``, summary]),
  ),
  "shared-flags": table(["flag", "meaning"], sharedFlags.map(({ row }) => row)),
  "own-flags": table(["command", "flag", "meaning"], ownFlagRows()),
  settings: keyTable(jsonSchema(userSettingsSchema), DEFAULT_SETTINGS),
  bench: keyTable(jsonSchema(benchFileSchema)),
  config: keyTable(jsonSchema(configSchema)),
  stage: keyTable(jsonSchema(stageSchema)),
  rehearse: keyTable(jsonSchema(rehearseSchema)),
  step: keyTable(jsonSchema(stepPatternSchema)),
  pack: keyTable(jsonSchema(packManifestSchema)),
  task: keyTable(task),
  oracle: keyTable(jsonSchema(oracleSchema)),
  requirement: keyTable(jsonSchema(requirementSchema)),
  service: keyTable(jsonSchema(serviceSchema)),
  trust: keyTable(task.properties!.trust as JsonSchema),
};

export function withCurrentTables(page: string): string {
  return page.replace(/(<!-- table: (\S+) -->)[^]*?(<!-- end -->)/g, (_, start, name, end) => {
    if (!TABLES[name]) throw new Error(`There is no table "${name}".`);
    return [start, TABLES[name], end].join("\n\n");
  });
}

export function manualPages(): string[] {
  const docs = join(ownPath(), "docs");
  return namesIn(docs).filter((name) => name.endsWith(".md")).map((name) => join(docs, name));
}

if (import.meta.main) {
  for (const path of manualPages()) writeText(path, withCurrentTables(Deno.readTextFileSync(path)));
}
