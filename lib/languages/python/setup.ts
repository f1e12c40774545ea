import type { Trees } from "../language.ts";
import type { SetupSpec } from "../toolchain.ts";
import { addedNeeds, PROJECT_FILES, REQUIREMENTS } from "./project.ts";

export const INSTALL_FILES = [...PROJECT_FILES, ...REQUIREMENTS];

/** A task's set-up names each package, so those that a worker added are installed after it. */
export async function setupAfter(
  setup: SetupSpec | undefined,
  { base, result }: Trees,
): Promise<SetupSpec | undefined> {
  // These install whatever pyproject.toml lists.
  if (/\b(uv sync|poetry install)\b/.test(setup?.command ?? "")) return undefined;
  const added = await addedNeeds(base, result);
  if (added.length === 0) return undefined;
  const folders = setup?.folders ?? [];
  const steps = setup ? [`(${setup.command}\n)`] : [];
  if (!folders.includes(".venv")) {
    steps.push("python3 -m venv --without-pip --system-site-packages .venv");
  }
  // If this machine's pytest is in another virtual environment, the new one does not see it.
  steps.push(`.venv/bin/python -m pip install --retries 1 pytest ${added.join(" ")}`);
  return {
    command: steps.join(" && "),
    files: [...new Set([...setup?.files ?? [], ...INSTALL_FILES])],
    folders: [...new Set([...folders, ".venv"])],
  };
}
