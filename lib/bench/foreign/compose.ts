import { errorAt } from "../source.ts";
import { readYamlSource } from "./data_files.ts";
import { notGiven } from "./task_toml.ts";

/** The variables that Harbor itself gives a Compose file. Any other comes from the user's shell. */
const SET_BY_HARBOR =
  /^(CONTEXT_DIR|MAIN_IMAGE_NAME|NETWORK_MODE|TEST_DIR|CPUS|MEMORY|(HOST|ENV)_\w+_LOGS_PATH)$/;

/** Refuses a task that has a Compose file, and says what in it we do not give. */
export function refuseCompose(path: string): never {
  const source = readYamlSource(path);
  const services = Object(Object(source.value).services);
  const others = Object.keys(services).filter((name) => name !== "main");
  const variables = [...JSON.stringify(services).matchAll(/\$\{(\w+)/g)]
    .map(([, name]) => name)
    .filter((name) => !SET_BY_HARBOR.test(name));
  const needs = [
    others.length > 0 && `more containers (${others.join(", ")})`,
    variables.length > 0 && `variables of this machine (${[...new Set(variables)].join(", ")})`,
  ];
  const need = needs.find(Boolean) || "a container that Compose sets up";
  throw errorAt(source, ["services"], notGiven(need));
}
