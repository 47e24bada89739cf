# Runs the judge's tests, and with them every proof case, on each version of Lean that mcl is written for.
name: Lean versions

on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:
  pull_request:
    paths: ["lean/**", "fixtures/proof-cases/**", ".github/workflows/lean-versions.yml"]

permissions:
  contents: read

jobs:
  judge:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        lean:
          - v4.26.0
          - v4.27.0
          - v4.28.1
          - v4.29.1
          - v4.30.0
          - v4.31.0
          - v4.32.2
          - v4.33.0
          - v4.33.1
          - v4.34.1
          - v4.35.0
          - v4.36.0
          - stable
    env:
      ELAN_TOOLCHAIN: leanprover/lean4:${{ matrix.lean }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - name: Install Lean with elan
        run: |
          curl -sSf https://elan.lean-lang.org/elan-init.sh | sh -s -- -y --no-modify-path --default-toolchain "$ELAN_TOOLCHAIN"
          echo "MCL_LEAN=$("$HOME/.elan/bin/lean" --print-prefix)" >> "$GITHUB_ENV"
      - name: Build the helper and run its self-test
        run: go run ./cmd/mcl toolchain install
      - name: Run the proof cases and the sandbox's tests
        run: go test -timeout 30m ./lean ./cmd/internal/lake ./cmd/internal/work/projects ./cmd/internal/porcelain/checks
