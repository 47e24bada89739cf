package projects

import (
	"cmp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/ingest/blueprint"
	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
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
	// Reason is one of the judge's, or bad_statement, other_environment or wanted.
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
	// LastHeld is set if it is broken: it had a proof at an earlier check.
	LastHeld *object.Moment `json:"last_held,omitempty"`
}

const (
	reasonOtherEnvironment = "other_environment"
	reasonWanted           = "wanted"
)

func newItem(target judge.Target) Item {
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
		lean.CodeBadStatement: object.Rejected, judge.CodeStatementChanged: object.Rejected, work.CodeAmbiguousName: object.Undecided,
		string(object.ReasonResourceLimit): object.Undecided, judge.CodeUnavailable: object.Undecided,
	} {
		if object.HasCode(err, code) {
			return i.with(outcome, code, work.WithRemedy(err)), nil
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
	// Wanted counts the claims that are bound to a `proof_wanted`.
	Wanted int `json:"wanted,omitempty"`
	// At is the snapshot that bound claims now stand as of.
	At *object.Moment `json:"at,omitempty"`
	// All is set if every declaration was checked.
	All *judge.Findings `json:"-"`
}

// A WholeReport is the result of checking every declaration. The bound claims are judged too, and do not decide its verdict.
type WholeReport struct {
	Verdict object.Outcome `json:"verdict"`
	*judge.Findings
	Claims Report `json:"claims"`
}

// Whole returns a report in which All is set the other way about.
func (r Report) Whole() WholeReport { return WholeReport{r.All.Verdict(), r.All, r} }

// ExitCode is that of its verdict.
func (r WholeReport) ExitCode() int { return judge.ExitCode(r.Verdict) }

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

// ExitCode is that of its verdict.
func (r Report) ExitCode() int { return judge.ExitCode(r.Verdict) }
