import { shellQuote } from "../system/text.ts";
import type { Service } from "./access.ts";
import FUNCTIONS from "./scripts/services.sh" with { type: "text" };

/** `nobody`, which every system knows. Some servers, such as PostgreSQL, refuse to run as root. */
export const ORDINARY_ID = 65534;

/** Where services keep their data, in the temp folder. */
export const SERVICES_FOLDER = ".services";

/** Shell lines that export the services' variables, start each in turn, and wait until it is ready. */
export function startServices(services: Record<string, Service>): string {
  const variables = Object.values(services).flatMap(({ env }) => Object.entries(env));
  const starts = Object.entries(services).flatMap(([name, service]) => [
    `name=${shellQuote(name)}`,
    `command=${shellQuote(service.command)}`,
    `ready=${shellQuote(service.ready)}`,
    `seconds=${Math.ceil(service.timeoutSeconds)}`,
    "start_service",
  ]);
  return [
    ...variables.map(([name, value]) => `export ${name}=${shellQuote(value)}`),
    // In a subshell, so that our variables cannot change the program's.
    `(folder=${SERVICES_FOLDER} user=${ORDINARY_ID}`,
    FUNCTIONS,
    ...starts,
    ") || exit",
  ].join("\n");
}
