// Package pulls holds the commands that fit a store to a git repository and its pull requests.
package pulls

import (
	"context"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/changes"
	"github.com/mathclaim/mcl/cmd/internal/work/ci"
	"github.com/mathclaim/mcl/cmd/internal/work/tracked"
	"github.com/mathclaim/mcl/cmd/internal/workspace"
	"github.com/mathclaim/mcl/object"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "ci", Needs: porcelain.Needs{Terminal: true}, Attributed: true,
		Summary: "Check a built Lake project, and hold it against a base",
		Help: `It makes the store if there is none, imports the blueprint and the records in mcl/, and checks
every declaration. It fails on a refused declaration, a new axiom outside the policy, a false
\leanok, a changed statement that was locked, and on finding nothing to check. With a base it
also fails on a regression, and on a change to what was reviewed. An honest sorry passes.

The project's policy is read from the base, or else from the main branch, so no change can
make its own reviewer trusted. It then counts in this store, beside the store's own.

Exit 0 means that it passed, 1 that there are findings, and 3 that the judge could not tell.`,
		Example: "mcl ci\nmcl ci --base origin/main --markdown comment.md\nmcl ci --base v1.mclpack",
	}, runCI, printReport)
	porcelain.Register(porcelain.Action{
		Name: "track", Needs: porcelain.Writing,
		Summary: "Keep the project's policy, reviews and locks in its git repository",
		Help: `It writes small files in mcl/, beside the lakefile, for you to commit. "mcl ci" reads them in any
clone. From then on review, lock, unlock and accept write their own files. Run it again after
you add or reword a claim that is in no blueprint.

The first time, it writes your axioms and your reviewers' keys too.`,
		Example: "mcl track\nmcl track --policy",
	}, func(ctx context.Context, s *porcelain.Session, in trackInput) (tracked.Written, error) {
		return tracked.Track(ctx, s.Store, in.Policy)
	}, printTracked)
}

// The store may not be there yet, so the work is a step of its own.
var judgeChange = porcelain.Register(porcelain.Action{Name: "ci-judge", Hidden: true, Needs: porcelain.LeanWriting},
	func(ctx context.Context, s *porcelain.Session, in changeInput) (ci.Report, error) {
		return ci.Run(ctx, s.Judge(in.Limits), ci.Request{Base: in.Base, Blueprint: in.Blueprint})
	})

type changeInput struct {
	Base      string    `json:"base" help:"a git revision that was checked in this store, a release's tag, or a pack's path or URL"`
	Blueprint work.Path `json:"blueprint" help:"the blueprint's folder (default: blueprint, if it is there)"`
	porcelain.Limits
}

type ciInput struct {
	changeInput
	Markdown work.Path `json:"markdown" help:"write a comment for the pull request to this file"`
}

type trackInput struct {
	Policy bool `json:"policy" help:"add this store's axioms and reviewers to the project's policy"`
}

func runCI(ctx context.Context, s *porcelain.Session, in ciInput) (ci.Report, error) {
	if err := ci.Prepare(ctx, s.Store); err != nil {
		return ci.Report{}, err
	}
	report, err := judgeChange.Call(ctx, s, in.changeInput)
	if err == nil && in.Markdown != "" {
		err = workspace.WriteFile(string(in.Markdown), []byte(report.Markdown), 0o644)
	}
	report.Markdown = ""
	return report, err
}

// maxLines bounds each list on the screen.
const maxLines = 20

func printReport(p *porcelain.Printer, r ci.Report) {
	var sections []changes.Section
	if r.Changes != nil {
		sections, _ = r.Changes.Sections()
	}
	for _, section := range append(sections, r.Sections()...) {
		p.Linef("%s", p.Bold(section.Heading))
		for _, line := range section.Lines[:min(len(section.Lines), maxLines)] {
			p.Linef("  %s", line)
		}
		if more := len(section.Lines) - maxLines; more > 0 {
			p.Linef("  and %d more, which --json lists", more)
		}
	}
	for _, line := range r.Summary() {
		p.Linef("%s", line)
	}
	for _, note := range r.Notes {
		p.Linef("%s: %s", p.Warn("note"), note)
	}
	shown := map[ci.Rule]int{}
	for _, f := range r.Findings {
		if shown[f.Rule]++; shown[f.Rule] <= maxLines {
			p.Linef("%s %s: %s", p.Bad(f.Rule), f.Subject(), f.Text)
		} else if shown[f.Rule] == maxLines+1 {
			p.Linef("%s and more, which --json lists", p.Bad(f.Rule))
		}
	}
	style := map[object.Outcome]func(any) porcelain.Styled{object.Accepted: p.Good, object.Rejected: p.Bad, object.Undecided: p.Warn}[r.Verdict]
	p.Linef("%s", style(r.Headline()))
}

func printTracked(p *porcelain.Printer, o tracked.Written) {
	for _, file := range o.Files {
		p.Linef("wrote %s", file)
	}
	if len(o.LeftOut) > 0 {
		p.Linef("%s: left out, to travel by `mcl push`: %s", p.Warn("note"), changes.Some(o.LeftOut))
	}
	if len(o.Files) == 0 {
		p.Linef("%s/ is up to date", tracked.Folder)
	} else {
		p.Linef("next: git add %s, and commit", tracked.Folder)
	}
}
