package term

import (
	"slices"
	"strconv"
	"strings"
)

// NameParts returns the components of a name, from the first.
func (s *Store) NameParts(n Name) []NamePart {
	var parts []NamePart
	for n != Anonymous {
		part := s.NamePart(n)
		parts, n = append(parts, part), part.Prefix
	}
	slices.Reverse(parts)
	return parts
}

// NameOf returns the name with these components. It ignores their prefixes.
func (s *Store) NameOf(parts []NamePart) Name {
	n := Anonymous
	for _, part := range parts {
		part.Prefix = n
		n = s.name(part)
	}
	return n
}

// Submission is the module name of every file that is submitted to the judge.
const Submission = "MclSubmission"

// WithoutPrivate drops the prefix _private.MODULE.0, which `private` gives a name.
func WithoutPrivate(parts []NamePart) []NamePart {
	i := slices.IndexFunc(parts, func(p NamePart) bool { return p.IsNum })
	if i < 1 || parts[0].Str != "_private" || parts[i].Num != 0 {
		return parts
	}
	return parts[i+1:]
}

// AsWritten drops the private prefix of a submitted file, if only strings follow it.
func AsWritten(parts []NamePart) []NamePart {
	rest := WithoutPrivate(parts)
	if len(parts)-len(rest) != 3 || parts[1].Str != Submission || slices.ContainsFunc(rest, func(p NamePart) bool { return p.IsNum }) {
		return parts
	}
	return rest
}

// ParseName reads a name as Lean prints it: components between dots, of which
// one of digits is a number, unless it stands between « and ».
func ParseName(text string) (parts []NamePart) {
	for more := true; more; {
		var part NamePart
		if quoted, ok := strings.CutPrefix(text, "«"); ok {
			part.Str, text, _ = strings.Cut(quoted, "»")
			text, more = strings.CutPrefix(text, ".")
		} else {
			part.Str, text, more = strings.Cut(text, ".")
			if n, err := strconv.ParseUint(part.Str, 10, 64); err == nil {
				part = NamePart{IsNum: true, Num: n}
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// AsPrivate gives a name the prefix that `private` gives it in a submitted file.
func AsPrivate(parts []NamePart) []NamePart {
	return append([]NamePart{{Str: "_private"}, {Str: Submission}, {IsNum: true}}, parts...)
}
