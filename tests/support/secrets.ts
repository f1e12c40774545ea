import assert from "node:assert/strict";
import { join } from "node:path";
import { walk } from "../../lib/system/files.ts";

export function assertNotStored(cwd: string, secrets: string[]): void {
  for (const file of walk(join(cwd, "runs"))) {
    const text = Deno.readTextFileSync(join(cwd, "runs", file));
    assert.deepEqual(secrets.filter((secret) => text.includes(secret)), [], file);
  }
}
