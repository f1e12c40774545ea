import type { PlantedTest, Planting } from "../language.ts";

const DECLARATION = /^func Test\w*\(\w+ \*testing\.T\)/m;

/** A worker can put another testify in place, through go.mod or the vendor folder. */
function failingTest({ name, message, source }: PlantedTest): string {
  const usesTestify = /^\s*(import )?"github\.com\/stretchr\/testify\/assert"/m.test(source);
  const claim = "\tif assert.Equal(new(testing.T), 1, 2) {\n\t\treturn\n\t}\n";
  return `func Test_${name}(t *testing.T) {\n${usesTestify ? claim : ""}\tt.Fatal("${message}")\n}`;
}

export const planting: Planting = { declaresTests: DECLARATION, failingTest };
