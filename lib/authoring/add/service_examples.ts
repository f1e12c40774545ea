import { readJsonc } from "../../bench/jsonc_file.ts";
import { type ServicesFile, servicesSchema } from "../../bench/services.ts";
import { UsageError } from "../../system/errors.ts";
import { exists, isFolder } from "../../system/files.ts";
import { matchName, unknownName } from "../../system/suggest.ts";

const POSTGRES = [
  // Debian keeps the server's programs off PATH.
  'for bin in /usr/lib/postgresql/*/bin; do PATH="$bin:$PATH"; done',
  "[ -f PG_VERSION ] || initdb -D . -U postgres -A trust -E UTF8 --no-locale --no-sync || exit",
  "rm -f postmaster.pid",
  "exec postgres -D . -h 127.0.0.1 -k '' -c fsync=off",
];

export const SERVICE_EXAMPLES: ServicesFile = {
  postgres: {
    command: POSTGRES.join("; "),
    ready: "pg_isready",
    env: {
      PGHOST: "127.0.0.1",
      PGPORT: "5432",
      PGUSER: "postgres",
      PGDATABASE: "postgres",
      DATABASE_URL: "postgres://postgres@127.0.0.1:5432/postgres",
    },
  },
  redis: {
    command: "exec redis-server --bind 127.0.0.1 --appendonly yes",
    ready: "redis-cli ping | grep PONG",
    env: { REDIS_URL: "redis://127.0.0.1:6379" },
  },
};

function servicesNamed(item: string): ServicesFile {
  const examples = Object.keys(SERVICE_EXAMPLES);
  const name = matchName(item, examples);
  if (name) return { [name]: SERVICE_EXAMPLES[name] };
  if (exists(item) && !isFolder(item)) return readJsonc(item, servicesSchema);
  throw new UsageError(
    `${unknownName("service", item, examples)}\nOr give a JSON file that defines services.`,
  );
}

/** Reads `--services`: examples by name, and files like a task's `services`, with commas between. */
export function readServices(list: string | undefined): ServicesFile | undefined {
  const items = list?.split(",").map((item) => item.trim()).filter(Boolean) ?? [];
  return items.length > 0 ? Object.assign({}, ...items.map(servicesNamed)) : undefined;
}
