// Every key of a Harbor task.toml is applied, refused, or only describes the task.
import { z } from "zod";
import { imageName } from "../image.ts";
import { checkSources, errorAt } from "../source.ts";
import { lenient } from "./common.ts";
import { readTomlSource } from "./data_files.ts";

const variables = z.record(z.string(), z.string()).default({});
const timeout_sec = lenient(z.number().positive());
const anything = z.unknown().optional();
const network = {
  network_mode: z.enum(["public", "no-network", "allowlist"]).optional(),
  allowed_hosts: anything,
};
const phase = { timeout_sec, user: z.union([z.string(), z.int()]).optional(), ...network };

function unread<Key extends string>(...keys: Key[]): Record<Key, typeof anything> {
  return Object.fromEntries(keys.map((key) => [key, anything])) as Record<Key, typeof anything>;
}

const taskTomlSchema = z.strictObject({
  ...unread("version", "schema_version", "metadata", "source"),
  artifacts: anything,
  ...unread("steps", "multi_step_reward_strategy"),
  task: z.looseObject({ description: z.string().default("") }).prefault({}),
  agent: z.strictObject(phase).prefault({ timeout_sec: undefined }),
  verifier: z.strictObject({
    ...phase,
    env: variables,
    environment_mode: z.enum(["shared", "separate"]).optional(),
    environment: anything,
  }).prefault({ timeout_sec: undefined }),
  environment: z.strictObject({
    ...network,
    allow_internet: z.boolean().optional(),
    docker_image: imageName.optional(),
    workdir: z.string().startsWith("/").optional(),
    env: variables,
    os: z.enum(["linux", "windows"]).optional(),
    // These size a rented machine. Here every run has this one.
    ...unread("cpus", "memory", "memory_mb", "storage", "storage_mb", "build_timeout_sec"),
    ...unread("gpus", "gpu_types", "tpu", "mcp_servers", "skills_dir", "healthcheck"),
  }).prefault({}),
  solution: z.strictObject({ env: variables }).prefault({}),
});

export type TaskToml = z.infer<typeof taskTomlSchema>;

/** The names of those variables that Harbor would fill in from the user's shell. */
export function takenFromHost(env: Record<string, string>): string {
  return Object.keys(env).filter((name) => env[name].includes("${")).join(", ");
}

export function isRoot(user: string | number): boolean {
  return /^(root|0)(:(root|0))?$/.test(`${user}`);
}

type Need = [key: string, wanted: unknown, what: string];

function needsOf(toml: TaskToml): Need[] {
  const { environment, verifier } = toml;
  const ownVerifier = "a container of its own for the verifier";
  return [
    ["steps", toml.steps, "several steps"],
    ["environment.os", environment.os === "windows", "Windows"],
    ["environment.gpus", environment.gpus, "a GPU"],
    ["environment.tpu", environment.tpu, "a TPU"],
    ["environment.mcp_servers", Object(environment.mcp_servers).length, "MCP servers"],
    ["environment.skills_dir", environment.skills_dir, "skills of its own"],
    ["environment.healthcheck", environment.healthcheck, "a server that starts with it"],
    ["verifier.environment", verifier.environment, ownVerifier],
    ["verifier.environment_mode", verifier.environment_mode === "separate", ownVerifier],
    ...(["environment", "verifier"] as const).map((table): Need => {
      const names = takenFromHost(toml[table].env);
      return [`${table}.env`, names, `variables of this machine (${names})`];
    }),
    ...(["agent", "verifier"] as const).map((table): Need => {
      const { user = "root" } = toml[table];
      return [`${table}.user`, !isRoot(user), `the user ${user}`];
    }),
    ...(["environment", "agent", "verifier"] as const).flatMap((table): Need[] => [
      [`${table}.network_mode`, toml[table].network_mode === "allowlist", "hosts of its own"],
      [`${table}.allowed_hosts`, Object(toml[table].allowed_hosts).length, "hosts of its own"],
    ]),
  ];
}

export function notGiven(what: string): string {
  return `the task needs ${what}, which flowbench does not give. Run it with Harbor.`;
}

export function readTaskToml(path: string): TaskToml {
  const source = readTomlSource(path);
  const toml = checkSources([source], taskTomlSchema);
  const need = needsOf(toml).find(([, wanted]) => wanted);
  if (need === undefined) return toml;
  const [key, , what] = need;
  throw errorAt(source, key.split("."), `${key}: ${notGiven(what)}`);
}

/** The agent and the verifier may each override what the environment says. */
export function hasNetwork(toml: TaskToml, who: "agent" | "verifier"): boolean {
  const mode = toml[who].network_mode ?? toml.environment.network_mode;
  return mode ? mode === "public" : toml.environment.allow_internet !== false;
}
