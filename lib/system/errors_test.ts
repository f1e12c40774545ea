import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { asFault, BlockedError, UsageError } from "./errors.ts";
import { makeFolder, readTextIfAny, writeText } from "./files.ts";
import { readUserText } from "./user_text.ts";
import { git } from "./git/git.ts";
import { fileLines } from "./lines.ts";
import { tempFolder } from "./places.ts";

function faultOf(action: () => unknown): [number, string] {
  try {
    action();
  } catch (error) {
    const { exitCode, message } = asFault(error);
    return [exitCode, message];
  }
  assert.fail("it did not throw");
}

describe("an error", () => {
  const PHRASES = ["quota exceeded", "No space left on device", "Permission denied", "File exists"];

  it("keeps its own cause, whatever its text holds", async () => {
    using folder = tempFolder();
    for (const text of PHRASES) {
      for (
        const error of [
          new UsageError(`unknown config "${text}"`),
          new BlockedError(`HTTP 429: ${text}`),
        ]
      ) {
        assert.equal(asFault(error), error);
      }
      assert.match(asFault(new TypeError(text)).message, /^unexpected error/);
      const fault = asFault(
        await git(makeFolder(join(folder.path, text)), ["log"]).catch((error) => error),
      );
      assert.deepEqual([fault.exitCode, fault.message.startsWith("git log failed")], [1, true]);
    }
  });

  it("is a full disk by its code, however it is wrapped", () => {
    const full = Object.assign(new Error("kein Platz"), { code: "ENOSPC" });
    const quota = new Error(
      `Disc quota exceeded (os error ${Deno.build.os === "darwin" ? 69 : 122}): writefile 'a'`,
    );
    const wrapped = new UsageError("cannot write", { cause: full });
    for (
      const error of [full, quota, wrapped, new SuppressedError(new Error("tidying up"), full)]
    ) {
      assert.equal(asFault(error).exitCode, 3);
      assert.match(asFault(error).message, /^the disk is full/);
    }
  });

  it("over a path that cannot be used is short, and has no stack", () => {
    using folder = tempFolder();
    const at = (path: string): string => join(folder.path, path);
    Deno.symlinkSync("loop", at("loop"));
    const cases = [["a/".repeat(3000), /shorter one/], ["a".repeat(300), /shorter one/], [
      "loop/a",
      /link/,
    ]] as const;
    for (const [path, advice] of cases) {
      for (const use of [() => writeText(at(`${path}/file`), ""), () => readUserText(at(path))]) {
        const [code, message] = faultOf(use);
        assert.deepEqual(
          [code, message.length < 600, message.includes("\n")],
          [2, true, false],
          message,
        );
        assert.match(message, advice);
      }
    }
  });
});

describe("a file that never ends", () => {
  it("is refused at the limit", () => {
    for (const device of ["/dev/zero", "/dev/urandom"]) {
      for (const read of [readUserText, readTextIfAny]) {
        assert.deepEqual(faultOf(() => read(device)), [
          2,
          `${device}: is over the limit of 16 MiB. Is it the right file?`,
        ]);
      }
      assert.match(faultOf(() => [...fileLines(device)])[1], /not an ordinary file/);
    }
    assert.equal(readUserText("/dev/null"), "");
  });
});
