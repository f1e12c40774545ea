// Runs the tests. End-to-end tests drive a freshly compiled binary, or main.ts with `--source`.
// `--slow` selects tests/slow/.
import { join } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { namesIn } from "../lib/system/files.ts";
import { tempFolder } from "../lib/system/places.ts";
import { trustedShell } from "../lib/system/shell.ts";
import { UNMET_VARIABLE } from "../tests/support/needs.ts";
import { provideNeeds, unmetReport } from "./test_needs.ts";

const root = ownPath();

/** Empty to run from source. CI does that only when asked, never because a compile failed. */
async function binaryUnderTest(): Promise<string> {
  if (Deno.args.includes("--source")) return "";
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

function testArguments(): string[] {
  const passedOn = Deno.args.filter((arg) => !["--slow", "--source"].includes(arg));
  if (passedOn.some((arg) => arg.endsWith(".ts"))) return passedOn;
  if (Deno.args.includes("--slow")) return ["tests/slow/", ...passedOn];
  // Listed one by one, since naming tests/ brings in tests/slow/ whatever `--ignore` says.
  const quick = namesIn(join(root, "tests")).filter((name) => name.endsWith("_test.ts"));
  return ["lib/", ...quick.map((name) => `tests/${name}`), ...passedOn];
}

async function runTests(): Promise<number> {
  const binary = await binaryUnderTest();
  await provideNeeds();
  using notes = tempFolder();
  const unmet = join(notes.path, "unmet.jsonl");
  const { code } = await new Deno.Command(Deno.execPath(), {
    args: ["test", "-A", "--no-check", "--parallel", ...testArguments()],
    cwd: root,
    env: { FLOWBENCH_TEST_BINARY: binary, [UNMET_VARIABLE]: unmet },
  }).spawn().status;
  const report = unmetReport(unmet);
  if (report) console.error(report);
  return code;
}

Deno.exit(await runTests());
