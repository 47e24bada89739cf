package judge

import (
	"context"
	"slices"

	"github.com/mathclaim/mcl/cmd/internal/work"
	"github.com/mathclaim/mcl/lean"
	"github.com/mathclaim/mcl/object"
)

// Tried is what Lean said of a snippet.
type Tried struct{ lean.Tried }

// ExitCode is 1 if Lean reported an error.
func (t Tried) ExitCode() int {
	if slices.ContainsFunc(t.Messages, func(d object.Diagnostic) bool { return d.Severity == "error" }) {
		return int(object.No)
	}
	return 0
}

// TryCode runs Lean text in the sandbox, in the caller's environment. It needs no store, and records nothing.
func (j *Judge) TryCode(ctx context.Context, code []byte, uses ...Lemma) (Tried, error) {
	environment, err := j.Current(ctx)
	if err != nil {
		return Tried{}, err
	}
	return j.TrySnippet(ctx, Problem{Environment: environment}, Attempt{Proof: work.File{Data: code}, Uses: uses})
}

// TrySnippet runs tactics on a problem's theorem, or Lean text after its definitions. It records nothing.
func (j *Judge) TrySnippet(ctx context.Context, p Problem, snippet Attempt) (Tried, error) {
	_, lemmas := snippet.lemmas()
	tried, err := j.lean.Try(ctx, j.request(p, snippet), lemmas...)
	return Tried{tried}, err
}

// ProblemAsStored is [Judge.ProblemOf] for a caller that may not write. Of a bound claim it gives the import of its module.
func (j *Judge) ProblemAsStored(ctx context.Context, target Target) (p Problem, err error) {
	if target.Body.Source.IsZero() || !target.Body.Elaborated() {
		p.Environment, err = j.Current(ctx)
	} else {
		p.Environment, err = j.Locate(ctx, j.store.View, target.Body.Environment)
	}
	if target, _ = target.Current(j.store); err != nil {
		return p, err
	} else if target.Body.Source.IsZero() && target.Body.Module != "" {
		p.Theorem = "restated"
		p.Statement = []byte("import " + target.Body.Module + "\n\ntheorem restated : type_of% @" + target.Body.Theorem + " := sorry\n")
		return p, nil
	}
	p.Theorem = target.Body.Theorem
	p.Statement, err = target.Source(j.store.View)
	return p, err
}
