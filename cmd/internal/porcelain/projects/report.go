package projects

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/cmd/internal/porcelain/judging"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// An Item is what was found for one statement.
type Item struct {
	Claim   string         `json:"claim"`
	Theorem string         `json:"theorem"`
	Place   string         `json:"place,omitempty"`
	Verdict object.Outcome `json:"verdict"`
	// Reason is one of the judge's, or bad_statement, or other_environment.
	Reason string   `json:"reason,omitempty"`
	Detail string   `json:"detail,omitempty"`
	Path   []string `json:"path,omitempty"`
	// Conditions names the assumptions that an accepted proof rests on.
	Conditions []string `json:"conditions,omitempty"`
	// Unchanged means that nothing it reaches has changed, so the last verdict stands.
	Unchanged bool `json:"unchanged"`
	// StatementChanged means that its hash is new. Changed names the definitions behind that.
	StatementChanged bool     `json:"statement_changed,omitempty"`
	Changed          []string `json:"changed,omitempty"`
	// Reviews counts the reviews that it had before. They are stale if the statement changed.
	Reviews int `json:"reviews,omitempty"`
}

const reasonOtherEnvironment = "other_environment"

func newItem(target judging.Target) Item {
	return Item{Claim: target.Claim.Label(), Theorem: target.Body.Theorem}
}

func (i Item) with(outcome object.Outcome, reason, detail string) Item {
	i.Verdict, i.Reason, i.Detail = outcome, reason, detail
	return i
}

func (i Item) judged(v lean.Verdict, policy verify.Policy) Item {
	i.Path = v.Path
	i.Conditions, _ = policy.Weigh(v.Axioms)
	return i.with(v.Outcome, string(v.Reason), v.Detail)
}

// failed turns what is wrong with one statement into its item. Any other error ends the whole run.
func (i Item) failed(err error) (Item, error) {
	for code, outcome := range map[string]object.Outcome{
		lean.CodeBadStatement: object.Rejected, "statement_changed": object.Rejected, "ambiguous_name": object.Undecided,
		string(object.ReasonResourceLimit): object.Undecided, judging.CodeUnavailable: object.Undecided,
	} {
		if object.HasCode(err, code) {
			return i.with(outcome, code, withRemedy(err)), nil
		}
	}
	return i, err
}

// A Report is the result of checking a store's statements together.
type Report struct {
	// Verdict is accepted only if every item is, and the kernel bears out every \leanok.
	Verdict object.Outcome `json:"verdict"`
	Items   []Item         `json:"items"`
	// Counts holds the number of items by verdict, and Breaks those not accepted by reason.
	Counts map[object.Outcome]int `json:"counts"`
	Breaks map[string]int         `json:"breaks"`
	// Checked counts the items that Lean had to look at again.
	Checked int `json:"checked"`
	// Absent counts the statements that were left alone, since their project or libraries are not here.
	Absent         int                 `json:"absent"`
	EdgesAdded     int                 `json:"edges_added"`
	EdgesRetracted int                 `json:"edges_retracted"`
	Findings       []blueprint.Finding `json:"findings"`
}

func (r *Report) finish() {
	r.Items, r.Findings = append([]Item{}, r.Items...), append([]blueprint.Finding{}, r.Findings...)
	slices.SortFunc(r.Items, func(a, b Item) int { return cmp.Or(cmp.Compare(a.Claim, b.Claim), cmp.Compare(a.Theorem, b.Theorem)) })
	r.Counts, r.Breaks = map[object.Outcome]int{object.Accepted: 0, object.Rejected: 0, object.Undecided: 0}, map[string]int{}
	for _, item := range r.Items {
		if item.Verdict != "" {
			r.Counts[item.Verdict]++
		}
		if item.Reason != "" {
			r.Breaks[item.Reason]++
		}
		if !item.Unchanged {
			r.Checked++
		}
	}
	r.Verdict = r.sum()
}

// sum rejects nothing just because \uses and the Lean code differ.
func (r *Report) sum() object.Outcome {
	switch {
	case r.Counts[object.Rejected] > 0 || slices.ContainsFunc(r.Findings, func(f blueprint.Finding) bool {
		return f.Kind == blueprint.UnsupportedLeanOK || f.Kind == blueprint.MissingDeclaration
	}):
		return object.Rejected
	case r.Counts[object.Undecided] > 0 || r.Absent > 0 && len(r.Items) == 0:
		return object.Undecided
	}
	return object.Accepted
}

// ExitCode implements [porcelain.Exiter].
func (r Report) ExitCode() int { return judging.Result{Verdict: r.Verdict}.ExitCode() }

// Text implements [porcelain.Texter].
func (r Report) Text(p *porcelain.Printer) {
	if len(r.Items)+len(r.Findings)+r.Absent == 0 {
		p.Linef("nothing to check: no claim is bound to a declaration, and no proof is waiting")
		p.Linef(`next: mcl add NAME "informal text" --decl My.theorem, or mcl check NAME Proof.lean`)
		return
	}
	r.details(p)
	r.summary(p)
}

func (r Report) details(p *porcelain.Printer) {
	for _, item := range r.Items {
		item.print(p)
	}
	for _, finding := range r.Findings {
		p.Linef("%s %s", p.Warn("blueprint:"), finding)
	}
}

func (r Report) summary(p *porcelain.Printer) {
	var kinds []string
	for _, reason := range slices.Sorted(maps.Keys(r.Breaks)) {
		kinds = append(kinds, fmt.Sprintf("%d %s", r.Breaks[reason], reason))
	}
	p.Linef("%d accepted, %d rejected, %d undecided; %d checked, %d unchanged",
		r.Counts[object.Accepted], r.Counts[object.Rejected], r.Counts[object.Undecided], r.Checked, len(r.Items)-r.Checked)
	if len(kinds) > 0 {
		p.Linef("by kind: %s", strings.Join(kinds, ", "))
	}
	if r.EdgesAdded+r.EdgesRetracted > 0 {
		p.Linef("%s added, %d retracted", porcelain.Count(r.EdgesAdded, "edge"), r.EdgesRetracted)
	}
	if r.Absent > 0 {
		p.Linef("%s left alone, for want of a Lake project or a library that is not here", porcelain.Count(r.Absent, "statement"))
	}
	if i := slices.IndexFunc(r.Items, func(item Item) bool { return len(item.Path) > 0 }); i >= 0 {
		p.Linef("next: mcl why %s", verify.ShellWord(r.Items[i].Claim))
	}
}

func (i Item) print(p *porcelain.Printer) {
	if i.StatementChanged {
		cause, loss := "", ""
		if len(i.Changed) > 0 {
			cause = " with " + strings.Join(i.Changed, ", ")
		}
		if i.Reviews > 0 {
			loss = "; " + porcelain.Count(i.Reviews, "review") + " went stale"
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
	if len(i.Path) > 2 {
		p.Linef("  %s", strings.Join(i.Path, " → "))
	}
}
