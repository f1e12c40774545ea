import { join } from "@std/path";
import { writeText } from "../system/files.ts";
import { LANGUAGES } from "./registry.ts";

/**
 * Writes the files that languages give to every check, and returns the variables that name them.
 */
export function writeCheckFiles(folder: string): Record<string, string> {
  const variables: Record<string, string> = {};
  for (const { checkFiles = {} } of LANGUAGES) {
    for (const [variable, { name, text }] of Object.entries(checkFiles)) {
      variables[variable] = join(folder, name);
      writeText(variables[variable], text);
    }
  }
  return variables;
}
