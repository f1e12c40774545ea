import type { SetupSpec, Toolchain } from "./toolchain.ts";

/** A set-up's folder that is a submodule is checked out before the set-up's command runs. */
export function withSubmodules(toolchain: Toolchain, paths: readonly string[]): Toolchain {
  if (paths.length === 0) return toolchain;
  const extended = (setup: SetupSpec | undefined): SetupSpec => ({
    command: setup?.command ?? "true",
    files: setup?.files.length ? setup.files : [".gitmodules"],
    folders: [...paths, ...setup?.folders ?? []],
  });
  const { setup, fallback } = toolchain;
  return {
    ...toolchain,
    setup: extended(setup),
    fallback: fallback && { setup: extended(fallback.setup) },
  };
}
