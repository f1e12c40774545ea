import assert from "node:assert/strict";
import { join } from "node:path";
import { parse } from "@std/jsonc";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { ownPath } from "../../bench/embedded.ts";
import { readServices, SERVICE_EXAMPLES } from "./service_examples.ts";

describe("--services", () => {
  it("takes examples and files, in their order", () => {
    const folder = writeFiles(scratch(), { "own.json": { queue: { command: "a", ready: "b" } } });
    const services = readServices(`Redis, ${join(folder, "own.json")}`);
    assert.deepEqual(Object.keys(services), ["redis", "queue"]);
  });

  it("names the mistake in a name or a file", () => {
    assert.throws(() => readServices("postgresql"), /Did you mean "postgres"/);
    const folder = writeFiles(scratch(), { "own.json": { queue: { command: "a" } } });
    assert.throws(() => readServices(join(folder, "own.json")), /own\.json:\d+.*ready/);
  });

  it("has the example that the manual shows", () => {
    const manual = Deno.readTextFileSync(join(ownPath(), "docs/services.md"));
    const shown = parse(`{${/```jsonc\n([^]*?)```/.exec(manual)[1]}}`);
    assert.deepEqual(JSON.parse(JSON.stringify(shown.services)), { redis: SERVICE_EXAMPLES.redis });
  });
});
