package kernel

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/check"
	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/olean"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
	"github.com/mathclaim/mcl/object"
)

// A Theorem is what a check found of one theorem. The fields after Report are set only if that is accepted.
type Theorem struct {
	Report Report
	// Proves is the statement hash of the theorem's type, and Refutes that of the statement which it negates, if any.
	Proves, Refutes string
	// Axioms are all that it rests on, in trusted modules too, each with the hash of its statement.
	Axioms []object.Axiom
}

// CheckTheorem checks the theorem of that name and all that it reaches, but for
// trusted modules. The terms are mcl's: NDJSON that may use the library without
// declaring it. The theorem may be the library's own. An error means that there
// is no answer: it is an [*InputError], the context's, or about a module's file.
func (l *Library) CheckTheorem(ctx context.Context, terms []byte, theorem string, options Options) (Theorem, error) {
	s, err := l.read(terms, theorem)
	if refused, ok := errors.AsType[*refusal](err); ok {
		failure := Result{Name: s.store.NameString(refused.name), Outcome: object.Rejected, Reason: refused.reason}
		return Theorem{Report: Report{Outcome: object.Rejected, Failures: []Result{failure}}}, nil
	}
	undecided := Theorem{Report: Report{Outcome: object.Undecided}}
	if err != nil {
		return undecided, publicError(err)
	}
	own, imported := s.reached()
	pending := append(slices.Clip(own), s.confirmation())
	report, err := s.imports.Check(ctx, func() (d *term.Declaration, err error) {
		if len(pending) == 0 {
			return nil, io.EOF
		}
		d, pending = pending[0], pending[1:]
		return d, nil
	}, options.internal(s.store))
	t := Theorem{Report: publicReport(s.store, report, err)}
	if t.Report.Outcome != object.Accepted {
		return t, err
	}
	if t.Proves, t.Refutes, err = s.hashes(s.hasher.Statement); err != nil {
		return undecided, err
	}
	if t.Axioms, err = s.axioms(ctx, l.closure, own, imported); err != nil {
		return undecided, err
	}
	return t, nil
}

// confirmation is a theorem that holds only if the target is there, and proves the proposition that it states.
func (s *submission) confirmation() *term.Declaration {
	s.store.Lock()
	defer s.store.Unlock()
	var levels []term.Level
	for _, param := range s.target.LevelParams {
		levels = append(levels, s.store.Param(param))
	}
	return &term.Declaration{Constants: []term.Constant{{
		Name: s.store.Name("_mcl.confirmation"), Kind: term.Theorem, LevelParams: s.target.LevelParams,
		Type: s.target.Type, Value: s.store.Const(s.target.Name, levels...),
	}}}
}

func (s *submission) hashes(hash func(term.Expr) (string, error)) (proves, refutes string, err error) {
	if proves, err = hash(s.target.Type); err == nil && s.refuted != term.None {
		refutes, err = hash(s.refuted)
	}
	return proves, refutes, err
}

func (s *submission) axioms(ctx context.Context, closure *olean.Closure, own []*term.Declaration, imported []term.Name) ([]object.Axiom, error) {
	names, err := s.importedAxioms(ctx, closure, imported)
	if err != nil {
		return nil, err
	}
	for _, d := range own {
		if d.Constants[0].Kind == term.Axiom {
			names = append(names, d.Name())
		}
	}
	var axioms []object.Axiom
	for _, name := range names {
		d, err := s.find(name)
		if err != nil {
			return nil, err
		}
		hash, err := s.hasher.Statement(d.Constants[0].Type)
		if err != nil {
			return nil, err
		}
		axioms = append(axioms, object.Axiom{Name: s.store.NameString(s.name(term.AsWritten(s.store.NameParts(name)))), Hash: hash})
	}
	slices.SortFunc(axioms, func(a, b object.Axiom) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Hash, b.Hash))
	})
	return axioms, nil
}

func (s *submission) importedAxioms(ctx context.Context, closure *olean.Closure, imported []term.Name) ([]term.Name, error) {
	places, err := underLock(s.store, imported, func(name term.Name) (olean.Place, error) {
		at, ok, err := s.modules.Locate(name)
		if !ok && err == nil {
			err = s.refuse(name, "%s is not declared")
		}
		return at, err
	})
	if err == nil {
		places, err = closure.Axioms(ctx, places)
	}
	if err != nil {
		return nil, err
	}
	return underLock(s.store, places, s.modules.Name)
}

func underLock[A, B any](s *term.Store, items []A, f func(A) (B, error)) (results []B, err error) {
	s.Lock()
	defer s.Unlock()
	results = make([]B, len(items))
	for i, item := range items {
		if results[i], err = f(item); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// Hashes identify a statement. Two statements are the same if either hash is.
type Hashes struct {
	Statement string
	// Meaning also ignores proofs inside terms, private prefixes and the generated names of
	// instances. It is empty if only a private prefix tells two of the statement's constants apart.
	Meaning string
}

// Hash returns the hashes of what a theorem or axiom states and, if that is a
// negation, of what it refutes. It checks nothing: the hashes have a meaning
// only if a kernel has accepted the terms.
func (l *Library) Hash(ctx context.Context, terms []byte, theorem string) (states, refutes Hashes, err error) {
	s, err := l.read(terms, theorem)
	if err != nil {
		return Hashes{}, Hashes{}, publicError(err)
	}
	if states.Statement, refutes.Statement, err = s.hashes(s.hasher.Statement); err != nil {
		return Hashes{}, Hashes{}, err
	}
	own, _ := s.reached()
	eraser, err := s.imports.NewEraser(ctx, own, check.Limits{})
	if err != nil {
		return Hashes{}, Hashes{}, err
	}
	states.Meaning, refutes.Meaning, err = s.hashes(func(e term.Expr) (string, error) {
		hash, err := digest.Meaning(s.store, s.find, eraser.Erase, e)
		if errors.Is(err, digest.ErrAmbiguous) {
			return "", nil
		}
		return hash, err
	})
	l.load(termBytes * eraser.Visited())
	if err != nil {
		return Hashes{}, Hashes{}, err
	}
	return states, refutes, nil
}

// termBytes is about what one term takes in a store.
const termBytes = 24
