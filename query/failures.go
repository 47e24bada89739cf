package query

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/index"
	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
	"github.com/mathclaim/mcl/verify"
)

// A FailureSearch looks for failed attempts. A result meets every field that is set.
type FailureSearch struct {
	// Text is a statement hash, or words of an error or of a statement. If no
	// attempt has all the words, those that share the most are returned.
	Text string
	// Claim selects attempts on that claim, and on its statements under any other claim.
	Claim object.EntityID
	// Class is a check's reason, or a report's label.
	Class string
}

// A Failure is a set of attempts that failed alike on one statement.
type Failure struct {
	// Name is the claim's.
	Name  string          `json:"name"`
	Claim object.EntityID `json:"claim,omitzero"`
	// Entity and CID are the evidence of one of the attempts.
	Entity        object.EntityID `json:"entity"`
	CID           object.CID      `json:"cid"`
	Count         int             `json:"count"`
	Class         string          `json:"class"`
	Error         string          `json:"error"`
	StatementHash string          `json:"statement_hash,omitempty"`
	// Proof is the file that was tried.
	Proof object.CID `json:"proof,omitzero"`
	// ReportedBy names who says so, for an attempt that was imported.
	ReportedBy string `json:"reported_by,omitempty"`
	// RepairedBy is the version of what an edge names as the repair, or else
	// of evidence that has since settled the statement.
	RepairedBy object.CID `json:"repaired_by,omitzero"`
}

// Failures is a page of failures.
type Failures struct {
	Results []Failure `json:"results"`
	// Loose is set when no attempt has all the words.
	Loose bool   `json:"loose,omitempty"`
	Next  string `json:"next,omitempty"`
}

// maxError is how many bytes of an error are quoted.
const maxError = 600

// Failures returns the best matches first, or without text the most frequent.
func (e Engine) Failures(s FailureSearch, page Page) (Failures, error) {
	return e.failuresKnowing(map[object.EntityID]verify.Status{}, s, page)
}

// failuresKnowing derives only the statuses that it is not given.
func (e Engine) failuresKnowing(statuses map[object.EntityID]verify.Status, s FailureSearch, page Page) (Failures, error) {
	s.Text = strings.TrimSpace(s.Text)
	p, err := page.open(s)
	if err != nil {
		return Failures{}, err
	}
	if _, known := statuses[s.Claim]; !known && !s.Claim.IsZero() {
		if statuses[s.Claim], err = e.assess(s.Claim); err != nil {
			return Failures{}, err
		}
	}
	attempts, loose, err := e.attempts(s, statuses[s.Claim].Statements)
	if err != nil {
		return Failures{}, err
	}
	groups := groupAttempts(attempts)
	if s.Text == "" {
		slices.SortStableFunc(groups, func(a, b []index.Failure) int { return times(b) - times(a) })
	}
	found := Failures{Results: []Failure{}}
	for i := p.at[0]; i < len(groups) && found.Next == ""; i++ {
		failure, err := e.describeFailure(groups[i], statuses)
		switch {
		case err != nil:
			return Failures{}, err
		case failure != nil && len(found.Results) == p.limit:
			found.Next = p.cursor(position{i})
		case failure != nil:
			found.Results, found.Loose = append(found.Results, *failure), loose
		}
	}
	return found, nil
}

func (e Engine) attempts(s FailureSearch, statements []verify.Statement) (attempts []index.Failure, loose bool, err error) {
	scopes := []index.FailureQuery{{Claim: s.Claim}}
	if !s.Claim.IsZero() {
		for _, statement := range statements {
			if statement.StatementHash != "" {
				scopes = append(scopes, index.FailureQuery{Hash: statement.StatementHash})
			}
		}
	} else if looksLikeID(s.Text) {
		byHash := []index.FailureQuery{{Hash: strings.ToLower(s.Text)}}
		if attempts, err := e.attemptsIn(byHash, index.Words{}, s.Class); len(attempts) > 0 || err != nil {
			return attempts, false, err
		}
	}
	// A pasted error may be longer than a query may be.
	attempts, err = e.attemptsIn(scopes, index.Words{Text: s.Text}, s.Class)
	if len(attempts) > 0 || s.Text == "" || err != nil && !object.HasCode(err, object.CodeLimit) {
		return attempts, false, err
	}
	attempts, err = e.attemptsIn(scopes, index.Words{Text: s.Text, Any: true}, s.Class)
	return attempts, true, err
}

