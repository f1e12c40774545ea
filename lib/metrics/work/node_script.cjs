// Calls script.cjs with input.json. Its argument is the folder that holds the packages.

const { readFileSync, writeFileSync } = require("node:fs");
const { argv } = require("node:process");
const { resolve } = require("node:module").createRequire(`${argv[2]}/`);

const load = (name) => import(require("node:url").pathToFileURL(resolve(name)));
const input = JSON.parse(readFileSync("input.json", "utf8"));
require("./script.cjs")(input, load)
  .then((output) => writeFileSync("output.json", JSON.stringify(output)));
