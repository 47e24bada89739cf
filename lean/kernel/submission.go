package kernel

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/mathclaim/mcl/lean/kernel/internal/digest"
	"github.com/mathclaim/mcl/lean/kernel/internal/ndjson"
	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A submission is the terms of one theorem, on top of a library. It follows the
// rules of the judge's checker, which docs/formats.md gives under "Terms".
type submission struct {
	*loaded
	own    map[term.Name]*term.Declaration
	hasher *digest.Hasher
	target *term.Constant
	// root is the target, or else the theorem by which the terms say that the
	// target refutes one universe instance of a statement.
	root term.Name
	// refuted is the statement that root negates, if any.
	refuted term.Expr
}

// A refusal is an error that no limit caused: the terms break a rule.
type refusal struct {
	name   term.Name
	reason string
}

func (r *refusal) Error() string { return r.reason }

func (s *submission) refuse(name term.Name, format string) error {
	return &refusal{name, fmt.Sprintf(format, s.store.NameString(name))}
}

// read returns the submission even with an error, for its store.
func (l *Library) read(terms []byte, theorem string) (*submission, error) {
	s := &submission{loaded: l.load(len(terms)), own: map[term.Name]*term.Declaration{}}
	s.hasher = digest.New(s.store, func(name term.Name) (*term.Declaration, error) { return s.own[name], nil }, s.loaded.hasher)
	all, err := s.parse(terms)
	if err != nil {
		return s, err
	}
	for _, d := range all {
		if err := s.separate(d); err != nil {
			return s, err
		}
	}
	written := term.ParseName(theorem)
	name := s.name(written)
	if private := s.name(term.AsPrivate(written)); s.own[name] == nil && s.own[private] != nil {
		name = private
	}
	d, err := s.find(name)
	if err != nil {
		return s, err
	}
	if s.target = constantOf(d, name); s.target == nil {
		return s, s.refuse(name, "there is no declaration named %s")
	}
	s.findRefuted()
	return s, nil
}

func (s *submission) parse(terms []byte) (all []*term.Declaration, err error) {
	s.store.Lock()
	defer s.store.Unlock()
	r := ndjson.NewReader(bytes.NewReader(terms), s.store)
	for {
		d, err := r.Next()
		if errors.Is(err, io.EOF) {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		all = append(all, d)
		for _, c := range d.Constants {
			if s.own[c.Name] != nil {
				return nil, s.refuse(c.Name, "%s is declared twice")
			}
			s.own[c.Name] = d
		}
	}
}

// separate makes sure that no name of d can be taken for another constant's.
func (s *submission) separate(d *term.Declaration) error {
	for i := range d.Constants {
		c := &d.Constants[i]
		imported, err := s.loaded.find(c.Name)
		if err != nil {
			return err
		}
		if imported != nil {
			// Lean proves equation lemmas on demand, so a module and a file may both hold one.
			if !s.repeats(c, &imported.Constants[0]) {
				return s.refuse(c.Name, "%s is already declared by an import")
			}
			delete(s.own, c.Name)
			continue
		}
		// The statement hash drops the private prefix, which must not make two constants look alike.
		if c.Kind == term.Theorem || c.Kind == term.Definition {
			continue
		}
		if written := s.name(term.AsWritten(s.store.NameParts(c.Name))); written != c.Name {
			if public, err := s.find(written); err != nil {
				return err
			} else if public != nil {
				return s.refuse(written, "%s is declared both privately and publicly")
			}
		}
	}
	return nil
}

func (s *submission) repeats(c, imported *term.Constant) bool {
	if c.Kind != term.Theorem || imported.Kind != term.Theorem || !slices.Equal(c.LevelParams, imported.LevelParams) {
		return false
	}
	ours, err := s.loaded.hasher.Statement(c.Type)
	theirs, theirErr := s.loaded.hasher.Statement(imported.Type)
	return err == nil && theirErr == nil && ours == theirs
}

func (s *submission) find(name term.Name) (*term.Declaration, error) {
	if d := s.own[name]; d != nil {
		return d, nil
	}
	return s.loaded.find(name)
}

func constantOf(d *term.Declaration, name term.Name) *term.Constant {
	if d != nil {
		for i := range d.Constants {
			if d.Constants[i].Name == name {
				return &d.Constants[i]
			}
		}
	}
	return nil
}

func (s *submission) findRefuted() {
	s.root, s.refuted = s.target.Name, s.negated(s.target.Type)
	refutationName, generalName := s.name(term.ParseName("_mcl.refutation")), s.name(term.ParseName("_mcl.statement"))
	refutation, general := constantOf(s.own[refutationName], refutationName), constantOf(s.own[generalName], generalName)
	if refutation != nil && refutation.Kind == term.Theorem && general != nil && general.Kind == term.Definition &&
		s.isConst(refutation.Value, s.target.Name) && s.isConst(s.negated(refutation.Type), generalName) {
		s.root, s.refuted = refutationName, general.Value
	}
}

// negated returns p for `¬ p` and `p → False`, and otherwise none.
func (s *submission) negated(e term.Expr) term.Expr {
	switch n := s.store.Node(e); {
	case n.Kind() == term.App && s.isConst(n.Fn(), s.name(term.ParseName("Not"))):
		return n.Arg()
	case n.Kind() == term.Pi && s.isConst(n.Body(), s.name(term.ParseName("False"))):
		return n.Type()
	}
	return term.None
}

func (s *submission) isConst(e term.Expr, name term.Name) bool {
	n := s.store.Node(e)
	return n.Kind() == term.Const && n.Name() == name
}

// reached returns the own declarations that the root reaches, each after those
// that it uses, and the other names that they use. A cycle is left for the kernel to refuse.
func (s *submission) reached() (own []*term.Declaration, imported []term.Name) {
	type visit struct {
		d     *term.Declaration
		cites []term.Name
	}
	walker, seen := term.NewWalker(s.store), map[term.Name]bool{}
	stack := []visit{{cites: []term.Name{s.root}}}
	for len(stack) > 0 {
		top := &stack[len(stack)-1]
		if len(top.cites) == 0 {
			if stack = stack[:len(stack)-1]; top.d != nil {
				own = append(own, top.d)
			}
			continue
		}
		name := top.cites[0]
		top.cites = top.cites[1:]
		d := s.own[name]
		if d != nil {
			name = d.Name()
		}
		switch {
		case seen[name]:
		case d == nil:
			imported = append(imported, name)
		default:
			stack = append(stack, visit{d, slices.Clone(walker.Declaration(d).Constants)})
		}
		seen[name] = true
	}
	return own, imported
}
