// Gets what the tests need where that takes no root, and reports what stays missing.
import { fileURLToPath } from "node:url";
import { dirname, join, relative } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { fetchBubblewrap } from "../lib/sandbox/bubblewrap_install.ts";
import { cachedFolder } from "../lib/system/cache.ts";
import { installFromCondaForge } from "../lib/system/conda.ts";
import { makeFolder } from "../lib/system/files.ts";
import { groupBy } from "../lib/system/collections.ts";
import { fileLines } from "../lib/system/lines.ts";
import { pathEntries } from "../lib/system/places.ts";
import { trustedShell } from "../lib/system/shell.ts";
import { isMet, type NeedName, NEEDS } from "../tests/support/needs.ts";

/** Gives the path of a program in the cache, or null. */
type Fetch = () => Promise<string | null>;

async function pipInstallPytest(prefix: string): Promise<void> {
  const $ = trustedShell({ cwd: makeFolder(prefix) });
  await $`python3 -m venv .`;
  await $`${join(prefix, "bin/python3")} -m pip install --retries=1 pytest`;
}

function pytestFrom(way: string, install: (prefix: string) => Promise<void>): Fetch {
  return () =>
    cachedFolder(`build/pytest-from-${way}`, (into) => install(join(into, "env")))
      .then((folder) => join(folder, "env/bin/pytest"), () => null);
}

/** The needs that are small enough to fetch unasked, with the ways to try in order. */
const FETCHES: [NeedName, Fetch][] = [
  ["bwrap", async () => Deno.build.os === "linux" ? await fetchBubblewrap() : null],
  ["pytest", pytestFrom("conda", (prefix) => installFromCondaForge(prefix, "pytest"))],
  ["pytest", pytestFrom("pip", pipInstallPytest)],
];

/** Installs missing programs into the cache, and puts those that work on this process's PATH. */
export async function provideNeeds(): Promise<void> {
  for (const [need, fetch] of FETCHES) {
    const program = isMet(need) ? null : await fetch();
    if (program === null) continue;
    const before = pathEntries();
    Deno.env.set("PATH", [dirname(program), ...before].join(":"));
    if (isMet(need)) console.error(`The tests use ${need} from ${dirname(program)}.`);
    else Deno.env.set("PATH", before.join(":"));
  }
}

/** What `needing` wrote to `record`, for a person. Empty if every need was met. */
export function unmetReport(record: string): string {
  const unmet: { need: NeedName; file: string }[] = [...fileLines(record)]
    .map((line) => JSON.parse(line));
  if (unmet.length === 0) return "";
  const entries = [...groupBy(unmet, ({ need }) => need).values()].map((tests) => {
    const { need } = tests[0];
    const files = new Set(tests.map(({ file }) => relative(ownPath(), fileURLToPath(file))));
    return `  ${need}: ${NEEDS[need].remedy}\n    ${[...files].sort().join("\n    ")}`;
  });
  return ["Some tests in these files were skipped, for want of:", ...entries.sort()].join("\n");
}
