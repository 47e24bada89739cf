package hunts

import (
	"context"
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/porcelain"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

func init() {
	porcelain.Register(porcelain.Action{
		Name: "claim counterexample", Needs: porcelain.Needs{Store: porcelain.Reads},
		Summary: "Show what refutes a claim, why, and how it was repaired",
		Help:    "With --json it includes the statement and the refutation as Lean files. A release of the claim carries all of it.",
		Example: "mcl claim counterexample prime-odd",
	}, showCounterexample)
}

type counterexampleInput struct {
	Ref string `json:"ref" arg:"NAME" help:"the claim"`
}

// A counterexample gathers all that is recorded about one refutation.
type counterexample struct {
	Name     string          `json:"name"`
	Claim    string          `json:"claim"`
	Research verify.Research `json:"research"`
	Witness  string          `json:"witness"`
	// Facts are the hypotheses that hold of the witness, and the conclusion that fails.
	Facts      []string `json:"facts"`
	Minimality string   `json:"minimality,omitempty"`

	Formalization object.CID      `json:"formalization"`
	Theorem       string          `json:"theorem"`
	StatementHash string          `json:"statement_hash"`
	Fidelity      verify.Fidelity `json:"fidelity"`
	Statement     string          `json:"statement"`
	Refutation    string          `json:"refutation"`
	Evidence      verify.Result   `json:"evidence"`

	Repairs []repairOf      `json:"repairs"`
	Sources []string        `json:"sources"`
	FoundBy string          `json:"found_by"`
	Run     object.EntityID `json:"run,omitzero"`
}

type repairOf struct {
	Name      string                 `json:"name"`
	Operation object.RepairOperation `json:"operation,omitempty"`
	Notes     string                 `json:"notes,omitempty"`
	Research  verify.Research        `json:"research"`
}

func (c counterexample) Text(p *porcelain.Printer) {
	p.Linef("%s is %s: %s", c.Name, p.Bold(c.Research), c.Claim)
	var rows [][]any
	add := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				rows, label = append(rows, []any{label, value}), ""
			}
		}
	}
	add("witness", c.Witness)
	add("because", c.Facts...)
	add("minimality", c.Minimality)
	add("refutes", c.Theorem+" (fidelity: "+string(c.Fidelity)+")")
	add("evidence", c.Evidence.CID.Short()+", from Lean "+c.Evidence.Kernel+": "+string(c.Evidence.Standing), c.Evidence.Why)
	add("found by", c.FoundBy)
	add("source", c.Sources...)
	for _, r := range c.Repairs {
		add("repair", strings.Join(strings.Fields(r.Name+" ("+string(r.Research)+") "+string(r.Operation)), " "), r.Notes)
	}
	p.Table(rows)
}

// bestRefutation prefers one that counts, and then one that says most about its witness.
func bestRefutation(status verify.Status) (statement verify.Statement, best verify.Result, found bool) {
	score := 0
	for _, candidate := range status.Statements {
		for _, result := range candidate.Results {
			check, points := result.Evidence.Check, 1
			for _, merit := range []bool{result.Standing == verify.Counts, check.Witness != "", check.Minimality != "", check.Replays.IsZero()} {
				if points *= 2; merit {
					points++
				}
			}
			if result.Refutes && points > score {
				statement, best, score = candidate, result, points
			}
		}
	}
	return statement, best, score > 0
}

func showCounterexample(_ context.Context, s *porcelain.Session, in counterexampleInput) (counterexample, error) {
	head, err := s.Head(in.Ref, object.KindClaim)
	if err != nil {
		return counterexample{}, err
	}
	status, err := s.Status(head.Entity)
	if err != nil {
		return counterexample{}, err
	}
	statement, result, found := bestRefutation(status)
	if !found || status.Claim == nil {
		return counterexample{}, object.Errorf(object.No, "no_counterexample", "no refutation of %s is recorded", status.Name).
			WithRemedy("look for one with `mcl verify search %s`", verify.ShellWord(status.Name))
	}
	check := result.Evidence.Check
	c := counterexample{
		Name: status.Name, Claim: status.Claim.Text, Research: status.Research,
		Witness: check.Witness, Facts: append([]string{}, check.Facts...), Minimality: check.Minimality,
		Formalization: statement.CID, Theorem: statement.Theorem, StatementHash: statement.StatementHash, Fidelity: statement.Fidelity,
		Evidence: result, Sources: []string{}, FoundBy: result.Record.Actor.String(), Run: result.Record.Run,
	}
	if c.Statement, err = textOf(s.View, statement.Body.Source); err != nil {
		return c, err
	}
	if c.Refutation, err = textOf(s.View, check.Proof); err != nil {
		return c, err
	}
	for _, citation := range status.Claim.Citations {
		name := citation.Source.String()
		if source, err := object.Head(s.View, citation.Source); err == nil {
			name = source.Label()
		}
		c.Sources = append(c.Sources, strings.TrimSuffix(name+", "+citation.Place, ", "))
	}
	c.Repairs, err = repairsOf(s, head.Entity)
	return c, err
}

func textOf(from object.Getter, file object.CID) (string, error) {
	if file.IsZero() {
		return "", nil
	}
	data, err := object.LoadFile(from, file)
	return string(data), err
}

func repairsOf(s *porcelain.Session, claim object.EntityID) ([]repairOf, error) {
	links, err := object.Edges(s.View, claim)
	repairs := []repairOf{}
	for _, link := range links {
		if link.Type != object.EdgeRepairs || link.To != claim {
			continue
		}
		if head, err := object.Head(s.View, link.From); err != nil || head.Of != object.KindClaim {
			continue
		}
		status, err := s.Status(link.From)
		if err != nil {
			return nil, err
		}
		repairs = append(repairs, repairOf{status.Name, link.Operation, link.Notes, status.Research})
	}
	return repairs, err
}
