// Every start of the binary loads this file, so it imports nothing.

/** The program in server/, which Node.js runs. */
export interface ProxySource {
  /** By their path in lib/. */
  files: Record<string, string>;
  /** The npm packages that they import, each with its version. */
  packages: Record<string, string>;
}

export const SERVER = "sandbox/proxy/server";
const SHARED = ["system/tokens.ts"];

let loadEmbedded: (() => Promise<ProxySource>) | undefined;

/** Called by the binary's entry point, which has no source files to read. */
export function provideProxySource(load: () => Promise<ProxySource>): void {
  loadEmbedded = load;
}

export async function proxySource(): Promise<ProxySource> {
  if (loadEmbedded) return await loadEmbedded();
  const inLib = (path: string): URL => new URL(`../../${path}`, import.meta.url);
  const own = [...Deno.readDirSync(inLib(SERVER))].map(({ name }) => `${SERVER}/${name}`)
    .filter((path) => /(?<!_test)\.ts$/.test(path)).sort();
  const files = [...own, ...SHARED].map((path) => [path, Deno.readTextFileSync(inLib(path))]);
  const { imports } = JSON.parse(Deno.readTextFileSync(inLib("../deno.json")));
  const packages = Object.entries<string>(imports)
    .filter(([name]) => files.some(([, text]) => text.includes(` "${name}";`)))
    .map(([name, specifier]) => [name, specifier.split("@").at(-1)]);
  return { files: Object.fromEntries(files), packages: Object.fromEntries(packages) };
}
