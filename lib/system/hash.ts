import { createHash } from "node:crypto";
import { join } from "@std/path";

/** 64 bits of SHA-256: these hashes tell versions apart, and people read them. */
export function shortHash(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex").slice(0, 16);
}

export function sha256(data: string | Uint8Array): string {
  return createHash("sha256").update(data).digest("hex");
}

function sortKeys(_key: string, value: unknown): unknown {
  if (value === null || typeof value !== "object" || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The same for equal values, whatever the order of their keys. */
export function hashValue(value: unknown): string {
  return shortHash(JSON.stringify(value, sortKeys));
}

/** A SHA-256 for each listed file; a link counts as its target's name. */
export function hashEach(root: string, paths: readonly string[]): Record<string, string> {
  return Object.fromEntries(paths.map((path) => {
    const full = join(root, path);
    return [
      path,
      sha256(
        Deno.lstatSync(full).isSymlink
          ? `link:${Deno.readLinkSync(full)}`
          : Deno.readFileSync(full),
      ),
    ];
  }));
}
