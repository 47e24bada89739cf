version: "2"

run:
  timeout: 20m
  build-tags: [record]

linters:
  default: standard
  enable: [depguard, errorlint, forbidigo, misspell, unconvert]
  settings:
    misspell:
      # The prose is British and SPDX is American.
      ignore-rules: [licence, license]
    forbidigo:
      forbid:
        - pattern: ^lean\.NewJudge$
          msg: work/judge is the one door to Lean
    # Imports point one way; docs/architecture.md draws it.
    depguard:
      rules:
        only-refs-knows-pebble:
          files: ["!**/refs/*.go"]
          deny:
            - pkg: github.com/cockroachdb/pebble
        text-is-decoded-in-one-place:
          files: ["!**/object/plaintext/*.go", "!**/cmd/internal/text/*.go", "!$test"]
          deny:
            - pkg: golang.org/x/text/encoding
            - pkg: golang.org/x/net/html/charset
        object:
          files: ["${base-path}/object/**", "!$test"]
          deny:
            - pkg: github.com/mathclaim/mcl
        on-object-alone:
          files: ["${base-path}/refs/**", "${base-path}/pack/**", "${base-path}/lean/**", "${base-path}/verify/**", "!$test"]
          list-mode: lax
          allow: [github.com/mathclaim/mcl/object, github.com/mathclaim/mcl/lean/internal, github.com/mathclaim/mcl/lean/kernel]
          deny:
            - pkg: github.com/mathclaim/mcl
        index:
          files: ["${base-path}/index/**", "!$test"]
          list-mode: lax
          allow: [github.com/mathclaim/mcl/object, github.com/mathclaim/mcl/refs, github.com/mathclaim/mcl/index/internal]
          deny:
            - pkg: github.com/mathclaim/mcl
        transport:
          files: ["${base-path}/transport/**", "!$test"]
          list-mode: lax
          allow: [github.com/mathclaim/mcl/object, github.com/mathclaim/mcl/pack]
          deny:
            - pkg: github.com/mathclaim/mcl
        query:
          files: ["${base-path}/query/**", "!$test"]
          list-mode: lax
          allow: [github.com/mathclaim/mcl/object, github.com/mathclaim/mcl/index, github.com/mathclaim/mcl/verify]
          deny:
            - pkg: github.com/mathclaim/mcl
        kernel:
          files: ["${base-path}/lean/kernel/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mathclaim/mcl/object
            - github.com/mathclaim/mcl/lean/kernel
          deny:
            - pkg: github.com/mathclaim/mcl
        # Inside cmd/internal: ways in, then porcelain, then work, then the formats, then what they all share.
        ways-in:
          files: ["${base-path}/cmd/internal/cli/**", "${base-path}/cmd/internal/mcp/**", "${base-path}/cmd/internal/api/**", "${base-path}/cmd/internal/daemon/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mathclaim/mcl/cmd/internal/porcelain/catalog$
          deny:
            - pkg: github.com/mathclaim/mcl/cmd/internal/porcelain/
            - pkg: github.com/mathclaim/mcl/cmd/internal/work/
            - pkg: github.com/mathclaim/mcl/cmd/internal/ingest
            - pkg: github.com/mathclaim/mcl/cmd/internal/export
        catalog:
          files: ["${base-path}/cmd/internal/porcelain/catalog/*.go", "!$test"]
          list-mode: lax
          allow:
            - github.com/mathclaim/mcl/cmd/internal/porcelain/
            - github.com/mathclaim/mcl/cmd/internal/acceptance$
          deny:
            - pkg: github.com/mathclaim/mcl
        families:
          files: ["${base-path}/cmd/internal/porcelain/**", "${base-path}/cmd/internal/acceptance/**", "!**/catalog/*.go", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/mathclaim/mcl/cmd/internal/porcelain/
            - pkg: github.com/mathclaim/mcl/cmd/internal/cli
            - pkg: github.com/mathclaim/mcl/cmd/internal/mcp
            - pkg: github.com/mathclaim/mcl/cmd/internal/api
            - pkg: github.com/mathclaim/mcl/cmd/internal/daemon
            - pkg: github.com/mathclaim/mcl/cmd/internal/acceptance
        work:
          files: ["${base-path}/cmd/internal/work/**", "!$test"]
          list-mode: lax
          deny:
            - pkg: github.com/mathclaim/mcl/cmd/internal/porcelain
            - pkg: github.com/mathclaim/mcl/cmd/internal/cli
            - pkg: github.com/mathclaim/mcl/cmd/internal/mcp
            - pkg: github.com/mathclaim/mcl/cmd/internal/api
            - pkg: github.com/mathclaim/mcl/cmd/internal/daemon
            - pkg: github.com/mathclaim/mcl/cmd/internal/acceptance
        below-work:
          files: ["${base-path}/cmd/internal/ingest/**", "${base-path}/cmd/internal/export/**", "${base-path}/cmd/internal/credit/**", "${base-path}/cmd/internal/definition/**", "${base-path}/cmd/internal/lake/**", "${base-path}/cmd/internal/lesson/**", "${base-path}/cmd/internal/presence/**", "${base-path}/cmd/internal/text/**", "${base-path}/cmd/internal/workspace/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mathclaim/mcl/cmd/internal/workspace$
          deny:
            - pkg: github.com/mathclaim/mcl/cmd/internal/work
            - pkg: github.com/mathclaim/mcl/cmd/internal/porcelain
            - pkg: github.com/mathclaim/mcl/cmd/internal/cli
            - pkg: github.com/mathclaim/mcl/cmd/internal/mcp
            - pkg: github.com/mathclaim/mcl/cmd/internal/api
            - pkg: github.com/mathclaim/mcl/cmd/internal/daemon
            - pkg: github.com/mathclaim/mcl/cmd/internal/acceptance
        sshkey:
          files: ["${base-path}/cmd/internal/sshkey/**", "!$test"]
          list-mode: lax
          allow:
            - github.com/mathclaim/mcl/cmd/internal/work$
          deny:
            - pkg: github.com/mathclaim/mcl/cmd/internal
  exclusions:
    presets: [std-error-handling]
    rules:
      # The door itself, and those who use package lean as any other program would.
      - linters: [forbidigo]
        path: cmd/internal/work/judge/|cmd/mclbench/|_test\.go

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
