// pip, uv and Poetry.
import { type Environment, pickVariables } from "../../system/environment.ts";
import { readTextIfAny } from "../../system/files.ts";
import {
  askTool,
  type Configured,
  type PackageManager,
  pathsIn,
  registryAt,
  urlsIn,
  userConfigPath,
  withoutLogins,
} from "../package_manager.ts";

const PIP_KEYS = ["index-url", "extra-index-url", "find-links", "no-index", "trusted-host", "cert"];
const UV_KEYS = ["default-index", "index", "index-url", "extra-index-url", "find-links"];
const UV_SWITCHES = ["UV_INDEX_STRATEGY", "UV_NATIVE_TLS", "UV_OFFLINE"];

function variableFor(tool: string, key: string): string {
  return `${tool}_${key}`.toUpperCase().replaceAll("-", "_");
}

/** pip lists the settings of all its files, each as `section.key='value'`. */
async function pipVariables(): Promise<Environment> {
  const listed = await askTool(["python3", "-m", "pip", "config", "list"]);
  const written = [...listed.matchAll(/^(?:global|install)\.([\w-]+)=['"](.*)['"]$/gm)]
    .filter(([, key]) => PIP_KEYS.includes(key))
    .map(([, key, value]) => [variableFor("pip", key), value.replaceAll("\\n", " ").trim()]);
  const typed = pickVariables(PIP_KEYS.map((key) => variableFor("pip", key)));
  return { ...Object.fromEntries(written), ...typed };
}

async function configured(): Promise<Configured> {
  const uvVariables = [...UV_KEYS.map((key) => variableFor("uv", key)), ...UV_SWITCHES];
  const variables = Object.entries({ ...await pipVariables(), ...pickVariables(uvVariables) });
  const uvFiles = [Deno.env.get("UV_CONFIG_FILE"), userConfigPath("uv/uv.toml"), "/etc/uv/uv.toml"];
  const uvToml = (uvFiles.map((path) => path && readTextIfAny(path)).find(Boolean) ?? "")
    .replace(/^\s*(#|cache-dir\b).*/gm, "");
  const texts = [...variables.map(([, value]) => value), uvToml];
  return {
    // An index keeps its files beside its folder, which is mostly called simple/.
    registries: texts.flatMap(urlsIn).map((url) => registryAt(url, { netrc: true }))
      .map((registry) => ({ ...registry, url: new URL("..", registry.url).href })),
    env: {
      ...Object.fromEntries(variables.map(([name, value]) => [name, withoutLogins(value)])),
      POETRY_KEYRING_ENABLED: "false",
    },
    files: { ".config/uv/uv.toml": withoutLogins(uvToml) },
    read: texts.flatMap(pathsIn),
  };
}

const PIP_DOWNLOAD = "-m pip download --retries 0 --only-binary :all: six";

export const pip: PackageManager = {
  usedBy: /\b(pip3?|pipx|uvx?|poetry|pyproject\.toml|setup\.py|requirements.*\.txt)\b/,
  configured,
  settingsFiles: () => [
    ...["/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml"],
    ...Object.values(pickVariables(["PIP_CONFIG_FILE", "UV_CONFIG_FILE"])),
  ],
  trial: `if python3 -m pip --version; then python3 ${PIP_DOWNLOAD}
    elif uv --version; then uv pip install --only-binary :all: --target packages six
    else python3 -m venv venv && venv/bin/python ${PIP_DOWNLOAD}; fi`,
};
