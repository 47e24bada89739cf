# `make demo` and `make test` need only Go: mcl finds or installs Lean itself.

export CGO_ENABLED := 0
# One set of flags for every build lets them all share compiled packages.
export GOFLAGS := $(sort -trimpath -buildvcs=false $(GOFLAGS))
# As `make dist` builds, so that its test compiles nothing twice.
export GOFLAGS += -trimpath
GO ?= go
MCL := $(CURDIR)/bin/mcl$(shell $(GO) env GOEXE)

# The packages whose own goroutines share state.
CONCURRENT := ./refs ./pack ./index/... ./cmd/internal/api ./cmd/internal/daemon ./cmd/internal/export $(addprefix ./cmd/internal/work/,inspect judge packs runs stores)

.PHONY: build lean demo test race cover lint generate record-format bench dist clean

build:
	$(GO) build -o "$(MCL)" ./cmd/mcl

lean: build
	"$(MCL)" toolchain install

demo: build
	"$(MCL)" demo

test: lean
	MCL_TEST_BINARY="$(MCL)" $(GO) test -vet=off -timeout 40m $(TESTFLAGS) ./...
	@$(MAKE) --no-print-directory race

# The race detector needs a C compiler, which the program itself does not. Without inlining, it builds sooner.
race: build
	@if command -v "$$(CGO_ENABLED=1 $(GO) env CC)" >/dev/null; then \
		set -x; CGO_ENABLED=1 MCL_TEST_BINARY="$(MCL)" $(GO) test -vet=off -race -gcflags='all=-l -dwarf=false' -short $(TESTFLAGS) $(CONCURRENT); \
	else echo "no C compiler, so the race detector did not run"; fi

# One count for the tests' own processes and for every mcl that they start.
COVER := $(CURDIR)/bin/cover
cover: lean
	rm -rf "$(COVER)" && mkdir -p "$(COVER)/counts"
	$(GO) build -cover -coverpkg=./... -o "$(COVER)/" ./cmd/mcl
	MCL_TEST_BINARY="$(COVER)/mcl" $(GO) test -vet=off -timeout 90m -coverpkg=./... -exec "env 'GOCOVERDIR=$(COVER)/counts'" $(TESTFLAGS) ./... \
		-args -test.gocoverdir="$(COVER)/counts"; status=$$?; \
	$(GO) tool covdata textfmt -i "$(COVER)/counts" -o "$(COVER)/profile.txt" && \
	$(GO) tool covdata percent -i "$(COVER)/counts" && exit $$status

lint:
	golangci-lint run ./...
	actionlint

# Rewrites schemas/, docs/commands.md and the recorded interfaces from the code.
generate:
	$(GO) run ./cmd/internal/generate

# Records the newest format, which later releases are held to; see docs/compatibility.md.
record-format: lean
	$(GO) run ./cmd/internal/generate -record
	MCL_TEST_BINARY="$(MCL)" $(GO) test -count=1 ./cmd/internal/golden -tags record -run TestRecord

bench: lean
	$(GO) build -o bin/ ./cmd/mclbench
	bin/mclbench $(BENCH)

dist:
	$(GO) run ./cmd/internal/dist

clean:
	rm -rf bin dist
