import assert from "node:assert/strict";
import { join } from "@std/path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { documentsNamed } from "./documents.ts";

async function shown(message, files, { limit = 1000, prepare = (_work) => {} } = {}) {
  const work = writeFiles(scratch("work"), { "README.md": "Old.", ...files });
  Deno.utimeSync(join(work, "README.md"), 0, 0);
  prepare(work);
  const documents = await documentsNamed(message, { work, since: new Date(1000), limit });
  return Object.fromEntries(documents.map(({ path, text }) => [path, text]));
}

describe("the documents that the PO reads", () => {
  it("are those that the worker wrote, and names by path, by name or by folder", async () => {
    const files = {
      "docs/my spec.md": "A",
      "docs/plans/plan.md": "B",
      "tickets/1.md": "C",
      "notes.md": "Not named",
      "src/a.js": "code",
    };
    const message = "See `/w/docs/my spec.md`, tickets/, src/a.js, README.md and plan.md.";
    assert.deepEqual(await shown(message, files), {
      "docs/my spec.md": "A",
      "docs/plans/plan.md": "B",
      "tickets/1.md": "C",
    });
  });

  it("keep their samples, and lose their code", async () => {
    const plan =
      "Shows:\n\n```\n45%\n```\n\n- [ ] Step\n\n  ~~~ts\n  secret();\n  ~~~\n\n```py\nsecret";
    const { "plan.md": text } = await shown("plan.md?", { "plan.md": plan });
    assert.match(text, /45%[^]*Step[^]*code left out/);
    assert.doesNotMatch(text, /secret/);
  });

  it("are never a link, and end at the limit", async () => {
    const outside = writeFiles(scratch("outside"), { "brief.md": "Hidden" });
    const prepare = (work) => {
      Deno.symlinkSync(join(outside, "brief.md"), join(work, "link.md"));
      Deno.symlinkSync(outside, join(work, "linked"));
    };
    const message = `link.md linked/brief.md ${outside}/brief.md long.md`;
    assert.deepEqual(await shown(message, { "long.md": "abcdef" }, { limit: 3, prepare }), {
      "long.md": "abc\n[the rest is too long to read]",
    });
  });
});
