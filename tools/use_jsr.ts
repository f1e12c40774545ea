// Points the @std names in deno.json at the JSR packages, in place of the stand-ins. No source changes.
import { join } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";

const PACKAGES = {
  "@std/cli": "jsr:@std/cli@1.0.32",
  "@std/jsonc": "jsr:@std/jsonc@1.0.2",
  "@std/path": "jsr:@std/path@1.1.6",
  "@std/testing/bdd": "jsr:@std/testing@1.0.20/bdd",
};

const path = Deno.args[0] ?? join(ownPath(), "deno.json");
const text = Object.entries(PACKAGES).reduce(
  (config, [name, target]) =>
    config.replace(new RegExp(`"${name}": "[^"]*"`), `"${name}": "${target}"`),
  Deno.readTextFileSync(path),
);
Deno.writeTextFileSync(path, text);
console.log(
  "deno.json now uses JSR. Run `deno install` to update deno.lock; `git checkout deno.json deno.lock` goes back.",
);
