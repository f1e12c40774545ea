// Runs the tests. End-to-end tests drive a freshly compiled binary; `--slow` selects tests/slow/.
import { join } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { namesIn } from "../lib/system/files.ts";
import { tempFolder } from "../lib/system/places.ts";
import { UNMET_VARIABLE } from "../tests/support/needs.ts";
import { provideNeeds, unmetReport } from "./test_needs.ts";

const root = ownPath();

/** Empty if this machine cannot compile, which CI must never accept. */
async function binaryUnderTest(): Promise<string> {
  const given = Deno.env.get("FLOWBENCH_TEST_BINARY");
  if (given) return given;
  const binary = join(root, "dist", "flowbench");
  console.error("Compiling the binary that the end-to-end tests drive...");
  const args = ["run", "-A", "tools/compile.ts", "--output", binary];
  const { success, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: root }).output();
  if (success) return binary;
  if (Deno.env.get("CI")) throw new Error(new TextDecoder().decode(stderr));
  console.error(
    "This machine builds none (`deno task compile` says why), so they run from source.",
  );
  return "";
}

function testArguments(): string[] {
  const passedOn = Deno.args.filter((arg) => arg !== "--slow");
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