func (e Engine) attemptsIn(scopes []index.FailureQuery, words index.Words, class string) ([]index.Failure, error) {
	var all []index.Failure
	words.Restricted = e.Restricted
	for _, q := range scopes {
		q.Words, q.Class = words, class
		found, err := top(e.View.SearchFailures(q))(math.MaxInt)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	// The index knows only marks. Whether hidden attempts matched must not show in the answer.
	for ; len(all) > 0 && !e.Restricted; all = all[1:] {
		if found, err := e.load(all[0].Evidence); err != nil || found != nil && found.body != nil {
			return all, err
		}
	}
	return all, nil
}

// groupAttempts keeps the order of each pattern's first attempt.
func groupAttempts(attempts []index.Failure) (groups [][]index.Failure) {
	place, seen := map[uint64]int{}, map[object.EntityID]bool{}
	for _, attempt := range attempts {
		if seen[attempt.Evidence] {
			continue
		}
		seen[attempt.Evidence] = true
		if _, known := place[attempt.Pattern]; !known {
			place[attempt.Pattern], groups = len(groups), append(groups, nil)
		}
		groups[place[attempt.Pattern]] = append(groups[place[attempt.Pattern]], attempt)
	}
	return groups
}

func times(group []index.Failure) (count int) {
	for _, attempt := range group {
		count += attempt.Times
	}
	return count
}

// describeFailure returns nil for a failure that the reader may not see.
func (e Engine) describeFailure(group []index.Failure, statuses map[object.EntityID]verify.Status) (*Failure, error) {
	found, err := e.load(group[0].Evidence)
	evidence, ok := as[*object.Evidence](found)
	if !ok {
		return nil, err
	}
	f := &Failure{Name: found.name(), Entity: found.Entity, CID: found.CID, Count: times(group)}
	f.Class, f.Error = evidence.Fault()
	f.Error = plaintext.Shorten(f.Error, maxError)
	if evidence.Report != nil {
		f.Proof, f.ReportedBy = evidence.Report.Proof, evidence.Report.By
	} else {
		f.Proof, f.StatementHash = evidence.Check.Proof, evidence.Check.StatementHash
	}
	if found.subject.Version != nil && found.subject.Of == object.KindClaim {
		f.Name, f.Claim = found.subject.Label(), found.subject.Entity
	}
	if f.RepairedBy, err = e.repairOf(group); err != nil || !f.RepairedBy.IsZero() || f.Claim.IsZero() {
		return f, err
	}
	status, known := statuses[f.Claim]
	if !known {
		status, err = e.assess(f.Claim)
		statuses[f.Claim] = status
	}
	for _, statement := range status.Statements {
		for _, result := range statement.Results {
			if statement.StatementHash == f.StatementHash && result.Standing == verify.Counts {
				f.RepairedBy = cmp.Or(f.RepairedBy, result.CID)
			}
		}
	}
	return f, err
}

func (e Engine) repairOf(group []index.Failure) (object.CID, error) {
	for _, attempt := range group {
		links, err := object.Edges(e.View, attempt.Evidence)
		if err != nil {
			return object.CID{}, err
		}
		for _, link := range links {
			if link.Type == object.EdgeRepairs && link.To == attempt.Evidence {
				repair, err := e.current(link.From)
				return repair.CID, err
			}
		}
	}
	return object.CID{}, nil
}
