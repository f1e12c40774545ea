// Gets what the tests need where that takes no root, and reports what stays missing.
import { fileURLToPath } from "node:url";
import { join, relative } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";
import { cachedFolder } from "../lib/system/cache.ts";
import { makeFolder, namesIn } from "../lib/system/files.ts";
import { groupBy } from "../lib/system/group_by.ts";
import { fileLines } from "../lib/system/lines.ts";
import { pathEntries } from "../lib/system/places.ts";
import { trustedShell } from "../lib/system/shell.ts";
import { isMet, type NeedName, NEEDS } from "../tests/support/needs.ts";
import { installFromCondaForge } from "./conda.ts";

/** Puts programs into `<prefix>/bin`, or throws. */
type Installer = (prefix: string) => Promise<void>;

async function unpackBubblewrap(prefix: string): Promise<void> {
  const $ = trustedShell({ cwd: makeFolder(prefix) });
  await $`apt-get download bubblewrap`;
  await $`dpkg-deb --extract ${namesIn(prefix)[0]} .`;
  await $`mv usr/bin bin`;
}

async function pipInstallPytest(prefix: string): Promise<void> {
  const $ = trustedShell({ cwd: makeFolder(prefix) });
  await $`python3 -m venv .`;
  await $`${join(prefix, "bin/python3")} -m pip install --retries=1 pytest`;
}

/** The needs that are small enough to fetch unasked, each with the ways to try in order. */
const INSTALLERS: Partial<Record<NeedName, Record<string, Installer>>> = {
  bwrap: Deno.build.os !== "linux" ? {} : {
    apt: unpackBubblewrap,
    conda: (prefix) => installFromCondaForge(prefix, "bubblewrap"),
  },
  pytest: {
    conda: (prefix) => installFromCondaForge(prefix, "pytest"),
    pip: pipInstallPytest,
  },
};

/** Leaves PATH as it was unless the installed programs meet the need. */
async function tryInstaller(need: NeedName, way: string, install: Installer): Promise<void> {
  const key = `build/${need}-from-${way}`;
  const folder = await cachedFolder(key, (into) => install(join(into, "env"))).catch(() => null);
  if (folder === null) return;
  const before = pathEntries();
  Deno.env.set("PATH", [join(folder, "env/bin"), ...before].join(":"));
  if (isMet(need)) console.error(`The tests use ${need} from ${folder}.`);
  else Deno.env.set("PATH", before.join(":"));
}

/** Installs missing programs into the cache, and puts them on this process's PATH. */
export async function provideNeeds(): Promise<void> {
  for (const need of Object.keys(INSTALLERS) as NeedName[]) {
    for (const [way, install] of Object.entries(INSTALLERS[need]!)) {
      if (isMet(need)) break;
      await tryInstaller(need, way, install);
    }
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
