// `deno run validate.ts STEP…` is the same as `flowbench validate STEP…`.
import { main } from "./main.ts";

if (import.meta.main) Deno.exit(await main(["validate", ...Deno.args]));
