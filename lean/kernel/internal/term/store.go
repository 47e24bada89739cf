// Package term holds Lean's names, universe levels, expressions and
// declarations.
//
// A term is a 32-bit index into a [Store]. Terms are only ever added, and each
// is built from earlier ones, so there are no cycles and an index stays valid.
// Names, levels and lists of levels are interned: two are equal exactly when
// their indices are. Expressions are not, and keep the sharing they came with.
// There are no free variables, metavariables or metadata.
//
// Nothing here is checked: a store holds ill-typed terms as readily as others.
// Terms may be millions of nodes deep, so a walk over one must bound its depth
// or keep its own stack.
package term

import (
	"errors"
	"math/big"
	"sync"
)

// A Store holds terms. One goroutine at a time may add to it; where several
// do, each holds the lock. Any number may read at the same time, without the
// lock, the terms that were handed to them.
type Store struct {
	sync.Mutex

	nodes   table[Node]
	lets    table[letParts]
	nats    table[*big.Int]
	strings table[string]
	names   table[NamePart]
	levels  table[LevelNode]
	lists   table[[]Level]

	nameIndex  map[NamePart]Name
	levelIndex map[LevelNode]Level
	listIndex  map[string]Levels
}

// NewStore returns a store with only [Anonymous], [Zero] and [NoLevels].
func NewStore() *Store {
	s := &Store{
		nameIndex:  map[NamePart]Name{},
		levelIndex: map[LevelNode]Level{},
		listIndex:  map[string]Levels{"": NoLevels},
	}
	s.nodes.add(Node{})
	s.names.add(NamePart{})
	s.levels.add(LevelNode{})
	s.lists.add(nil)
	return s
}

// Len is one more than the largest [Expr]. It counts as adding, for the lock.
func (s *Store) Len() int { return int(s.nodes.len) }

// ErrFull is the value of the panic when a store has 2^28 terms of one sort.
var ErrFull = errors.New("too many terms to hold")

const (
	chunkBits = 14
	chunkSize = 1 << chunkBits
)

// A table is a growing array whose entries never move, so that reading old
// ones does not race with adding new ones.
type table[T any] struct {
	chunks [chunkSize]*[chunkSize]T
	len    uint32
}

func (t *table[T]) at(i uint32) *T { return &t.chunks[i>>chunkBits%chunkSize][i%chunkSize] }

func (t *table[T]) add(v T) uint32 {
	i := t.len
	if i%chunkSize == 0 {
		if i == chunkSize*chunkSize {
			panic(ErrFull)
		}
		t.chunks[i>>chunkBits] = new([chunkSize]T)
	}
	*t.at(i) = v
	t.len++
	return i
}
