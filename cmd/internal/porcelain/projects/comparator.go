package projects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/comparator"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "verify comparator", Needs: porcelain.Needs{Store: porcelain.Writes, Daemon: true},
		Summary: "Run Lean's comparator on a package, and record what it says",
		Help: `Uses lake comparator if the toolchain has it, and else a comparator on the PATH. Lake may fetch
the package's dependencies. The run is recorded, with its log and a digest of its inputs, on each
claim whose statement is the challenge. It is a second opinion, and changes no status.

--current runs nothing. It exits 0 only if a run passed on the package exactly as it now is.`,
		Example: "mcl verify comparator challenge\nmcl verify comparator challenge/config.json --current",
	}, runComparator)
}

type comparatorInput struct {
	Path    porcelain.Path `json:"path" arg:"PACKAGE" help:"a package's folder, or its configuration"`
	Current bool           `json:"current" help:"only tell whether the recorded run still holds"`
}

type comparatorOutput struct {
	// State is passed, failed, stale or not_run.
	State  string   `json:"state"`
	Claims []string `json:"claims"`
	Inputs string   `json:"inputs"`
	Log    string   `json:"log,omitempty"`
}

const (
	statePassed    = "passed"
	inputsProperty = "inputs"
)

func (o comparatorOutput) ExitCode() int {
	if o.State == statePassed {
		return 0
	}
	return int(object.No)
}

func (o comparatorOutput) Text(p *porcelain.Printer) {
	if o.State != statePassed {
		p.Block("  ", o.Log)
	}
	p.Linef("comparator: %s (%s)", p.Bold(o.State), strings.Join(o.Claims, ", "))
}

// A challenge is a comparator package on disk.
type challenge struct {
	comparator.Config
	dir, config string
}

func openChallenge(path string) (c challenge, err error) {
	c.config = path
	for _, name := range []string{"config.json", "comparator.json"} {
		if _, err := os.Stat(filepath.Join(path, name)); err == nil {
			c.config = filepath.Join(path, name)
		}
	}
	text, err := os.ReadFile(c.config)
	if c.dir = lake.FindDir(filepath.Dir(c.config)); err != nil || c.dir == "" {
		return c, object.Invalidf("%s is no comparator package: that needs a configuration inside a Lake project", path).
			WithRemedy("name its JSON file, or write a package with `mcl export comparator`")
	}
	c.Config, err = comparator.ParseConfig(string(text))
	return c, err
}

// targets returns the statements that are this challenge.
func (c challenge) targets(s *porcelain.Session) ([]judging.Target, error) {
	plain := func(text []byte) []byte {
		return bytes.ReplaceAll(bytes.TrimPrefix(text, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	}
	source, err := os.ReadFile(filepath.Join(c.dir, filepath.FromSlash(comparator.FileOf(c.Challenge))))
	if err != nil {
		return nil, err
	}
	all, err := readBindings(s.View, s.Agent)
	targets := slices.DeleteFunc(all.written, func(target judging.Target) bool {
		if !slices.Contains(c.Theorems, target.Body.Theorem) {
			return true
		}
		stored, err := target.Source(s.View)
		return err != nil || !bytes.Equal(plain(stored), plain(source))
	})
	if err == nil && len(targets) == 0 {
		err = object.Errorf(object.No, judging.CodeNoStatement, "no claim here has %s as its statement, so no run holds for it", comparator.FileOf(c.Challenge)).
			WithRemedy("export the package again, or bring it in with `mcl import comparator`")
	}
	return targets, err
}

func runID(target judging.Target) object.EntityID {
	return object.DeriveEntityID(object.KindEvidence, "comparator", target.Formalization.Entity.String())
}

func runComparator(ctx context.Context, s *porcelain.Session, in comparatorInput) (out comparatorOutput, err error) {
	c, err := openChallenge(string(in.Path))
	if err != nil {
		return out, err
	}
	targets, err := c.targets(s)
	if err != nil {
		return out, err
	}
	for _, target := range targets {
		out.Claims = append(out.Claims, target.Claim.Label())
	}
	if !in.Current {
		if out.State, out.Log, err = c.run(ctx, s); err != nil {
			return out, err
		}
	}
	// A first run writes the manifest, so the inputs are read after it.
	if out.Inputs, err = lake.DigestSources(c.dir, c.config); err != nil {
		return out, err
	}
	if in.Current {
		for _, target := range targets {
			if out.State = recordedState(s.View, target, out.Inputs); out.State != statePassed {
				break
			}
		}
		return out, nil
	}
	return out, s.Write(func(w *porcelain.Writer) error {
		log, err := object.SaveFile(w.Tx, []byte(out.Log))
		for _, target := range targets {
			if err != nil {
				break
			}
			_, err = w.Put(porcelain.Draft{
				Entity: runID(target), About: []object.EntityID{target.Claim.Entity}, Restricted: target.Formalization.Restricted, Merge: true,
				Edit: func(v *object.Version) { v.Retracted = false },
				Body: &object.Evidence{
					Type: object.EvidenceComparator, Result: object.Undecided, Subject: target.Formalization.Body, Artifacts: []object.CID{log},
					Report: &object.Report{By: "comparator", Label: out.State, Properties: []object.Property{{Name: inputsProperty, Value: out.Inputs}}},
				},
			})
		}
		return err
	})
}

func recordedState(g object.Graph, target judging.Target, inputs string) string {
	head, err := object.Head(g, runID(target))
	if err != nil || head.Retracted {
		return "not_run"
	}
	run, err := object.Load[*object.Evidence](g, head.Body)
	if err != nil || run.Report == nil || run.Subject != target.Formalization.Body ||
		!slices.Contains(run.Report.Properties, object.Property{Name: inputsProperty, Value: inputs}) {
		return "stale"
	}
	return run.Report.Label
}

// maxLog keeps the end of a long log.
const maxLog = 1 << 20

func (c challenge) run(ctx context.Context, s *porcelain.Session) (state, log string, err error) {
	toolchain, err := lean.Find(c.dir, s.Getenv)
	if err := cmp.Or(err, lake.CheckToolchain(c.dir, toolchain)); err != nil {
		return "", "", err
	}
	args := []string{"comparator", "--config", c.config}
	if help, _ := lake.Command(ctx, toolchain, c.dir, s.Environ, "help").Output(); !bytes.Contains(help, []byte("\n  comparator ")) {
		program := programOnPath("comparator", s.Getenv("PATH"))
		if program == "" {
			return "", "", object.Errorf(object.Unknown, "no_comparator", "Lake %s has no comparator command, and there is no comparator on the PATH", toolchain.Version).
				WithRemedy("install leanprover/comparator, with landrun and a matching lean4export")
		}
		args = []string{"env", program, c.config}
	}
	s.Notef("running lake %s", strings.Join(args, " "))
	said, err := lake.Command(ctx, toolchain, c.dir, s.Environ, args...).CombinedOutput()
	log = strings.ToValidUTF8(strings.ReplaceAll(string(said[max(0, len(said)-maxLog):]), c.dir, "."), "")
	if exit := (*exec.ExitError)(nil); ctx.Err() == nil && errors.As(err, &exit) {
		return "failed", log, nil
	} else if err != nil {
		return "", "", fmt.Errorf("the comparator did not run: %w", cmp.Or(ctx.Err(), err))
	}
	return statePassed, log, nil
}

func programOnPath(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(program) {
			return program
		}
	}
	return ""
}
