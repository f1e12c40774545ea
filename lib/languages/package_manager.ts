import { fileURLToPath } from "node:url";
import { join } from "@std/path";
import type { Environment } from "../system/environment.ts";
import { readTextIfAny } from "../system/files.ts";
import { homeFolder, tempFolder, which } from "../system/places.ts";
import { runTool } from "../system/shell.ts";

/** What the user has configured for a package manager. Only `registries` holds logins. */
export interface Configured {
  registries: Registry[];
  env?: Environment;
  /** By their path in the install's home. */
  files?: Record<string, string>;
  /** Registries that are folders on this machine, and the like. */
  read?: string[];
}

/** A family of package managers. */
export interface PackageManager {
  /** Matches an install's command, or the name of a file in its folder. */
  usedBy: RegExp;
  configured(): Promise<Configured>;
  /**
   * For one that cannot say where its default registry is, or where a registry keeps its files:
   * a shell line that fetches one small package, and runs none of it. The hosts that it reaches count.
   */
  trial?: string;
  /** Its settings outside the user's home, which a sandbox would show with their logins. */
  settingsFiles?(): string[];
}

/** What a package manager gets where it insists on a token. */
export const STAND_IN_TOKEN = "held-by-flowbench";

export function basicLogin(user: string, password: string): string {
  return `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${user}:${password}`)))}`;
}

function netrcLogin(host: string): string | undefined {
  const text = readTextIfAny(Deno.env.get("NETRC") || join(homeFolder(), ".netrc")) ?? "";
  const entry = text.split(/(?:^|\s)(?:machine|default)\s+/)
    .find((part) => part.split(/\s/)[0] === host);
  const [user, password] = ["login", "password"]
    .map((key) => RegExp(`\\s${key}\\s+"?([^\\s"]+)`).exec(entry ?? "")?.[1]);
  return password && basicLogin(user ?? "", password);
}

/** With the login that the address holds, or else, with `netrc`, the one for its host there. */
export function registryAt(address: string, { netrc = false } = {}): Registry {
  const url = new URL(address);
  const [user, password] = [url.username, url.password].map(decodeURIComponent);
  Object.assign(url, { username: "", password: "" });
  const stored = netrc ? netrcLogin(url.hostname) : undefined;
  return {
    url: url.href.replace(/\/?$/, "/"),
    authorization: user || password ? basicLogin(user, password) : stored,
  };
}

export function urlsIn(text: string): string[] {
  return (text.match(/https?:\/\/[^\s"',|]+/g) ?? []).filter((url) => URL.canParse(url));
}

export function withoutLogins(text: string): string {
  return text.replace(/(https?:\/\/)[^\s"'/]*@/g, "$1");
}

/** The absolute paths in a setting. It may be one path with spaces, or a list. */
export function pathsIn(value: string): string[] {
  return [value, ...value.split(/[\s,|"']+/)]
    .map((word) => word.startsWith("file:///") ? fileURLToPath(word) : word)
    .filter((word) => word.startsWith("/"));
}

export function userConfigPath(...parts: string[]): string {
  return join(Deno.env.get("XDG_CONFIG_HOME") || join(homeFolder(), ".config"), ...parts);
}

/** What a tool prints in an empty folder, where no project can set it up. Empty if it fails. */
export async function askTool(argv: readonly string[]): Promise<string> {
  if (which(argv[0]) === null) return "";
  using empty = tempFolder();
  const { code, stdout } = await runTool(argv, { cwd: empty.path });
  return code === 0 ? stdout : "";
}

export interface Registry {
  /** With no login in it. What lies below it belongs to the registry. */
  url: string;
  /** The value of the header. */
  authorization?: string;
  /** A made-up host that stands for the registry's inside the sandbox, in plain HTTP. */
  alias?: string;
}
