import { createHash } from "node:crypto";
import { join } from "@std/path";

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

/** 64 bits of SHA-256: these hashes tell versions apart, and people read them. */
export function shortHash(data: string | Uint8Array): string {
  return sha256(data).slice(0, 16);
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same for equal values, whatever the order of their keys. */
export function hashValue(value: unknown): string {
  return shortHash(JSON.stringify(value, sortKeys));
}

/** A link counts as its target's name. */
export function hashFile(path: string): string {
  if (Deno.lstatSync(path).isSymlink) return sha256(`link:${Deno.readLinkSync(path)}`);
  return sha256(Deno.readFileSync(path));
}

/** A SHA-256 for each listed file. */
export function hashEach(root: string, paths: readonly string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => [path, hashFile(join(root, path))]));
}
