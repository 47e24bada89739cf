package claims

import (
	"strings"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/verify"
)

// codeNoCounterexample means that no refutation of the claim is recorded.
const codeNoCounterexample = "no_counterexample"

// A Counterexample gathers all that is recorded about one refutation.
type Counterexample struct {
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

	Repairs []RepairOf      `json:"repairs"`
	Sources []string        `json:"sources"`
	FoundBy string          `json:"found_by"`
	Run     object.EntityID `json:"run,omitzero"`
}

// A RepairOf is a claim that repairs the refuted one.
type RepairOf struct {
	Name      string                 `json:"name"`
	Operation object.RepairOperation `json:"operation,omitempty"`
	Notes     string                 `json:"notes,omitempty"`
	Research  verify.Research        `json:"research"`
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

// CounterexampleTo returns the most telling refutation of a claim.
func CounterexampleTo(s *work.Store, ref string) (Counterexample, error) {
	head, err := s.Head(ref, object.KindClaim)
	if err != nil {
		return Counterexample{}, err
	}
	status, err := s.Status(head.Entity)
	if err != nil {
		return Counterexample{}, err
	}
	statement, result, found := bestRefutation(status)
	if !found || status.Claim == nil {
		return Counterexample{}, object.Errorf(object.No, codeNoCounterexample, "no refutation of %s is recorded", status.Name).
			WithRemedy("look for one with `mcl verify search %s`", verify.ShellWord(status.Name))
	}
	check := result.Evidence.Check
	c := Counterexample{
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

func repairsOf(s *work.Store, claim object.EntityID) ([]RepairOf, error) {
	links, err := object.Edges(s.View, claim)
	repairs := []RepairOf{}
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
		repairs = append(repairs, RepairOf{status.Name, link.Operation, link.Notes, status.Research})
	}
	return repairs, err
}
