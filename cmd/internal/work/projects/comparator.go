package projects

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/comparator"
	"github.com/mathclaim/mcl/cmd/internal/lake"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

// A ComparatorRun is what Lean's comparator said of a package.
type ComparatorRun struct {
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

// ExitCode is 0 only for a pass.
func (o ComparatorRun) ExitCode() int {
	if o.State == statePassed {
		return 0
	}
	return int(object.No)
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
func (c challenge) targets(s *work.Store) ([]judge.Target, error) {
	source, err := os.ReadFile(filepath.Join(c.dir, filepath.FromSlash(comparator.FileOf(c.Challenge))))
	if err != nil {
		return nil, err
	}
	all, err := readBindings(s.View)
	targets := slices.DeleteFunc(all.written, func(target judge.Target) bool {
		if !slices.Contains(c.Written(), target.Body.Theorem) {
			return true
		}
		stored, err := target.Source(s.View)
		return err != nil || !bytes.Equal(plaintext.Normalize(stored), plaintext.Normalize(source))
	})
	if err == nil && len(targets) == 0 {
		err = object.Errorf(object.No, judge.CodeNoStatement, "no claim here has %s as its statement, so no run holds for it", comparator.FileOf(c.Challenge)).
			WithRemedy("export the package again, or bring it in with `mcl import comparator`")
	}
	return targets, err
}

func runID(target judge.Target) object.EntityID {
	return object.DeriveEntityID(object.KindEvidence, "comparator", target.Formalization.Entity.String())
}

// RunComparator runs it and records what it says, or with onlyRecorded tells whether the last run still holds.
func RunComparator(ctx context.Context, s *work.Store, path string, onlyRecorded bool) (out ComparatorRun, err error) {
	c, err := openChallenge(path)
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
	if !onlyRecorded {
		if out.State, out.Log, err = c.run(ctx, s); err != nil {
			return out, err
		}
	}
	// A first run may write the manifest, so the inputs are read after it.
	if out.Inputs, err = lake.DigestSources(c.dir, c.config); err != nil {
		return out, err
	}
	if onlyRecorded {
		for _, target := range targets {
			if out.State = recordedState(s.View, target, out.Inputs); out.State != statePassed {
				break
			}
		}
		return out, nil
	}
	return out, s.Write(func(w *work.Writer) error {
		log, err := object.SaveFile(w.Tx, []byte(out.Log))
		for _, target := range targets {
			if err != nil {
				break
			}
			_, err = w.Put(work.Draft{
				Entity: runID(target), About: []object.EntityID{target.Claim.Entity}, Restricted: target.Formalization.Restricted, Merge: true,
				Edit: work.Restore,
				Body: &object.Evidence{
					Type: object.EvidenceComparator, Result: object.Undecided, Subject: target.Formalization.Body, Artifacts: []object.CID{log},
					Report: &object.Report{By: "comparator", Label: out.State, Properties: []object.Property{{Name: inputsProperty, Value: out.Inputs}}},
				},
			})
		}
		return err
	})
}

func recordedState(g object.Graph, target judge.Target, inputs string) string {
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

func (c challenge) run(ctx context.Context, s *work.Store) (state, log string, err error) {
	toolchain, err := lean.Find(c.dir, s.Getenv)
	if err := cmp.Or(err, lake.CheckToolchain(c.dir, toolchain, s.Getenv)); err != nil {
		return "", "", err
	}
	args := []string{"comparator", "--config", c.config}
	if help, _ := lake.Command(ctx, toolchain, c.dir, s.Environ, "help").Output(); !bytes.Contains(help, []byte("\n  comparator ")) {
		program := programOnPath("comparator", s.Getenv("PATH"))
		if program == "" {
			return "", "", object.Errorf(object.Unknown, codeNoComparator, "Lake %s has no comparator command, and there is no comparator on the PATH", toolchain.Version).
				WithRemedy("install leanprover/comparator, with landrun and a matching lean4export")
		}
		// Either of these would end the run just as a wrong solution does.
		if kernel := cmp.Or(s.Getenv("COMPARATOR_NANODA"), "nanoda_bin"); c.Nanoda && !filepath.IsAbs(kernel) && programOnPath(kernel, s.Getenv("PATH")) == "" {
			return "", "", object.Errorf(object.Unknown, codeComparatorNotRun, "the package asks for the kernel %s, which is not on the PATH", kernel).
				WithRemedy("install it, or set enable_nanoda to false")
		}
		if said, err := lake.Command(ctx, toolchain, c.dir, s.Environ, "env").CombinedOutput(); err != nil {
			return "", "", notRun(ctx, err, string(said))
		}
		args = []string{"env", program, c.config}
	}
	s.Notef("running lake %s", strings.Join(args, " "))
	said, err := lake.Command(ctx, toolchain, c.dir, s.Environ, args...).CombinedOutput()
	log = strings.ToValidUTF8(strings.ReplaceAll(string(said[max(0, len(said)-maxLog):]), c.dir, "."), "")
	switch exit, _ := errors.AsType[*exec.ExitError](err); {
	case err == nil:
		return statePassed, log, nil
	case ctx.Err() == nil && exit != nil && exit.ExitCode() == 1 && !stoppedEarly(said):
		return "failed", log, nil
	}
	return "", "", notRun(ctx, err, log)
}

var (
	comparatorSteps = regexp.MustCompile(`(?m)^(Resolving dependencies|uncaught exception|Building )`)
	buildSteps      = regexp.MustCompile(`(?m)^Building `)
)

// stoppedEarly reports whether the comparator gave up before it turned to the solution, which it builds second.
// Until then it has only tried its sandbox and its exporter on the challenge.
func stoppedEarly(said []byte) bool {
	return comparatorSteps.Match(said) && len(buildSteps.FindAll(said, 2)) < 2
}

func notRun(ctx context.Context, cause error, said string) error {
	lines := strings.Split(strings.TrimSpace(said), "\n")
	return cmp.Or[error](ctx.Err(), object.Errorf(object.Unknown, codeComparatorNotRun, "the comparator did not get to judge the solution (%v):\n%s", cause, strings.Join(lines[max(0, len(lines)-10):], "\n")).
		WithRemedy("see that the challenge builds, and that landrun and a matching lean4export are on the PATH; nothing was recorded"))
}

func programOnPath(name, path string) string {
	for _, dir := range filepath.SplitList(path) {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil && filepath.IsAbs(program) {
			return program
		}
	}
	return ""
}

// codeNoComparator means that neither Lake nor the PATH has a comparator.
const codeNoComparator = "no_comparator"

// codeComparatorNotRun means that the comparator could not start, or stopped before it judged the solution.
const codeComparatorNotRun = "comparator_not_run"
