import { pathEntries } from "../../lib/system/places.ts";
import { scratch } from "./flowbench.ts";
import { writeFiles } from "./tiny_bench.ts";

/** An environment whose bubblewrap is there, and fails as it does where user namespaces are off. */
export function brokenSandbox(): Record<string, string> {
  const bin = writeFiles(scratch(), {
    bwrap: "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n",
  });
  return { PATH: [bin, ...pathEntries()].join(":"), FLOWBENCH_REQUIRE_SANDBOX: "" };
}
