// How a repo is built and tested, as `task add` and `mine` take it.
import type { BuildOptions } from "../../lib/authoring/add/add_task.ts";
import { readServices } from "../../lib/authoring/add/service_examples.ts";
import { workPath } from "../../lib/bench/fields.ts";
import { RESULT_FORMATS } from "../../lib/bench/task_schema.ts";
import { UsageError } from "../../lib/system/errors.ts";
import { matchName, unknownName } from "../../lib/system/suggest.ts";
import type { Args } from "../../lib/ui/command.ts";
import { IMAGE_RULE, imageSchema } from "../../lib/bench/image.ts";

export const BUILD_FLAGS = {
  "test": {
    value: "COMMAND",
    help: "runs the tests; it may print TAP, or write JUnit XML to $REPORT",
  },
  "format": {
    value: "NAME",
    help: `how to read --test: ${RESULT_FORMATS.join(", ")}; default: detected`,
  },
  "test-files": {
    value: "GLOBS",
    help: "which files are tests, if they are not named as usual; with commas between",
  },
  "setup": { value: "COMMAND", help: "installs the dependencies; or none" },
  "setup-makes": {
    value: "PATHS",
    help: "the folders and files that --setup makes, with commas between",
  },
  "image": {
    value: "IMAGE",
    help: "runs it all in a container: an image's name, a Dockerfile or devcontainer.json",
  },
  "typecheck": { value: "COMMAND", help: "must exit with 0; or none" },
  "services": {
    value: "LIST",
    help: "servers that the tests need: postgres, redis or a JSON file; with commas between",
  },
};

/** Splits at commas, except for those in a glob's braces. */
export function pathList(text: string | undefined): string[] | undefined {
  return text?.split(/,(?![^{]*\})/).map((item) => item.trim().replace(/^\.\/|\/+$/g, ""));
}

export function buildOptions({ values }: Args): BuildOptions {
  const { test, setup, typecheck } = values;
  const format = values.format === undefined
    ? undefined
    : matchName(values.format, RESULT_FORMATS) as BuildOptions["format"];
  if (values.format && !format) {
    throw new UsageError(unknownName("format", values.format, RESULT_FORMATS));
  }
  const testFiles = pathList(values["test-files"]);
  const setupMakes = pathList(values["setup-makes"]);
  const outside = [...testFiles ?? [], ...setupMakes ?? []].find((path) =>
    !workPath.safeParse(path).success
  );
  if (outside !== undefined) {
    throw new UsageError(`"${outside}" is not a path inside the repo. Give one with no "..".`);
  }
  const { image } = values;
  if (image !== undefined && !imageSchema.safeParse(image).success) {
    throw new UsageError(`--image is "${image}". Give ${IMAGE_RULE}.`);
  }
  const services = readServices(values.services);
  return { image, services, test, format, testFiles, setup, setupMakes, typecheck };
}
