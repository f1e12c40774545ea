name: release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x64 }
          - { runner: ubuntu-24.04-arm, name: linux-arm64 }
          - { runner: macos-15-intel, name: macos-x64 }
          - { runner: macos-15, name: macos-arm64 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 30
    env:
      BINARY: ${{ github.workspace }}/release/flowbench-${{ matrix.name }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 20 }
      - uses: denoland/setup-deno@v2
        with: { deno-version: 2.9.6 }
      - name: Install the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Compile
        run: deno task compile --release --output "$BINARY"
      - name: Test the binary from end to end
        run: FLOWBENCH_TEST_BINARY="$BINARY" deno task test tests/slow/binary_test.ts
      - name: Hold this system's sandbox to its contract
        run: FLOWBENCH_TEST_BINARY="$BINARY" deno task test tests/slow/sandbox_contract_test.ts
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: release/
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with: { merge-multiple: true }
      - name: Write the checksums
        run: sha256sum flowbench-* > SHA256SUMS
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" flowbench-* SHA256SUMS --repo "$GITHUB_REPOSITORY" --generate-notes
