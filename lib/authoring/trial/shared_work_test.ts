import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { SharedWork } from "./shared_work.ts";

describe("shared work", () => {
  it("is done once while it is in use, and forgotten afterwards", async () => {
    const shared = new SharedWork(2);
    const done = [];
    for (const key of ["a", "b", "a", "c", "a", "b"]) {
      await shared.once([key], () => Promise.resolve(done.push(key)));
    }
    assert.deepEqual(done, ["a", "b", "c", "b"]);
  });

  it("does not repeat a failure", async () => {
    const shared = new SharedWork();
    await assert.rejects(shared.once("install", () => Promise.reject(new Error("first"))));
    await assert.rejects(shared.once("install", () => Promise.resolve(1)), /first/);
  });
});
