version: "2"

run:
  timeout: 10m
  build-tags: [record]

linters:
  default: standard
  enable: [depguard, errorlint, misspell, unconvert]
  settings:
    misspell:
      # The prose is British and SPDX is American.
      ignore-rules: [licence, license]
    # Imports point one way; docs/architecture.md draws it.
    depguard:
      rules:
        only-refs-knows-pebble:
          files: ["!**/refs/*.go"]
          deny:
            - pkg: github.com/cockroachdb/pebble
        object:
          files: ["**/object/*.go", "!$test"]
          deny:
            - pkg: github.com/mathclaim/mcl
        on-object-alone:
          files: ["${base-path}/refs/*.go", "${base-path}/pack/*.go", "${base-path}/lean/**", "${base-path}/verify/*.go", "!$test"]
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
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
