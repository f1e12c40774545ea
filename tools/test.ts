// Runs the tests. End-to-end tests drive a freshly compiled binary, or main.ts with `--source`.
// `--unit` selects only those in lib/, and `--slow` only those in tests/slow/.
import { pathToFileURL } from "node:url";
import { join } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { distinct, groupBy } from "../lib/system/collections.ts";
import { namesIn, walk, writeText } from "../lib/system/files.ts";
import { tempFolder } from "../lib/system/places.ts";
import { trustedShell } from "../lib/system/shell.ts";
import { UNMET_VARIABLE } from "../tests/support/needs.ts";
import { provideNeeds, unmetReport } from "./test_needs.ts";

const root = ownPath();

/** Empty to run from source. CI does that only when asked, never because a compile failed. */
async function binaryUnderTest(): Promise<string> {
  if (Deno.args.includes("--source") || Deno.args.includes("--unit")) return "";
  const given = Deno.env.get("FLOWBENCH_TEST_BINARY");
  if (given) return given;
  const binary = join(root, "dist", "flowbench");
  const $ = trustedShell({ cwd: root });
  console.error("Compiling the binary that the end-to-end tests drive...");
  try {
    await $`${Deno.execPath()} run -A tools/compile.ts --output ${binary}`;
    return binary;
  } catch (error) {
    if (Deno.env.get("CI")) throw error;
    console.error(
      "This machine builds none (`deno task compile` says why), so they run from source.",
    );
    return "";
  }
}

/**
 * Deno loads the product anew for each file, which takes longer than most unit tests do. So this
 * writes one file for each folder of lib/, which imports that folder's tests.
 */
function unitTests(into: string): string[] {
  const files = walk(join(root, "lib")).filter((path) => path.endsWith("_test.ts"));
  // Those of the sandbox take longest, so they start first.
  const longestFirst = [...files.filter((path) => path.startsWith("sandbox/")), ...files];
  return [...groupBy(distinct(longestFirst), (path) => path.split("/")[0])].map(
    ([folder, paths]) => {
      const urls = paths.map((path) => JSON.stringify(pathToFileURL(join(root, "lib", path))));
      const entry = join(into, `${folder}_test.ts`);
      // Not `await import`: if that fails, Deno runs the tests before it and reports no fault.
      writeText(entry, urls.map((url) => `import ${url};\n`).join(""));
      return entry;
    },
  );
}

function testArguments(scratch: string): string[] {
  const passedOn = Deno.args.filter((arg) => !["--slow", "--unit", "--source"].includes(arg));
  if (passedOn.some((arg) => arg.endsWith(".ts"))) return passedOn;
  if (Deno.args.includes("--slow")) return ["tests/slow/", ...passedOn];
  if (Deno.args.includes("--unit")) return [...unitTests(scratch), ...passedOn];
  // Listed one by one, since naming tests/ brings in tests/slow/ whatever `--ignore` says.
  const quick = namesIn(join(root, "tests")).filter((name) => name.endsWith("_test.ts"));
  return [...quick.map((name) => `tests/${name}`), ...unitTests(scratch), ...passedOn];
}

async function runTests(): Promise<number> {
  const binary = await binaryUnderTest();
  await provideNeeds();
  using notes = tempFolder();
  const unmet = join(notes.path, "unmet.jsonl");
  // The sandbox's unit tests mostly wait, so they get a job beyond the cores.
  const jobs = navigator.hardwareConcurrency + Number(Deno.args.includes("--unit"));
  const { code } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "-A", "--no-check", "--parallel", ...testArguments(notes.path)],
    cwd: root,
    env: {
      FLOWBENCH_TEST_BINARY: binary,
      [UNMET_VARIABLE]: unmet,
      DENO_JOBS: Deno.env.get("DENO_JOBS") ?? String(jobs),
    },
  }).spawn().status;
  const report = unmetReport(unmet);
  if (report) console.error(report);
  return code;
}

Deno.exit(await runTests());
