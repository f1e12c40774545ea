// Toolchains that are not detected, each with the flags to try for it.

import { globMatcher } from "../system/globs.ts";
import { shellQuote } from "../system/text.ts";
import type { TestedChange } from "./language.ts";

export interface OtherToolchain {
  name: string;
  /** Matches the path of one of its tests. */
  extension: RegExp;
  /** Globs of the files that say what is to be installed. */
  manifests: string[];
  setup: string;
  makes: string;
  test: string;
}

const JVM = /\.(java|kts?|scala|groovy)$/;

/** Runs a build that writes a report for each class into `folder`, and gathers those. */
function gathering(build: string, folder: string): string {
  return `${build}; code=$?; mkdir "$REPORT"; ` +
    `find . -path "*/${folder}/TEST-*.xml" -exec cp {} "$REPORT" ";"; exit $code`;
}

const TOOLCHAINS: OtherToolchain[] = [{
  name: "Maven",
  extension: JVM,
  manifests: ["**/pom.xml"],
  setup: 'mvn -B -Dmaven.repo.local="$PWD/.m2" -Dmaven.test.failure.ignore test',
  makes: ".m2",
  test: gathering('mvn -B -o -fae -Dmaven.repo.local="$PWD/.m2" test', "surefire-reports"),
}, {
  name: "Gradle",
  extension: JVM,
  manifests: ["**/*.gradle{,.kts}", "gradle/**"],
  setup: "./gradlew -g .gradle-home --no-daemon --no-build-cache test --test-dry-run",
  makes: ".gradle-home",
  test: gathering("./gradlew -g .gradle-home --no-daemon --offline --continue test", "test"),
}, {
  name: ".NET",
  extension: /\.(cs|fs|vb)$/,
  manifests: ["**/*.{csproj,fsproj,vbproj,sln,props}"],
  setup: "dotnet restore --packages .nuget",
  makes: ".nuget",
  test: "dotnet restore --packages .nuget --source .nuget && dotnet test --no-restore",
}, {
  name: "Ruby's Bundler",
  extension: /\.rb$/,
  manifests: ["Gemfile{,.lock}", "*.gemspec"],
  setup: "BUNDLE_PATH=vendor/bundle bundle install",
  makes: "vendor/bundle",
  test: "BUNDLE_PATH=vendor/bundle bundle exec rake",
}, {
  name: "PHP's Composer",
  extension: /\.php$/,
  manifests: ["composer.{json,lock}"],
  setup: "composer install",
  makes: "vendor",
  test: 'vendor/bin/phpunit --log-junit "$REPORT"',
}, {
  name: "Elixir's Mix",
  extension: /\.exs?$/,
  manifests: ["mix.{exs,lock}"],
  setup: "MIX_HOME=.mix mix do local.hex --force, deps.get",
  makes: "deps,.mix",
  test: "MIX_HOME=.mix mix test",
}];

export const OTHER_MANIFESTS: string[] = TOOLCHAINS.flatMap(({ manifests }) => manifests);

export function flagsToTry({ setup, makes, test }: OtherToolchain): string {
  return `--setup ${shellQuote(setup)} --setup-makes ${makes} --test ${shellQuote(test)}`;
}

export function otherToolchainOf(
  { base, tests = [] }: Pick<TestedChange, "base" | "tests">,
): OtherToolchain | undefined {
  return TOOLCHAINS.find(({ extension, manifests }) =>
    tests.some((path) => extension.test(path)) && base.paths.some(globMatcher(manifests))
  );
}
