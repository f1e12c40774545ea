import { dirname, join } from "@std/path";

/** The program in server/, which Node.js runs. */
export interface ProxySource {
  /** By their path in lib/. */
  files: Record<string, string>;
  /** The npm packages that they import, each with its version. */
  packages: Record<string, string>;
}

export const SERVER = "sandbox/proxy/server";
const SHARED = ["events/tokens.ts"];

let loadEmbedded: (() => Promise<ProxySource>) | undefined;

/** Called by the binary's entry point, which has no source files to read. */
export function provideProxySource(load: () => Promise<ProxySource>): void {
  loadEmbedded = load;
}

export async function proxySource(): Promise<ProxySource> {
  if (loadEmbedded) return await loadEmbedded();
  const lib = join(dirname(decodeURIComponent(new URL(import.meta.url).pathname)), "../..");
  const own = [...Deno.readDirSync(join(lib, SERVER))].map(({ name }) => `${SERVER}/${name}`)
    .filter((path) => /(?<!_test)\.ts$/.test(path)).sort();
  const files = [...own, ...SHARED].map((path) => [path, Deno.readTextFileSync(join(lib, path))]);
  const { imports } = JSON.parse(Deno.readTextFileSync(join(lib, "../deno.json")));
  const packages = Object.entries<string>(imports)
    .filter(([name]) => files.some(([, text]) => text.includes(` "${name}";`)))
    .map(([name, specifier]) => [name, specifier.split("@").at(-1)]);
  return { files: Object.fromEntries(files), packages: Object.fromEntries(packages) };
}
