// Package digest computes the statement hash and the meaning hash, which
// docs/formats.md specifies. Reviews are bound to them, so their bytes must
// never change.
//
// Both are hashes of terms that a kernel has accepted. On any other input the
// functions still end, but equal hashes then promise nothing.
package digest

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// A Lookup returns the declaration that has a name, or nil. Theorems need no proofs.
type Lookup func(term.Name) (*term.Declaration, error)

// ErrAmbiguous is the cause of the error for a statement that has no meaning
// hash, since only a private prefix tells two of its constants apart.
var ErrAmbiguous = errors.New("two constants differ only in a private prefix")

// maxDepth bounds the nesting of terms and definitions together, and so the stack.
const maxDepth = 1 << 18

type sum [sha256.Size]byte

// A digest is a constant's hash, and the places of the universe parameters that count, by first use.
type digest struct {
	sum       sum
	universes []int
}

// A Hasher computes statement hashes, and remembers each constant's digest.
// Any number of goroutines may use it.
type Hasher struct {
	store   *term.Store
	find    Lookup
	imports *Hasher
	// erase and owners are set for the meaning hash.
	erase  func(term.Expr) (term.Expr, error)
	owners map[sum]term.Name // of each name that has been hashed as an identity

	mu      sync.Mutex
	digests map[term.Name]*digest // nil while it is being computed
	names   map[term.Name]sum
}

// New returns a hasher of the constants that find has. For any other it asks
// imports, which may be nil, and which never sees find's.
func New(s *term.Store, find Lookup, imports *Hasher) *Hasher {
	return &Hasher{store: s, find: find, imports: imports, digests: map[term.Name]*digest{}, names: map[term.Name]sum{}}
}

// Statement returns the statement hash of a closed term.
func (h *Hasher) Statement(statement term.Expr) (string, error) { return h.root('1', statement) }

// Meaning returns the meaning hash of a closed term. Given a closed term, erase
// returns it with [term.None] in the place of each proof.
func Meaning(s *term.Store, find Lookup, erase func(term.Expr) (term.Expr, error), statement term.Expr) (string, error) {
	// Nothing is kept for another statement, since owners must see all of this one.
	h := New(s, find, nil)
	h.erase, h.owners = erase, map[sum]term.Name{}
	return h.root('2', statement)
}

// failure is the panic by which hashing gives up.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func (h *Hasher) root(tag byte, statement term.Expr) (hash string, err error) {
	defer func() {
		switch p := recover().(type) {
		case nil:
		case failure:
			err = p.error
		default:
			panic(p)
		}
	}()
	h.mu.Lock()
	defer h.mu.Unlock()
	root := node(tag, h.newScope(0).closed(statement))
	return hex.EncodeToString(root[:]), nil
}

// node hashes a tag and parts of equal length, which is unambiguous.
func node(tag byte, parts ...sum) sum {
	data := append(make([]byte, 0, 1+4*sha256.Size), tag)
	for i := range parts {
		data = append(data, parts[i][:]...)
	}
	return sha256.Sum256(data)
}

func ofText(text string) sum { return sha256.Sum256([]byte(`"` + text)) }

func ofDigits(digits string) sum { return sha256.Sum256([]byte("#" + digits)) }

func ofNumber[N int | uint32 | uint64](n N) sum { return ofDigits(strconv.FormatUint(uint64(n), 10)) }

// constant returns nil for a name that the hasher's own declarations lack.
func (h *Hasher) constant(name term.Name) *term.Constant {
	d, err := h.find(name)
	check(err)
	if d != nil {
		for i := range d.Constants {
			if d.Constants[i].Name == name {
				return &d.Constants[i]
			}
		}
	}
	return nil
}

func (h *Hasher) member(name term.Name, kind term.ConstantKind) *term.Constant {
	c := h.constant(name)
	if c == nil || c.Kind != kind {
		check(fmt.Errorf("an inductive block lacks %s", h.store.NameString(name)))
	}
	return c
}

func (h *Hasher) digest(name term.Name, depth int) *digest {
	if known, ok := h.digests[name]; ok {
		if known == nil {
			check(fmt.Errorf("%s depends on itself", h.store.NameString(name)))
		}
		return known
	}
	c := h.constant(name)
	if c == nil && h.imports == nil {
		check(fmt.Errorf("%s is not declared", h.store.NameString(name)))
	}
	if c == nil {
		h.imports.mu.Lock()
		defer h.imports.mu.Unlock()
		return h.imports.digest(name, depth)
	}
	h.digests[name] = nil
	defer func() {
		if h.digests[name] == nil { // A failure must not pass for a cycle later.
			delete(h.digests, name)
		}
	}()
	h.digests[name] = h.newScope(depth + 1).constant(c)
	return h.digests[name]
}

// head returns the first type of c's block, or c's own name.
func (h *Hasher) head(c *term.Constant) term.Name {
	if c.Kind == term.Constructor {
		c = h.member(c.Induct, term.Inductive)
	}
	if c.Kind >= term.Inductive && len(c.All) > 0 {
		return c.All[0]
	}
	return c.Name
}

func (s *scope) constant(c *term.Constant) *digest {
	s.deeper()
	if head := s.head(c); head != c.Name {
		block := s.digest(head, s.depth)
		d := &digest{sum: node('M', block.sum, s.identity(c.Name))}
		// A recursor may have a universe for its motive before those of its block.
		extra := max(len(c.LevelParams)-len(block.universes), 0)
		for i := range extra {
			d.universes = append(d.universes, i)
		}
		for _, i := range block.universes {
			d.universes = append(d.universes, i+extra)
		}
		return d
	}
	switch c.Kind {
	case term.Theorem:
		return s.finish(c, node('T', s.closed(c.Type)))
	case term.Definition:
		return s.finish(c, node('D', s.label(c.Name), s.closed(c.Type), s.closed(c.Value)))
	case term.Opaque:
		return s.nominal('O', c, s.closed(c.Type), s.closed(c.Value))
	case term.Axiom:
		return s.nominal('A', c, s.closed(c.Type))
	case term.Inductive:
		s.block = c
		parts := []sum{ofNumber(c.NumParams)}
		for _, name := range c.All {
			t := s.member(name, term.Inductive)
			member := []sum{s.identity(name), s.closed(t.Type)}
			for _, ctor := range t.Ctors {
				member = append(member, node('C', s.identity(ctor), s.closed(s.member(ctor, term.Constructor).Type)))
			}
			parts = append(parts, node('t', member...))
		}
		return s.nominal('I', c, parts...)
	default:
		return s.nominal('Q', c, s.closed(c.Type))
	}
}

// nominal hashes a constant that differs from any other of its shape, so that its name and even unused universes count.
func (s *scope) nominal(tag byte, c *term.Constant, parts ...sum) *digest {
	for _, param := range c.LevelParams {
		s.param(param)
	}
	return s.finish(c, node(tag, append([]sum{s.identity(c.Name), ofNumber(len(c.LevelParams))}, parts...)...))
}

func (s *scope) finish(c *term.Constant, hash sum) *digest {
	d := &digest{sum: hash}
	for _, param := range s.params {
		i := slices.Index(c.LevelParams, param)
		if i < 0 {
			check(fmt.Errorf("%s does not declare one of its universes", s.store.NameString(c.Name)))
		}
		d.universes = append(d.universes, i)
	}
	return d
}
