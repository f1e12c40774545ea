import { z } from "zod";
import { benchFileSchema } from "../../bench/bench.ts";
import { configsFileSchema } from "../../bench/config_schema.ts";
import { packManifestSchema } from "../../bench/pack_schema.ts";
import { userSettingsSchema } from "../../bench/settings.ts";
import { taskFileSchemaFor } from "../../bench/task_schema.ts";
import { METRICS } from "../../metrics/registry.ts";

const SCHEMAS: Record<string, z.ZodType> = {
  bench: benchFileSchema,
  configs: configsFileSchema,
  pack: packManifestSchema,
  task: taskFileSchemaFor(METRICS),
  settings: userSettingsSchema,
};

/** JSON Schemas for editors: path in the bench, to text. */
export function schemaFiles(): Record<string, string> {
  return Object.fromEntries(
    Object.entries(SCHEMAS).map(([name, schema]) => {
      const { required, ...rest } = z.toJSONSchema(schema, {
        io: "input",
        target: "draft-7",
        unrepresentable: "any",
      });
      // A task may take any key from the file that it extends.
      const json = {
        ...rest,
        ...name !== "task" && { required },
        allowComments: true,
        allowTrailingCommas: true,
      };
      return [`schemas/${name}.schema.json`, `${JSON.stringify(json, null, 2)}\n`];
    }),
  );
}
