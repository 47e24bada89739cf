name: release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  release:
    runs-on: ubuntu-24.04
    # Protect this environment with required reviewers in the repository's settings.
    environment: release
    timeout-minutes: 60
    container:
      image: golang:1.26-bookworm
      # Docker's default profiles deny bubblewrap its namespaces and its mounts.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update -q && apt-get install -qy bzip2
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Test, lint and build
        run: .ci/run
      - name: Build the archives
        run: make dist
      - name: Run the pilots, audits, clean builds, replays and exports from the Linux archive
        run: |
          mkdir -p /tmp/installed
          tar -xzf dist/mcl-*-linux-amd64.tar.gz -C /tmp/installed --strip-components 1
          cd /tmp
          installed/mcl acceptance --all --dir "$GITHUB_WORKSPACE/dist/acceptance" -o "$GITHUB_WORKSPACE/dist/acceptance.json"
      - uses: actions/upload-artifact@v4
        with:
          name: release
          retention-days: 90
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/SHA256SUMS
            dist/acceptance.json
            dist/acceptance/**/*.mclpack
