# Asks two questions each week: has the model got worse, and is the newest CLI safe to use?
#
# Copy it to .github/workflows/ in a repo whose bench is .flowbench/, with two configs: `pinned`, whose
# agentVersion is the CLI that the team uses, and `newest`, the same without that key. Set the secret
# ANTHROPIC_API_KEY, and the variable FLOWBENCH_PACKAGE to a git URL or tarball of flowbench.
# Each question spends up to BUDGET, every week.
name: weekly questions

on:
  schedule: [{ cron: "0 2 * * 1" }]
  workflow_dispatch:

permissions:
  actions: read
  contents: read

concurrency: weekly-questions

env:
  FLOWBENCH_PACKAGE: ${{ vars.FLOWBENCH_PACKAGE }}
  BUDGET: 200
  GAP: 15%

jobs:
  ask:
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
      - run: npm install -g @anthropic-ai/claude-code
      # From an artifact, since a cache is dropped after a week without use.
      - id: earlier
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=decisions" \
            --jq '[.artifacts[] | select(.expired | not)][0].workflow_run.id // empty')
          mkdir -p "$RUNNER_TEMP/out"
          if [ -z "$run" ]; then exit; fi
          gh run download "$run" --name decisions --dir "$RUNNER_TEMP"
          tar -xzf "$RUNNER_TEMP/decisions.tgz" -C "$RUNNER_TEMP"
      # It comes first, so that last week's runs are the baseline, and not today's.
      - id: model
        timeout-minutes: 110
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          if [ ! -e "$RUNNER_TEMP/out/decide.json" ]; then exit; fi
          exec flowbench decide pinned --since last --again --gate --gap "$GAP" --budget "$BUDGET" \
            --bench .flowbench --out "$RUNNER_TEMP/out"
      - id: cli
        if: ${{ !cancelled() && steps.earlier.outcome == 'success' }}
        timeout-minutes: 220
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          exec flowbench decide pinned newest --goal no-worse --again --gate --gap "$GAP" \
            --budget "$BUDGET" --no-draft --bench .flowbench --out "$RUNNER_TEMP/out"
      - id: summary
        if: ${{ always() && steps.earlier.outcome == 'success' }}
        run: |
          tar -czf "$RUNNER_TEMP/decisions.tgz" -C "$RUNNER_TEMP" --exclude out/work out
          { echo '```'; flowbench history --out "$RUNNER_TEMP/out"; echo '```'; } >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ always() && steps.earlier.outcome == 'success' }}
        uses: actions/upload-artifact@v4
        with: { name: decisions, path: "${{ runner.temp }}/decisions.tgz", overwrite: true }
