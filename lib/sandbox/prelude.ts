import { BlockedError } from "../system/errors.ts";
import { shellQuote } from "../system/text.ts";
import type { Access, Service, Tunnels } from "./access.ts";
import IN_NODE from "./scripts/forwarder.cjs" with { type: "text" };
import IN_PERL from "./scripts/forwarder.pl" with { type: "text" };
import FUNCTIONS from "./scripts/services.sh" with { type: "text" };

/**
 * Shell lines that start the forwarder inside a sandbox. Most images have Perl and no Node.js, and
 * the machine itself may have only Node.js. It works in the sockets' folder, since the path of a
 * socket may have only about 100 bytes.
 */
function openTunnels({ folder, ports }: Tunnels): string {
  return `(
cd ${shellQuote(folder)} || exit
unset PERL5OPT NODE_OPTIONS
export LC_ALL=C
forward() {
  said=$(exec </dev/null 2>&1; exec "$@" ${ports.join(" ")} &)
  case $said in *listening) exit 0 ;; esac
}
forward perl -e ${shellQuote(IN_PERL)}
forward node -e ${shellQuote(IN_NODE)}
echo "the way to the proxy did not open. It needs perl or node inside the sandbox: $said" >&2
exit 1
) || exit`;
}

/** `nobody`, which every system knows. Some servers, such as PostgreSQL, refuse to run as root. */
export const ORDINARY_ID = 65534;

/** Where services keep their data, in the temp folder. */
export const SERVICES_FOLDER = ".services";

/** Shell lines that export the services' variables, start each in turn, and wait until it is ready. */
function startServices(services: Record<string, Service>): string {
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

/** What was to run beside a program did not start, so the program never ran and is not to blame. */
export class PreludeError extends BlockedError {}

export function hasServices({ services = {} }: Pick<Access, "services">): boolean {
  return Object.keys(services).length > 0;
}

/**
 * The command that runs inside a sandbox before its program, which follows as its arguments. It
 * opens the tunnels, starts the services, and prints an empty line. It is empty if there are none.
 */
export function preludeOf(access: Access): string[] {
  const steps = [];
  if (access.tunnels) steps.push(openTunnels(access.tunnels));
  if (hasServices(access)) steps.push(startServices(access.services!));
  if (steps.length === 0) return [];
  return ["/bin/sh", "-c", [...steps, 'echo; exec "$@"'].join("\n"), "sh"];
}
