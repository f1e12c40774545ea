// The npm package's entry point. Like the binary, it unpacks the built-in bench into the cache.
import { ownPath, provideEmbeddedBench } from "../lib/bench/embedded.ts";
import { main } from "../main.ts";

const root = ownPath();
provideEmbeddedBench(async () => (await import("./pack_bench.ts")).packBench(root), root);
Deno.exit(await main(Deno.args));
