package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/text"
	"github.com/mathclaim/mcl/cmd/internal/work/projects"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func printReport(p *porcelain.Printer, r projects.Report) {
	if len(r.Items)+len(r.Findings)+r.Absent+r.Wanted == 0 {
		p.Linef("nothing to check: no claim is bound to a declaration, and no proof is waiting")
		p.Linef(`next: mcl add NAME "informal text" --decl My.theorem, or mcl check NAME Proof.lean`)
		return
	}
	printItems(p, r)
	printSummary(p, r)
}

func printItems(p *porcelain.Printer, r projects.Report) {
	quiet := 0
	for _, item := range r.Items {
		if item.Verdict == object.Accepted && !item.Unchanged && !item.StatementChanged && len(item.Conditions) == 0 {
			if quiet++; quiet > maxAccepted {
				continue
			}
		}
		printItem(p, item)
	}
	if quiet > maxAccepted {
		p.Linef("%s %d more", p.Good(object.Accepted), quiet-maxAccepted)
	}
	for _, finding := range r.Findings {
		p.Linef("%s %s", p.Warn("blueprint:"), finding)
	}
}

func printSummary(p *porcelain.Printer, r projects.Report) {
	var kinds []string
	for _, reason := range slices.Sorted(maps.Keys(r.Breaks)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", r.Breaks[reason], reason))
	}
	p.Linef("%d accepted, %d rejected, %d undecided; %d checked, %d unchanged",
		r.Counts[object.Accepted], r.Counts[object.Rejected], r.Counts[object.Undecided], r.Checked, len(r.Items)-r.Checked)
	if r.Wanted > 0 {
		p.Linef("%s still wanted", text.Count(r.Wanted, "proof"))
	}
	if r.At != nil {
		p.Linef("as of %s", r.At)
	}
	if len(kinds) > 0 {
		p.Linef("by kind: %s", strings.Join(kinds, ", "))
	}
	if r.EdgesAdded+r.EdgesRetracted > 0 {
		p.Linef("%s added, %d retracted", text.Count(r.EdgesAdded, "edge"), r.EdgesRetracted)
	}
	if r.Absent > 0 {
		p.Linef("%s left alone, for want of a Lake project or a library that is not here", text.Count(r.Absent, "statement"))
	}
	if i := slices.IndexFunc(r.Items, func(item projects.Item) bool { return len(item.Path) > 0 }); i >= 0 {
		p.Linef("next: mcl why %s", verify.ShellWord(r.Items[i].Claim))
	}
}

func printItem(p *porcelain.Printer, i projects.Item) {
	if i.StatementChanged {
		cause, loss := "", ""
		if len(i.Changed) > 0 {
			cause = " with " + strings.Join(i.Changed, ", ")
		}
		if i.Reviews > 0 {
			loss = "; " + text.Count(i.Reviews, "review") + " went stale"
		}
		p.Linef("%s %s: its statement changed%s%s", p.Warn("changed"), i.Claim, cause, loss)
	}
	subject := strings.TrimSuffix(i.Claim+" ("+strings.TrimSuffix(i.Theorem+", "+i.Place, ", ")+")", " ()")
	switch {
	case i.Verdict == object.Rejected:
		p.Linef("%s %s: %s", p.Bad(i.Verdict), subject, i.Detail)
	case i.Verdict == object.Undecided:
		p.Linef("%s %s: %s", p.Warn(i.Verdict), subject, i.Detail)
	case len(i.Conditions) > 0:
		p.Linef("%s %s, assuming %s", p.Good(i.Verdict), subject, strings.Join(i.Conditions, ", "))
	case i.Verdict == object.Accepted && !i.Unchanged:
		p.Linef("%s %s", p.Good(i.Verdict), strings.TrimSuffix(subject+": "+i.Detail, ": "))
	}
	if i.LastHeld != nil {
		p.Linef("  %s: it last held at %s", p.Bad("broken"), i.LastHeld)
	}
	if len(i.Path) > 2 {
		p.Linef("  %s", strings.Join(i.Path, " → "))
	}
}

// maxAccepted keeps good news from pushing the bad off the screen.
const maxAccepted = 20

func printWhole(p *porcelain.Printer, r projects.WholeReport) {
	printItems(p, r.Claims)
	p.Findings(r.Findings)
	if len(r.Claims.Items)+r.Claims.Wanted > 0 {
		r.Claims.At = nil
		p.Linef("%s", p.Bold("claims"))
		printSummary(p, r.Claims)
	} else {
		p.Linef("next: make claims of its theorems with `mcl import declarations`")
	}
}
