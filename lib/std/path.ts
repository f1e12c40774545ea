// Stands in for jsr:@std/path, which not every build machine can reach. See `deno task use-jsr`.
// List only names that the real package has too: it lacks `sep`, `delimiter` and `posix`.
export { basename, dirname, extname, isAbsolute, join, relative, resolve } from "node:path";
