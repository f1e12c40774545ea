import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "@std/testing/bdd";
import { scratch } from "../../../tests/support/flowbench.ts";
import { writeFiles } from "../../../tests/support/tiny_bench.ts";
import { devcontainerImage } from "./task_image.ts";

const PLACE = ".devcontainer/devcontainer.json";

function imageOf(files) {
  return devcontainerImage(writeFiles(scratch(), files), "devcontainer.json");
}

describe("a devcontainer.json", () => {
  it("is found in either usual place, as editors save it", () => {
    const saved = '\uFEFF// Node\r\n{ "image": "node:22", }\r\n';
    assert.equal(imageOf({ [PLACE]: saved }), "node:22");
    assert.equal(imageOf({ ".devcontainer.json": saved }), "node:22");
  });

  it("gives its build with paths from its own folder", () => {
    const build = { dockerfile: "Dockerfile", context: "..", args: { V: "1" }, target: "dev" };
    const repo = writeFiles(scratch(), { [PLACE]: { build }, ".devcontainer/Dockerfile": "" });
    assert.deepEqual(devcontainerImage(repo, PLACE), {
      ...build,
      dockerfile: join(repo, ".devcontainer/Dockerfile"),
      context: repo,
    });
  });

  it("gets the default of each local variable, and never the user's value", () => {
    const build = { dockerfile: "D", args: { TZ: "${localEnv:TZ:UTC}", DIR: "${localEnv:HOME}" } };
    const files = { [PLACE]: { build }, ".devcontainer/D": "" };
    assert.deepEqual(imageOf(files).args, { TZ: "UTC", DIR: "" });
    assert.equal(imageOf({ [PLACE]: { image: "node:${localEnv:NODE:22}" } }), "node:22");
    const unknown = { [PLACE]: { image: "node:${containerEnv:NODE}" } };
    assert.throws(() => imageOf(unknown), /image[^]*Give the task a Dockerfile/);
  });

  it("is refused, by the key, if it asks for more than an image", () => {
    const file = { image: "node:22", features: { go: {} }, containerEnv: {} };
    assert.throws(() => imageOf({ [PLACE]: file }), /has features, which .* give node:22 as/);
  });

  it("is refused if it is missing, needs Compose, or would build from outside the repo", () => {
    assert.throws(() => imageOf({}), /the repo has no/);
    assert.throws(() => imageOf({ [PLACE]: { dockerComposeFile: "a.yml" } }), /not run Compose/);
    const outside = { [PLACE]: { dockerFile: "D", context: "../.." }, ".devcontainer/D": "" };
    assert.throws(() => imageOf(outside), /not in the repo/);
  });
});
