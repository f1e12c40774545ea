import { isAbsolute } from "@std/path";
import type { Cli } from "../agents/cli.ts";
import { NETWORK_VARIABLES, pickVariables } from "../system/environment.ts";
import { type Redactor, secretsIn } from "../system/secrets.ts";
import { extendWorkspace, type Workspace } from "../workspace/workspace.ts";
import type { Role } from "../campaign/plan_run.ts";

/** Variables whose value is a file or folder that the CLI must be able to read. */
const NAMES_A_FILE = /CERT|_CA_?|CREDENTIALS|_FILE$|CLIENT_KEY$/;

/** Variables with which clients are pointed at another address for their model. */
const NAMES_AN_ENDPOINT = /_(BASE_URL|API_BASE)$|^AWS_ENDPOINT_URL/;

interface ConnectOptions {
  workspace: Workspace;
  /** The URL of a rehearsal's model. With one, none of the user's variables is passed on. */
  scripted: string | null;
  /** The variables that the user's settings pass on. */
  passEnv: readonly string[];
  redactor: Redactor;
}

/** Gives a CLI the variables and files that it needs to reach its model. */
export async function connectCli(
  role: Role,
  { workspace, scripted, passEnv, redactor }: ConnectOptions,
): Promise<Cli> {
  const connection = await role.agent.connect({ ...role, place: workspace, scripted, redactor });
  const passed = scripted === null ? pickVariables([...NETWORK_VARIABLES, ...passEnv]) : {};
  const env = { ...passed, ...workspace.env, ...connection.env };
  env.PATH = [...connection.bins ?? [], env.PATH].join(":");
  redactor.add(secretsIn(env));
  const files = Object.entries(env)
    .filter(([name, value]) => NAMES_A_FILE.test(name) && isAbsolute(value))
    .map(([, path]) => path);
  const named = Object.entries({ ...passed, ...connection.env })
    .filter(([name]) => NAMES_AN_ENDPOINT.test(name))
    .map(([, url]) => url);
  const endpoints = scripted === null ? [...connection.endpoints ?? [], ...named] : [scripted];
  const { install, model } = { ...role, ...connection.standIn };
  const read = [...install.paths, install.executable, ...connection.paths, ...files];
  const refreshLogin = async (): Promise<void> => await connection.refresh?.();
  return {
    ...role,
    install,
    model,
    workspace: extendWorkspace(workspace, { read, env }),
    endpoints,
    redactor,
    refreshLogin,
  };
}
