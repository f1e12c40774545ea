import assert from "node:assert/strict";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../tests/support/flowbench.ts";
import { writeFiles } from "../../tests/support/tiny_bench.ts";
import { benchContext, imageKind, imageSchema } from "./image.ts";

describe("a task's image", () => {
  it("is told to be a name, a Dockerfile or a devcontainer.json", () => {
    const examples = {
      name: ["node:22", "example.test:5000/a/dockerfile:1", "a@sha256:0f"],
      dockerfile: ["Dockerfile", "ci/Dockerfile.test", "ci/test.Dockerfile", "Containerfile"],
      devcontainer: ["devcontainer.json", ".devcontainer.json", "a/devcontainer.json"],
    };
    for (const [kind, images] of Object.entries(examples)) {
      for (const image of images) assert.equal(imageKind(imageSchema.parse(image)), kind);
    }
    for (const image of ["--privileged", "../Dockerfile", "/Dockerfile", ""]) {
      assert.equal(imageSchema.safeParse(image).success, false, image);
    }
  });

  it("is never built from a folder of the bench that holds the answers", () => {
    const exposed = ["Dockerfile", "./Dockerfile", "tasks/Dockerfile", "hidden/a/Dockerfile"];
    const files = [...exposed, "image/Dockerfile"].map((path) => [path, ""]);
    const root = writeFiles(scratch(), Object.fromEntries(files));
    for (const path of exposed) assert.throws(() => benchContext(root, path), /folder of its own/);
    assert.equal(benchContext(root, "image/Dockerfile"), "image");
    assert.equal(benchContext(root, "ci/Dockerfile"), null);
  });
});
