// Points the @std names in deno.json at the JSR packages, in place of the stand-ins.
import { join } from "@std/path";
import { ownPath } from "../lib/bench/embedded.ts";

const PACKAGES = {
  "@std/cli": "jsr:@std/cli@1.0.32",
  "@std/jsonc": "jsr:@std/jsonc@1.0.2",
  "@std/path": "jsr:@std/path@1.1.6",
  "@std/testing/bdd": "jsr:@std/testing@1.0.20/bdd",
};

const path = Deno.args[0] ?? join(ownPath(), "deno.json");
let config = Deno.readTextFileSync(path);
for (const [name, target] of Object.entries(PACKAGES)) {
  config = config.replace(new RegExp(`"${name}": "[^"]*"`), `"${name}": "${target}"`);
}
Deno.writeTextFileSync(path, config);
console.log("deno.json now uses JSR. Run `deno install` to update deno.lock.");
console.log("`git checkout deno.json deno.lock` goes back.");
