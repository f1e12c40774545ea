# Gates a pack's pull request: registers the comparison, runs it on three machines, merges and judges it.
#
# Copy it to .github/workflows/ in a repo that is a bench, whose pack is a folder under packs/ and whose
# matrix.txt compares it with `bare`. Set the secret ANTHROPIC_API_KEY, and the variable FLOWBENCH_PACKAGE
# to a git URL or tarball of flowbench. Every push to such a pull request spends up to BUDGET.
name: gate the pack

on:
  pull_request:
    paths: ["packs/**"]

permissions:
  contents: read

# Not cancel-in-progress, which would throw paid runs away.
concurrency: gate-${{ github.ref }}

env:
  FLOWBENCH_PACKAGE: ${{ vars.FLOWBENCH_PACKAGE }}
  BUDGET: 60
  RUN_BUDGET: 5

jobs:
  register:
    # A fork's pull request gets no secret.
    if: github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - run: npm install -g "$FLOWBENCH_PACKAGE"
      - run: flowbench plan --register --out out
      - uses: actions/upload-artifact@v4
        with: { name: registration, path: out/preregister.jsonc, overwrite: true }

  shard:
    needs: register
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3]
    env:
      SHARD: ${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - run: npm install -g "$FLOWBENCH_PACKAGE"
      - name: Install the sandbox
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - uses: actions/download-artifact@v4
        with: { name: registration, path: "shard-${{ matrix.shard }}" }
      - name: Fetch what an earlier try of this job paid for
        uses: actions/download-artifact@v4
        continue-on-error: true
        with: { name: "shard-${{ matrix.shard }}" }
      - name: Run this machine's share
        # Below the job's six hours, so that the runs are still uploaded.
        timeout-minutes: 330
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SHARDS: ${{ strategy.job-total }}
        run: |
          if [ -e "shard-$SHARD.tgz" ]; then tar -xzf "shard-$SHARD.tgz"; fi
          exec flowbench matrix --shard "$SHARD/$SHARDS" --out "shard-$SHARD" \
            --budget "$BUDGET" --run-budget "$RUN_BUDGET" --require-sandbox
      # An archive keeps runs/.attempts/, which an artifact would leave out as hidden.
      - if: always()
        run: tar -czf "shard-$SHARD.tgz" --exclude "shard-$SHARD/work" "shard-$SHARD"
      - if: always()
        uses: actions/upload-artifact@v4
        with: {
          name: "shard-${{ matrix.shard }}",
          path: "shard-${{ matrix.shard }}.tgz",
          overwrite: true,
        }

  gate:
    needs: [register, shard]
    # It also judges when a shard failed: a registered run that is missing fails the gate.
    if: ${{ !cancelled() && needs.register.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - run: npm install -g "$FLOWBENCH_PACKAGE"
      - uses: actions/download-artifact@v4
        with: { pattern: "shard-*", merge-multiple: true }
      - name: Merge and judge
        run: |
          for archive in shard-*.tgz; do tar -xzf "$archive"; done
          flowbench merge shard-*/ --out out
          flowbench analyze --gate --out out
      - if: always()
        run: if [ -e out/results.md ]; then cat out/results.md >> "$GITHUB_STEP_SUMMARY"; fi
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: results, path: out/, include-hidden-files: true, overwrite: true }
