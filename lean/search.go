package lean

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/mathclaim/mcl/object"
	"github.com/mathclaim/mcl/object/plaintext"
)

//go:embed library/Settle.lean
var settleLibrary string

// CodeUnsuitable means that the statement cannot be searched, or does not fit the witness or certificate that was given.
const CodeUnsuitable = "unsuitable"

const (
	defaultCases      = 10_000
	defaultSearchTime = 10 * time.Second
	maxWitness        = 1 << 20
)

// A Candidate is a proof that some values settle a statement. It is a guess until [Judge.Check] accepts it.
type Candidate struct {
	Proof   []byte
	Refutes bool
	Witness []object.Property // each variable with its value, as Lean text
	Facts   []string          // what the proof has the kernel compute
}

// A Search is what trying values on a statement found. Compiled code said so, and none of it is trusted.
type Search struct {
	// Hit is nil if no value settled the statement.
	Hit *Candidate
	// Minimality says what is known of the values smaller than Hit's.
	Minimality string
	// Bound says in words which cases were tried. Unknown counts those beside Cases that could not be computed.
	Bound          string
	Cases, Unknown int64
	// Exhausted means that the variables have no other values.
	Exhausted bool
}

// attempt is a worker's plan for a proof.
type attempt struct {
	Tactics          string
	Refutes, Library bool
	Witness          []object.Property
	Facts            []string
}

type searchPlan struct {
	Bound        *int  `json:"bound"`
	Cases        int64 `json:"cases"`
	LargeValues  bool  `json:"largeValues"`
	Milliseconds int64 `json:"milliseconds"`
}

type searched struct {
	Attempt                       *attempt
	Cases, Unknown, Covered       int64
	Exhausted, TimedOut, Smallest bool
	Variables, First              []string
}

// Search tries boundary values on r's statement, then all values in order of
// size, up to bound if that is positive. It looks for a counterexample to a
// universal statement and for an example of an existential one, and minimizes a hit.
func (j *Judge) Search(ctx context.Context, r Request, bound int) (Search, error) {
	s, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return Search{}, statementError(err)
	}
	budget := r.Limits.orDefaults().Timeout / 2
	plan := searchPlan{Cases: defaultCases, LargeValues: true, Milliseconds: min(budget, defaultSearchTime).Milliseconds()}
	if bound > 0 {
		plan.Bound, plan.Cases, plan.Milliseconds = &bound, math.MaxInt64, budget.Milliseconds()
	}
	found, err := j.search(ctx, r, s.Theorem, plan)
	if refused := (*refusal)(nil); errors.As(err, &refused) && refused.Reason != CodeUnsuitable && bound <= 0 {
		// One large case can exhaust the memory or the stack, and take the others' results with it.
		plan.Cases, plan.LargeValues = 16, false
		found, err = j.search(ctx, r, s.Theorem, plan)
	}
	if err != nil {
		return Search{}, unsuitable(err, s.Theorem+" cannot be searched",
			"give its predicates `Decidable` instances, or try a value of your own with `mcl check --witness`")
	}
	result := Search{Cases: found.Cases - found.Unknown, Unknown: found.Unknown, Exhausted: found.Exhausted, Bound: found.bound()}
	if found.Attempt != nil {
		hit, err := s.candidate(*found.Attempt)
		result.Hit, result.Minimality = &hit, found.minimality()
		return result, err
	}
	if found.Cases == found.Unknown {
		return Search{}, object.Errorf(object.Unknown, CodeUnsuitable, "no case of %s could be computed", s.Theorem).
			WithRemedy("bound its inner quantifiers, or raise --timeout")
	}
	return result, nil
}

func (j *Judge) search(ctx context.Context, r Request, theorem string, plan searchPlan) (found searched, err error) {
	source := plaintext.Decode(r.Statement)
	args := struct {
		sourceArgs
		WithLibrary string     `json:"withLibrary"`
		Plan        searchPlan `json:"plan"`
	}{sourceArgs{string(source), theorem}, string(afterImports(source, settleLibrary)), plan}
	err = j.askWorker(ctx, r.Env, source, r.Limits, "search", args, &found)
	return found, err
}

func (s searched) bound() string {
	names := printable(plaintext.Shorten(strings.Join(s.Variables, ", "), 200))
	text := "boundary values of " + names
	switch {
	case names == "":
		return "the statement as a whole"
	case s.Exhausted:
		text = "every value of " + names
	case s.Covered > 0:
		text += fmt.Sprintf(", and all up to size %d", s.Covered-1)
	}
	if s.Unknown > 0 {
		text += fmt.Sprintf("; %d more could not be computed", s.Unknown)
	}
	if s.TimedOut {
		text += "; then time ran out"
	}
	return text
}

func (s searched) minimality() string {
	if len(s.Variables) == 0 {
		return ""
	}
	text := "no single step shrinks it"
	if s.Smallest {
		text = "no value of a smaller size is one"
	} else if s.TimedOut {
		text = "time ran out before it was minimized"
	}
	var last []string
	for _, value := range s.Attempt.Witness {
		last = append(last, value.Value)
	}
	if first := strings.Join(s.First, ", "); first != strings.Join(last, ", ") {
		text = "shrunk from " + printable(plaintext.Shorten(first, 200)) + "; " + text
	}
	return text
}

// Witness writes the proof that values, separated by commas, refute r's
// statement if it is universal, and prove it if it is existential.
func (j *Judge) Witness(ctx context.Context, r Request, values string) (Candidate, error) {
	if strings.TrimSpace(values) == "" || len(values) > maxWitness {
		return Candidate{}, object.Invalidf("a witness must be from 1 to %d bytes long", maxWitness).WithRemedy("give a value, as in --witness 2")
	}
	s, err := j.state(ctx, r.Env, r.Statement, r.Theorem, r.Limits, false)
	if err != nil {
		return Candidate{}, statementError(err)
	}
	source := plaintext.Decode(r.Statement)
	args := struct {
		sourceArgs
		Witness string `json:"witness"`
	}{sourceArgs{string(source), s.Theorem}, values}
	var a attempt
	if err := j.askWorker(ctx, r.Env, source, r.Limits, "witness", args, &a); err != nil {
		return Candidate{}, unsuitable(err, "the witness does not fit "+s.Theorem, `give a Lean value for each variable in order, as in --witness "2, [1, 0]"`)
	}
	return s.candidate(a)
}

func (s stated) candidate(a attempt) (Candidate, error) {
	proof, err := s.withTactics(a.Tactics, a.Refutes)
	if a.Library {
		proof = afterImports(proof, settleLibrary)
	}
	c := Candidate{Proof: proof, Refutes: a.Refutes}
	for _, w := range a.Witness {
		c.Witness = append(c.Witness, object.Property{Name: printable(w.Name), Value: printable(w.Value)})
	}
	for _, fact := range a.Facts {
		c.Facts = append(c.Facts, printable(plaintext.Shorten(strings.Join(strings.Fields(fact), " "), 2000)))
	}
	return c, err
}

// unsuitable turns a worker's refusal into an error for the user.
func unsuitable(err error, what, remedy string) error {
	var r *refusal
	if !errors.As(err, &r) {
		return err
	}
	if r.Reason == CodeUnsuitable {
		return object.Errorf(object.BadInput, CodeUnsuitable, "%s: %s", what, r.explain(statementFile)).WithRemedy("%s", remedy)
	}
	return object.Errorf(object.Unknown, cmp.Or(string(r.Reason), CodeUnsuitable), "%s: %s", what, r.explain(statementFile)).
		WithRemedy("try smaller values, or raise --timeout or --memory")
}
