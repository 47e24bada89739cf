package acceptance

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "acceptance", Needs: porcelain.Needs{Terminal: true},
		Summary: "Prove this installation: five pilots and twenty adversarial cases",
		Help: `Each scenario drives this program through its CLI and MCP, in a new store. The report lists every
requirement for version 1.0.0 as passed, failed or not checked here, with what was seen.

It exits 1 on a failure, and with --strict on anything not checked.`,
		Example: "mcl acceptance --all --clean\nmcl acceptance pilot-a sorry --dir kept\nmcl acceptance --bh ../BHFormalization",
	}, accept, printReport)
}

// A scenario is a story that ends early, by [failf], if the product departs from it.
type scenario struct {
	name, title string
	play        func(shell)
}

const (
	author     = "acceptance-author"
	scenarioBH = "pilot-bh"
)

func scenarios(bhCheckout work.Path) []scenario {
	all := []scenario{
		{"pilot-a", "A false claim is refuted, repaired, taught and released", pilotA},
		{"pilot-b", "A textbook theorem is proved twice, and its lemma reused", pilotB},
		{"pilot-c", "A finite BH example is certified and published", pilotC},
		{"pilot-d", "An open problem is imported, taught and left open", pilotD},
		{"pilot-e", "A Lake project is followed over two commits, and audited with no Lean", pilotE},
		{scenarioBH, "The real BH formalization is checked", func(sh shell) {
			if bhCheckout == "" {
				notChecked("it needs Mathlib and a built checkout, named with --bh")
			}
			pilotBH(sh, string(bhCheckout))
		}},
	}
	for _, inStore := range append([]scenario{
		{"operation", "A store is diagnosed, logged, backed up and restored", operation},
		{"curriculum", "Every kind of lesson is recorded with its crosswalk", curriculum},
	}, adversarialCases...) {
		all = append(all, scenario{inStore.name, inStore.title, func(sh shell) {
			sh.start()
			inStore.play(sh)
		}})
	}
	return all
}

type acceptInput struct {
	Scenarios []string  `json:"scenarios" arg:"[SCENARIO...]" help:"only these scenarios"`
	All       bool      `json:"all" help:"run every scenario"`
	Clean     bool      `json:"clean" help:"build the Lean helper afresh, and use no cache"`
	Strict    bool      `json:"strict" help:"fail on anything that is not checked here"`
	BH        work.Path `json:"bh" help:"a built checkout of the BH formalization, where a store is then made"`
	Dir       work.Path `json:"dir" help:"a new folder to leave the packs and exports in"`
	Output    work.Path `json:"output" short:"o" help:"also write the report to this file"`
}

func (in acceptInput) choose(s *porcelain.Session) ([]scenario, error) {
	all, wanted := scenarios(in.BH), in.Scenarios
	if in.BH != "" {
		wanted = append(wanted, scenarioBH)
	}
	var names []string
	for _, scenario := range all {
		names = append(names, scenario.name)
	}
	if !in.All && len(wanted) == 0 || slices.ContainsFunc(wanted, func(name string) bool { return !slices.Contains(names, name) }) {
		return nil, work.Usagef("acceptance needs --all, or some of: %s", strings.Join(names, ", "))
	}
	return slices.DeleteFunc(all, func(s scenario) bool { return !in.All && !slices.Contains(wanted, s.name) }), nil
}

func accept(ctx context.Context, s *porcelain.Session, in acceptInput) (report, error) {
	chosen, err := in.choose(s)
	if err != nil {
		return report{}, err
	}
	dir, removeFolder, err := workFolder(in.Dir)
	if err != nil {
		return report{}, err
	}
	defer removeFolder()
	sh, endDaemons, err := newShell(ctx, dir, s.Environ, author)
	if err != nil {
		return report{}, err
	}
	defer endDaemons()
	out := report{Version: porcelain.Version, Platform: runtime.GOOS + "/" + runtime.GOARCH, Clean: in.Clean, strict: in.Strict}
	if out.Lean, err = sh.prepareLean(s.Stderr, in.Clean); err != nil {
		return report{}, err
	}
	out.Scenarios = make([]result, len(chosen))
	var group errgroup.Group
	group.SetLimit(min(runtime.NumCPU(), 4))
	for i, scenario := range chosen {
		group.Go(func() error {
			out.Scenarios[i] = sh.play(scenario)
			s.Notef("%-11s %s", out.Scenarios[i].Status, scenario.name)
			return ctx.Err()
		})
	}
	if err := cmp.Or(group.Wait(), os.RemoveAll(filepath.Join(dir, cacheFolder)), out.conclude()); err != nil || in.Output == "" {
		return out, err
	}
	encoded, err := work.MarshalJSON(out)
	return out, cmp.Or(err, workspace.WriteFile(string(in.Output), append(encoded, '\n'), 0o666))
}

const cacheFolder = "cache"

// prepareLean settles on one toolchain for every scenario, and returns its version.
func (sh *shell) prepareLean(progress io.Writer, clean bool) (version string, err error) {
	err = attempt(func() {
		shown := *sh
		shown.transcript = progress
		shown.run("toolchain", "install")
		found := sh.json("toolchain", "install")
		if version = found.field("version"); clean {
			sh.environ = append(sh.environ, "MCL_LEAN="+found.field("root"), "MCL_CACHE="+sh.path(cacheFolder))
			shown.environ = sh.environ
			shown.run("toolchain", "install")
		}
	})
	if err != nil {
		return "", object.Errorf(object.Unknown, lean.CodeNoLean, "acceptance needs a Lean that passes its self-test: %w", err).WithRemedy("run `mcl doctor`")
	}
	return version, nil
}

// errNotChecked ends a scenario that needs something this machine lacks.
type errNotChecked string

func (e errNotChecked) Error() string { return string(e) }

func notChecked(why string) { must(errNotChecked(why)) }

func (sh shell) play(scenario scenario) result {
	outcome := result{ID: scenario.name, Text: scenario.title, Status: passed, Evidence: []string{}}
	sh.observed = &outcome.Evidence
	err := attempt(func() {
		sh, endDaemons, err := sh.in(scenario.name).withOwnDaemons()
		must(err)
		defer endDaemons()
		defer sh.try("daemon", "stop")
		scenario.play(sh)
	})
	if err != nil {
		outcome.Status, outcome.Why = failed, err.Error()
		if errors.As(err, new(errNotChecked)) {
			outcome.Status = unchecked
		}
	}
	return outcome
}
