package term

import (
	"encoding/binary"
	"slices"
)

// A Level is a universe level, exactly as it was written.
type Level uint32

// Zero is the level of Prop.
const Zero Level = 0

// A LevelKind is the form of a level.
type LevelKind uint8

// The forms of a level.
const (
	LevelZero LevelKind = iota
	LevelSucc
	LevelMax
	LevelIMax
	LevelParam
)

// A LevelNode is a level taken apart. Operands that its kind lacks are zero.
type LevelNode struct {
	Kind     LevelKind
	HasParam bool
	A, B     Level
	Param    Name
}

// Succ returns a+1.
func (s *Store) Succ(a Level) Level { return s.level(LevelNode{Kind: LevelSucc, A: a}) }

// Max returns max a b.
func (s *Store) Max(a, b Level) Level { return s.level(LevelNode{Kind: LevelMax, A: a, B: b}) }

// IMax returns imax a b, which is zero if b is and otherwise max a b.
func (s *Store) IMax(a, b Level) Level { return s.level(LevelNode{Kind: LevelIMax, A: a, B: b}) }

// Param returns the universe parameter called n.
func (s *Store) Param(n Name) Level { return s.level(LevelNode{Kind: LevelParam, Param: n}) }

func (s *Store) level(n LevelNode) Level {
	n.HasParam = n.Kind == LevelParam || s.Level(n.A).HasParam || s.Level(n.B).HasParam
	l, ok := s.levelIndex[n]
	if !ok {
		l = Level(s.levels.add(n))
		s.levelIndex[n] = l
	}
	return l
}

// Level takes a level apart.
func (s *Store) Level(l Level) LevelNode { return *s.levels.at(uint32(l)) }

// Levels is a list of levels: the universes at which a constant is used.
type Levels uint32

// NoLevels is the empty list.
const NoLevels Levels = 0

// List returns the list of these levels.
func (s *Store) List(levels ...Level) Levels {
	key := make([]byte, 0, 64)
	for _, l := range levels {
		key = binary.LittleEndian.AppendUint32(key, uint32(l))
	}
	list, ok := s.listIndex[string(key)]
	if !ok {
		list = Levels(s.lists.add(slices.Clone(levels)))
		s.listIndex[string(key)] = list
	}
	return list
}

// Levels returns the members of a list. The caller must not change them.
func (s *Store) Levels(list Levels) []Level { return *s.lists.at(uint32(list)) }
