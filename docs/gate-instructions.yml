# Gates a pull request that edits CLAUDE.md: green if the edit is no worse, and no dearer.
#
# Copy it to .github/workflows/ in a repo whose bench is .flowbench/, with the guide's configs `today`
# and `edited`. Set the secret ANTHROPIC_API_KEY, and the variable FLOWBENCH_PACKAGE to a git URL or
# tarball of flowbench. Each new version of the edit spends up to BUDGET.
name: gate the instructions

on:
  pull_request:
    paths: ["CLAUDE.md"]

permissions:
  contents: read

# Not cancel-in-progress, which would throw paid runs away.
concurrency: instructions-${{ github.ref }}

env:
  FLOWBENCH_PACKAGE: ${{ vars.FLOWBENCH_PACKAGE }}
  BUDGET: 200
  GAP: 15%

jobs:
  gate:
    # A fork's pull request gets no secret.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - run: npm install -g "$FLOWBENCH_PACKAGE"
      - name: Install the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      # HEAD is the pull request, merged. All but its CLAUDE.md comes from the branch that it is for.
      - id: prepare
        run: |
          edit=$(git rev-parse HEAD)
          git checkout -q HEAD^1
          git show "$edit:CLAUDE.md" > .flowbench/packs/edited.md
          if [ -e CLAUDE.md ]; then cat CLAUDE.md; fi > .flowbench/packs/today.md
      # With the same edit and the same bench, it goes on with the runs that it has paid for.
      - id: earlier
        uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/out
          key: flowbench-${{ hashFiles('.flowbench/**') }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: flowbench-${{ hashFiles('.flowbench/**') }}-
      - id: decide
        # Below the job's six hours, so that the runs are still saved.
        timeout-minutes: 330
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          exec flowbench decide today edited --goal no-worse --gate --gap "$GAP" --budget "$BUDGET" \
            --no-draft --bench .flowbench --out "$RUNNER_TEMP/out"
      - id: summary
        if: always()
        run: |
          rm -rf "$RUNNER_TEMP/out/work"
          report="$RUNNER_TEMP/out/results.md"
          if [ -e "$report" ]; then sed '/^---$/q' "$report" >> "$GITHUB_STEP_SUMMARY"; fi
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: ${{ runner.temp }}/out
          key: ${{ steps.earlier.outputs.cache-primary-key }}
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: report, path: "${{ runner.temp }}/out/results.*", overwrite: true }
