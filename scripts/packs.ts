import { type Bench, isBench, loadBench } from "../lib/bench/bench.ts";
import type { PackManifest } from "../lib/bench/pack_schema.ts";
import { addPack } from "../lib/packs/add/add_pack.ts";
import { loadPack } from "../lib/packs/pack.ts";
import { pinPack } from "../lib/packs/pin.ts";
import type { PluginLoader } from "../lib/packs/plugin.ts";
import { describeSource, isPinned } from "../lib/packs/source.ts";
import { fetchPack, isFetched, remedyFor, verifyPack } from "../lib/packs/store.ts";
import { packTools } from "../lib/packs/tools.ts";
import { installFinder } from "../lib/run/plan/campaign.ts";
import { pluginLoader } from "../lib/run/setup/packs.ts";
import type { BenchSandbox } from "../lib/sandbox/sandbox.ts";
import { asFault, EXIT, UsageError } from "../lib/system/errors.ts";
import { unknownName } from "../lib/system/suggest.ts";
import { columns } from "../lib/system/text.ts";
import { type Args, type Command, FLAGS } from "../lib/ui/command.ts";
import { note, printResult } from "../lib/ui/print.ts";
import { executablesOf, RUN_FLAGS, SANDBOX_FLAGS } from "../lib/ui/run_flags.ts";
import { holdsAnySolution } from "../lib/workspace/answers.ts";
import { sandboxFor } from "./shared/open_campaign.ts";

const TRIED = {
  rehearsed: "rehearsed on the real pack, never with a real model",
  "stand-in": "never run; its wiring was tested on a stand-in",
};

type Row = Pick<PackManifest, "name" | "description" | "source" | "wiring"> & {
  hash: string | null;
  tried: keyof typeof TRIED | null;
  fetched: boolean;
};

function rowOf(pack: PackManifest): Row {
  const { name, description, source, wiring, hash = null, tried = null } = pack;
  return { name, description, source, wiring, hash, tried, fetched: isFetched(pack) };
}

function list(packs: readonly PackManifest[], args: Args): number {
  const rows = packs.map(rowOf);
  const table = rows.map((row) => [
    row.name,
    row.wiring,
    row.fetched ? "here" : "not fetched",
    describeSource(row.source),
    row.tried ? TRIED[row.tried] : "",
  ]);
  printResult(
    args,
    { packs: rows },
    columns([["pack", "wiring", "state", "source", "tried"], ...table]),
  );
  return EXIT.done;
}

function verify(packs: readonly PackManifest[], args: Args): number {
  const rows = packs.map((pack) => ({
    name: pack.name,
    fetched: isFetched(pack),
    faults: isFetched(pack) ? verifyPack(pack) : [],
  }));
  const lines = rows.map(({ name, fetched, faults }, index) => {
    if (faults.length > 0) return `${name}: ${faults.join("; ")}. ${remedyFor(packs[index])}`;
    return `${name}: ${fetched ? "verified" : "not fetched"}`;
  });
  printResult(args, { packs: rows }, lines.join("\n"));
  return rows.some(({ faults }) => faults.length > 0) ? EXIT.failed : EXIT.done;
}

function loaderFor({ root }: Bench, args: Args, sandbox: BenchSandbox): PluginLoader {
  return pluginLoader({ sandbox, install: installFinder(root, executablesOf(args)) });
}

/** One pack that cannot be had does not keep the others out of the cache. */
async function fetchAll(bench: Bench, packs: readonly PackManifest[], args: Args): Promise<number> {
  const sandbox = await sandboxFor(bench, args, { code: "none" });
  const loadPlugin = loaderFor(bench, args, sandbox);
  const codes = [];
  for (const pack of packs) {
    try {
      const intact = isFetched(pack) && verifyPack(pack).length === 0;
      if (!intact || args.values.from) await fetchPack(pack, { from: args.values.from });
      await packTools(await loadPack(pack, loadPlugin), sandbox);
    } catch (error) {
      if (packs.length === 1) throw error;
      const fault = asFault(error);
      note(fault.message);
      codes.push(fault.exitCode);
    }
  }
  return Math.max(list(packs, args), ...codes);
}

