// Package codec gives each declaration one encoding in bytes, which
// docs/formats.md specifies.
//
// Two declarations have the same bytes exactly when they are the same but for
// the sharing of their terms and the order of their recursors. The decoder
// accepts nothing that the encoder would not have written, so bytes can name a
// declaration. Neither checks types.
package codec

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

// version is the first byte of an encoding.
const version = 1

// maxDepth bounds the nesting of terms and levels, and so the stack.
const maxDepth = 1 << 20

// The first number of a term. One from termKinds up cites an earlier term.
const (
	opApp = iota
	opConst
	opBVar
	opSort
	opProj
	opNat
	opStr
	opLet                 // and the next, for a `have`
	opLam     = opLet + 2 // and the next three, by kind of binder
	opPi      = opLam + 4
	termKinds = opPi + 4
)

// The first number of a level is its [term.LevelKind], or from levelKinds up cites an earlier one.
const levelKinds = uint64(term.LevelParam) + 1

// ErrMalformed is the cause of every error about bytes, or a declaration, that the format does not allow.
var ErrMalformed = errors.New("not the encoding of a declaration")

// A failure is the panic by which encoding or decoding gives up.
type failure string

func fail(reason string) { panic(failure(reason)) }

// recoverInto must be deferred.
func recoverInto(err *error) {
	switch p := recover().(type) {
	case nil:
	case failure:
		*err = fmt.Errorf("%w: %s", ErrMalformed, string(p))
	default:
		if p != any(term.ErrFull) {
			panic(p)
		}
		*err = term.ErrFull
	}
}

func deeper(depth int) int {
	if depth >= maxDepth {
		fail("it is nested too deeply")
	}
	return depth + 1
}

// checkShape allows one constant, or types, then constructors, then recursors by name.
func checkShape(s *term.Store, constants []term.Constant) {
	if len(constants) == 0 || constants[0].Kind > term.Inductive || constants[0].Kind < term.Inductive && len(constants) > 1 {
		fail("it is neither one constant nor an inductive block")
	}
	for i := range constants {
		c := &constants[i]
		switch {
		case c.Kind < term.Axiom || c.Kind > term.Recursor:
			fail("a constant is of no known kind")
		case c.Safety > mostUnsafe(c.Kind):
			fail("a constant has a safety that its kind lacks")
		case i == 0:
		case c.Kind < constants[i-1].Kind,
			constants[i-1].Kind == term.Recursor && compareNames(s, constants[i-1].Name, c.Name) >= 0:
			fail("the constants of its block are out of order")
		}
	}
}

func mostUnsafe(kind term.ConstantKind) term.Safety {
	switch kind {
	case term.Theorem, term.Quotient:
		return term.Safe
	case term.Definition:
		return term.Partial
	default:
		return term.Unsafe
	}
}

// compareNames orders names by their components, with strings before numbers.
func compareNames(s *term.Store, a, b term.Name) int {
	return slices.CompareFunc(s.NameParts(a), s.NameParts(b), func(x, y term.NamePart) int {
		switch {
		case x.IsNum == y.IsNum:
			return cmp.Or(strings.Compare(x.Str, y.Str), cmp.Compare(x.Num, y.Num))
		case x.IsNum:
			return 1
		}
		return -1
	})
}
