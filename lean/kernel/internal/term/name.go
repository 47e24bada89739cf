package term

import (
	"slices"
	"strconv"
	"strings"
)

// A Name is a hierarchical name, such as Nat.add.
type Name uint32

// Anonymous is the empty name, with which every other begins.
const Anonymous Name = 0

// A NamePart is the last component of a name, and the name before it.
type NamePart struct {
	Prefix Name
	IsNum  bool
	Num    uint64
	Str    string
}

// Str returns the name prefix.str.
func (s *Store) Str(prefix Name, str string) Name { return s.name(NamePart{Prefix: prefix, Str: str}) }

// Num returns the name prefix.num.
func (s *Store) Num(prefix Name, num uint64) Name {
	return s.name(NamePart{Prefix: prefix, IsNum: true, Num: num})
}

// Name returns the name whose components are the strings between the dots.
func (s *Store) Name(dotted string) Name {
	n := Anonymous
	for part := range strings.SplitSeq(dotted, ".") {
		n = s.Str(n, part)
	}
	return n
}

func (s *Store) name(part NamePart) Name {
	n, ok := s.nameIndex[part]
	if !ok {
		n = Name(s.names.add(part))
		s.nameIndex[part] = n
	}
	return n
}

// NamePart takes apart a name other than [Anonymous].
func (s *Store) NamePart(n Name) NamePart { return *s.names.at(uint32(n)) }

// NameString spells a name for people. A string component that could be taken
// for a number or for two components stands between « and ».
func (s *Store) NameString(n Name) string {
	if n == Anonymous {
		return "[anonymous]"
	}
	var parts []string
	for n != Anonymous {
		part := s.NamePart(n)
		switch {
		case part.IsNum:
			parts = append(parts, strconv.FormatUint(part.Num, 10))
		case strings.Trim(part.Str, "0123456789") == "" || strings.ContainsAny(part.Str, ". "):
			parts = append(parts, "«"+part.Str+"»")
		default:
			parts = append(parts, part.Str)
		}
		n = part.Prefix
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}