/** With no name, it pins each pack whose manifest names a tag, a branch or a range. */
async function pin(bench: Bench, args: Args): Promise<number> {
  const [, name, ref, stray] = args.positionals;
  const packs = name ? [bench.pack(name)] : bench.packs.filter(({ source }) => !isPinned(source));
  if (stray || packs.length === 0) throw new UsageError("Usage: flowbench packs pin NAME [REF]");
  const pinned = [];
  for (const pack of packs) pinned.push(await pinPack(pack, { ref, from: args.values.from }));
  return list(pinned, args);
}

async function add(bench: Bench, args: Args): Promise<number> {
  const [, source, stray] = args.positionals;
  if (!source || stray) throw new UsageError("Usage: flowbench packs add SOURCE");
  if (!isBench(args.values.bench ?? ".")) {
    throw new UsageError(
      "this folder is not a bench. `flowbench init` makes one, or give --bench.",
    );
  }
  const { name, ref, plugin, from } = args.values;
  const { pack, ...added } = await addPack(bench.root, { source, name, ref, plugin, from }, {
    loadPlugin: loaderFor(bench, args, await sandboxFor(bench, args, { code: "none" })),
    holdsSolution: (folder) => holdsAnySolution(folder, bench),
  });
  const { configs, dependencies, leftOut } = added;
  const needsTask = !bench.defaultTask && bench.taskNames.length > 1;
  const task = needsTask ? ` --task ${bench.taskNames[0]}` : "";
  const lines = [
    `Added the pack ${pack.name}: ${describeSource(pack.source)}, with ${pack.wiring} wiring.`,
    ...dependencies.map((one) => `Added the pack ${one}, which it depends on.`),
    ...leftOut.map((path) => `Not loaded: ${path}`),
    `Added to packs/configs.jsonc: ${configs.join(", ")}`,
    `Try it for $0: flowbench run ${configs[0]}${task} --rehearse`,
  ];
  printResult(
    args,
    { pack: rowOf(pack), configs, dependencies, left_out: leftOut },
    lines.join("\n"),
  );
  return EXIT.done;
}

export const command: Command = {
  usage: "add SOURCE | list | fetch NAME… | pin NAME [REF] | verify [NAME…]",
  details:
    `  add     pin a pack and add its configs. SOURCE is a shipped pack's name, a git URL, a folder,
          an npm package, or a marketplace with --plugin
  list    the bench's packs, and how far each has been tried
  fetch   download packs and their programs into the cache, or restore them there
  pin     point a manifest at a commit, tag, branch or version, and record its hash; default: the one it names
  verify  name every file that differs from what was pinned`,
  positionals: [1, Infinity],
  flags: {
    name: { value: "NAME", help: "for add: of the pack and its config; default: its own" },
    ref: { value: "REF", help: "for add: a commit, tag, branch or version; default: the newest" },
    plugin: { value: "NAME", help: "for add: the plugin to take from a marketplace" },
    from: {
      value: "PATH_OR_URL",
      help: "for add, fetch and pin: a local clone, a mirror or an npm tarball",
    },
    claude: RUN_FLAGS.claude,
    ...SANDBOX_FLAGS,
    bench: FLAGS.bench,
    json: FLAGS.json,
  },
  async run(args: Args): Promise<number> {
    const [verb, ...names] = args.positionals;
    const bench = await loadBench(args.values.bench);
    if (verb === "add") return await add(bench, args);
    const misplaced = ["name", "ref", "plugin"].find((flag) => args.values[flag] !== undefined);
    if (misplaced) throw new UsageError(`--${misplaced} is only for \`packs add\`. Leave it out.`);
    if (verb === "pin") return await pin(bench, args);
    const packs = names.length > 0 ? names.map(bench.pack) : bench.packs;
    if (verb === "list") return list(packs, args);
    if (verb === "verify") return verify(packs, args);
    if (verb !== "fetch") {
      throw new UsageError(unknownName("action", verb, ["add", "list", "fetch", "pin", "verify"]));
    }
    if (args.values.from && names.length !== 1) {
      throw new UsageError("--from is the address of one pack. Give its NAME.");
    }
    return await fetchAll(bench, packs, args);
  },
};
