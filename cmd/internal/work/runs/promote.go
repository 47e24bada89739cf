package runs

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/cmd/internal/work/claims"
	"github.com/mathclaim/mcl/cmd/internal/work/judge"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/query"
	"github.com/mathclaim/mcl/verify"
)

// A Promotion makes a claim of a checked obligation.
type Promotion struct {
	Run        string
	Obligation string
	Name       string
	Text       string
	Reason     string
}

// Promoted is the new claim.
type Promoted struct {
	work.Written
	Theorem  string          `json:"theorem"`
	Research verify.Research `json:"research"`
	Next     string          `json:"next"`
	// Similar are claims with like wording and another statement.
	Similar []query.Duplicate `json:"similar"`
}

const promotedTag = "promoted"

// theoremName turns a claim's name into a Lean name.
func theoremName(name string) (string, error) {
	theorem := judge.LeanName(name)
	if !regexp.MustCompile(`^[A-Za-z]\w{2,}$`).MatchString(theorem) || regexp.MustCompile(`(?i)^(hole|lemma|aux|helper|step|goal|o)_?\d*$`).MatchString(theorem) {
		return "", object.Invalidf("%q is not a name that anyone would look for", name).WithRemedy("start with a letter and say what it states, as in square-step")
	}
	return theorem, object.CheckName(name)
}

// Promote has the kernel check an obligation again under its new name, and records it as a claim.
func (s *Service) Promote(ctx context.Context, in Promotion) (out Promoted, err error) {
	h, err := findRun(s, s.View, in.Run)
	if err != nil {
		return out, err
	}
	o, err := h.findObligation(in.Obligation)
	if err != nil {
		return out, err
	}
	if out.Theorem, err = theoremName(in.Name); err != nil {
		return out, err
	}
	out.Similar, out.Next = []query.Duplicate{}, "a step that names "+in.Name+" in uses can cite "+out.Theorem
	if lemma, err := object.Head(s.View, o.lemma); err == nil && lemma.Name == in.Name {
		status, err := s.Status(o.lemma)
		out.Written, out.Research = work.Unchanged(lemma), status.Research
		return out, err
	} else if o.proof.IsZero() {
		return out, object.Errorf(object.No, judge.CodeNoProof, "%s has no checked proof", o.Name).WithRemedy("submit one first")
	}
	if err := cmp.Or(work.CheckNote(in.Reason), refuseTaken(s.View.Named(in.Name, object.KindClaim))); err != nil {
		return out, err
	}
	statement, judged, err := recheckAs(ctx, s, h, o, out.Theorem)
	if err != nil {
		return out, err
	}
	duplicates, err := claims.Duplicates(s.Store, query.Candidate{Text: in.Text, StatementHashes: []string{statement.Hash}})
	if err != nil {
		return out, err
	}
	if at := slices.IndexFunc(duplicates, func(d query.Duplicate) bool {
		return d.Likeness == query.InLibrary || d.Likeness == query.SameStatement
	}); at >= 0 {
		return out, object.Errorf(object.No, codeDuplicate, "%s states just that already", duplicates[at].Name).
			WithObject(duplicates[at].Name).WithRemedy("use that one")
	}
	out.Similar, s.Run = duplicates, h.head.Entity.String()
	_, err = updateRun(s, s.Run, func(w *work.Writer, h *history) error {
		if out.Written, err = h.addLemma(s, w, in, statement, judged); err != nil {
			return err
		}
		status, err := w.Status(out.Entity)
		out.Research = status.Research
		return cmp.Or(err, h.append(w, object.Event{Type: object.EventPromoted, Obligation: o.Name, Lemma: out.Entity, Note: in.Reason}))
	})
	return out, err
}

func refuseTaken[T any](named []T, err error) error {
	if err == nil && len(named) > 0 {
		return object.Errorf(object.No, work.CodeNameTaken, "a claim has that name already").WithRemedy("choose another")
	}
	return err
}

// recheckAs has the kernel accept an obligation's proof under the name that it will keep.
func recheckAs(ctx context.Context, s *Service, h *history, o *obligation, theorem string) (statement judge.Elaborated, judged judge.Judged, err error) {
	j := s.judge()
	environment, err := j.Locate(ctx, s.View, o.within.result.Environment)
	if err != nil {
		return statement, judged, err
	}
	request, err := loadRequest(s, environment, o.Statement, theorem, &object.Step{Proof: o.proof})
	if err != nil {
		return statement, judged, err
	}
	hole := regexp.MustCompile(`\b` + regexp.QuoteMeta(o.Theorem) + `\b`)
	request.Statement, request.Proof.Data = hole.ReplaceAllLiteral(request.Statement, []byte(theorem)), hole.ReplaceAllLiteral(request.Proof.Data, []byte(theorem))
	if statement, err = j.ElaborateProblem(ctx, request.Problem); object.HasCode(err, lean.CodeBadStatement) {
		return statement, judged, work.AsError(err).WithRemedy("Lean may have the name %s already; choose another", theorem)
	} else if err != nil {
		return statement, judged, err
	}
	if request.Declared, err = h.declared(s); err != nil {
		return statement, judged, err
	}
	judged, err = j.TryProblem(ctx, request.Problem, request.Attempt)
	if verdict := judged.Verdict(); err == nil && (verdict.Outcome != object.Accepted || verdict.StatementHash != statement.Hash) {
		err = object.Errorf(object.No, judge.CodeNoProof, "as %s the proof of %s is not accepted: %s", theorem, o.Name, verdict.Detail).
			WithObject(h.head.Ref()).WithRemedy("choose another name, or submit a new proof of it")
	}
	return statement, judged, err
}

// addLemma writes the claim, its statement, its evidence and what it has to do with the run's claim.
func (h *history) addLemma(s *Service, w *work.Writer, in Promotion, statement judge.Elaborated, judged judge.Judged) (none work.Written, err error) {
	parent, err := object.Head(w, h.claim())
	if err = cmp.Or(err, refuseTaken(w.Named(in.Name, object.KindClaim))); err != nil {
		return none, err
	}
	secret, err := isRestricted(w.View, h.head)
	if err != nil {
		return none, err
	}
	lemma := claims.Claim{Ref: in.Name, Text: in.Text, Marks: claims.Marks{License: parent.License, Restricted: secret, Tags: []string{promotedTag}}}
	added, err := lemma.Record(s.Store, w, &statement)
	if err != nil {
		return none, err
	}
	target, err := judge.TargetAt(w, added.Formalization.Record)
	if err != nil {
		return none, err
	}
	if _, err := judged.On(target).Record(w); err != nil {
		return none, err
	}
	edge := object.Edge{Type: object.EdgeDerivedFrom, From: added.Entity, To: parent.Entity}
	if o, _ := h.findObligation(in.Obligation); h.current(o) && (h.state != Closed || h.assembled()) {
		edge.Type, edge.From, edge.To = object.EdgeDependsOn, parent.Entity, added.Entity
	}
	_, err = w.Relate(edge)
	return added.Written, err
}

// assembled reports whether the run's accepted proof was put together from its obligations.
func (h *history) assembled() bool {
	return h.checked() && slices.ContainsFunc(h.events, func(e entry) bool {
		return e.Result != nil && len(e.Result.Checks) > 1 && e.Result.Checks[len(e.Result.Checks)-1].Obligation == "" &&
			e.Result.Checks[len(e.Result.Checks)-1].Result == object.Accepted
	})
}
