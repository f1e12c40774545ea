import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { readTextIfAny } from "../../lib/system/files.ts";
import { homeFolder } from "../../lib/system/places.ts";
import { runTool } from "../../lib/system/shell.ts";
import { scratch } from "./flowbench.ts";
import { FAR_LOOPBACK } from "./loopback.ts";
import { npmTarball } from "./stand_in_packs.ts";
import { TINY_TASK, writeFiles } from "./tiny_bench.ts";

export const TOKEN = "dummy-registry-token-5b1e";

/** Serves `files` by their path. With `login`, only to a request whose header holds that. */
export function fileServer(files: Record<string, unknown> = {}, login?: string) {
  const requests: string[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, (request) => {
    const path = decodeURIComponent(new URL(request.url).pathname);
    requests.push(`${request.method} ${path}`);
    if (login && request.headers.get("authorization") !== login) {
      return new Response("log in", { status: 401 });
    }
    const file = files[path];
    if (file === undefined) return new Response("not found", { status: 404 });
    if (file instanceof Response) return file.clone();
    return file instanceof Uint8Array ? new Response(file) : Response.json(file);
  });
  server.unref();
  return {
    url: `http://127.0.0.1:${server.addr.port}`,
    files,
    requests,
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}

/** The files of a registry at `url`/npm/ that has one package, whose export is 2. */
export async function npmFiles(url: string, name: string) {
  const manifest = { name, version: "1.0.0" };
  const bytes = Deno.readFileSync(
    await npmTarball(manifest, { "index.js": "module.exports = 2;" }),
  );
  const path = `/npm/${name}/-/${name.split("/").at(-1)}-1.0.0.tgz`;
  const dist = { tarball: url + path, shasum: createHash("sha1").update(bytes).digest("hex") };
  const versions = { "1.0.0": { ...manifest, dist } };
  return { [`/npm/${name}`]: { name, "dist-tags": { latest: "1.0.0" }, versions }, [path]: bytes };
}

/** The random word keeps an earlier install in the cache from serving it. */
export function taskWith(command, folders = ["node_modules"]) {
  const setup = {
    command: `: ${crypto.randomUUID()}; ${command}`,
    files: ["package.json"],
    folders,
  };
  return { "tasks/greet.jsonc": { ...TINY_TASK, setup } };
}

/** The tests' own .npmrc stays in force, since flowbench installs its tools with it. */
export function userWithLogin({ url }) {
  const own = readTextIfAny(join(homeFolder(), ".npmrc")) ?? "";
  const lines = [
    own,
    `@corp:registry=${url}/npm/`,
    `${url.replace(/^\w+:/, "")}/npm/:_authToken=\${NPM_TOKEN}`,
  ];
  const HOME = writeFiles(scratch("home"), { ".npmrc": lines.join("\n") });
  return { HOME, npm_config_userconfig: "", NPM_TOKEN: TOKEN };
}

/** `pack` is a shell line that makes the file `out` of these files. */
export async function archive(files, pack) {
  const cwd = writeFiles(scratch(), files);
  assert.equal((await runTool(["sh", "-c", pack], { cwd })).code, 0);
  return Deno.readFileSync(join(cwd, "out"));
}

export function zip(files) {
  const script =
    "import sys, zipfile; z = zipfile.ZipFile('out', 'w'); [*map(z.write, sys.argv[1:])]; z.close()";
  return archive(files, `python3 -c "${script}" ${Object.keys(files).join(" ")}`);
}

interface Release {
  /** By default, long ago. */
  date?: string;
  manifest?: object;
  files: Record<string, unknown>;
}

/** A registry with these releases, by `name@version`, and the variables of a user who has it. */
export async function npmRegistry(releases: Record<string, Release>) {
  const server = fileServer();
  for (const [id, { date = "2020-01-01", manifest: more, files }] of Object.entries(releases)) {
    const [, name, version] = /^(.+)@(.+)$/.exec(id)!;
    const manifest = { name, version, ...more };
    const bytes = Deno.readFileSync(await npmTarball(manifest, files));
    const path = `/npm/${name}/-/${version}.tgz`;
    const dist = {
      tarball: server.url + path,
      shasum: createHash("sha1").update(bytes).digest("hex"),
    };
    const { versions, time } = server.files[`/npm/${name}`] ?? {};
    server.files[path] = bytes;
    server.files[`/npm/${name}`] = {
      name,
      "dist-tags": { latest: version },
      versions: { ...versions, [version]: { ...manifest, dist } },
      time: { ...time, [version]: new Date(date).toISOString() },
    };
  }
  return { ...server, env: { ...userWithLogin(server), NO_PROXY: FAR_LOOPBACK } };
}

/** A name that no earlier install in the cache has used. */
export function freshPackage(name: string): string {
  return `@corp/${name}-${crypto.randomUUID().slice(0, 8)}`;
}
