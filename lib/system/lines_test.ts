import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import * as fc from "fast-check";
import { createTail, fileLines, streamLines } from "./lines.ts";
import { tempFolder } from "./places.ts";

describe("reading lines", () => {
  it("gives the same lines from a file and from a stream, however the bytes are cut", async () => {
    using scratch = tempFolder();
    const path = join(scratch.path, "lines");
    const line = fc.tuple(
      fc.constantFrom("a", "é", "😀", '{"k":1}'),
      fc.constantFrom(1, 3, 900, 70_000),
    ).map(
      ([text, n]) => text.repeat(n),
    );
    const cases = fc.tuple(
      fc.array(line, { minLength: 1, maxLength: 8 }),
      fc.boolean(),
      fc.integer({ min: 999, max: 99_999 }),
    );
    await fc.assert(
      fc.asyncProperty(cases, async ([lines, closed, chunk]) => {
        const bytes = new TextEncoder().encode(lines.join("\n") + (closed ? "\n" : ""));
        Deno.writeFileSync(path, bytes);
        const chunks = Array.from(
          { length: Math.ceil(bytes.length / chunk) },
          (_, i) => bytes.subarray(i * chunk, (i + 1) * chunk),
        );
        const streamed = [];
        await streamLines(ReadableStream.from(chunks), (batch) => streamed.push(...batch));
        assert.deepEqual([[...fileLines(path)], streamed], [lines, lines]);
      }),
      { seed: 7, numRuns: 40 },
    );
  });

  it("passes a line of over 16 MiB on in pieces, and the next long one whole", async () => {
    const chunk = new TextEncoder().encode("x".repeat(1 << 20));
    const chunks = [...Array(19).fill(chunk), Uint8Array.of(120, 10), ...Array(16).fill(chunk)];
    const lengths = [];
    await streamLines(
      ReadableStream.from(chunks),
      (batch) => lengths.push(...batch.map((line) => line.length)),
    );
    assert.deepEqual(lengths, [17 << 20, 1 << 20, 1 << 20, 1, 16 << 20]);
  });

  it("follows a growing file by whole lines", () => {
    using scratch = tempFolder();
    const [path, tail] = [join(scratch.path, "log"), createTail()];
    const seen = ["one\ntw", "o\n", ""].map((text) => {
      Deno.writeTextFileSync(path, text, { append: true });
      return tail(path);
    });
    assert.deepEqual(seen, [["one"], ["two"], []]);
  });
});
