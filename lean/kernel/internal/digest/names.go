package digest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mathclaim/mcl/lean/kernel/internal/term"
)

func (h *Hasher) name(name term.Name) sum {
	hash, ok := h.names[name]
	if ok {
		return hash
	}
	parts := h.store.NameParts(name)
	if h.erase == nil {
		parts = term.AsWritten(parts)
	} else {
		parts = term.WithoutPrivate(term.AsWritten(parts))
	}
	hash = node('_')
	for _, part := range parts {
		if part.IsNum {
			hash = node('.', hash, ofNumber(part.Num))
		} else {
			hash = node('.', hash, ofText(part.Str))
		}
	}
	h.names[name] = hash
	return hash
}

// identity hashes the name of a constant that is not what it unfolds to. If two
// modules' private types were both called T, then `T = T` could not tell a
// triviality from a claim about the two, so such a statement has no meaning hash.
func (h *Hasher) identity(name term.Name) sum {
	hash := h.name(name)
	if h.owners != nil {
		if owner, taken := h.owners[hash]; taken && owner != name {
			check(fmt.Errorf("%w: %s and %s", ErrAmbiguous, h.store.NameString(owner), h.store.NameString(name)))
		}
		h.owners[hash] = name
	}
	return hash
}

// label hashes the name of a definition. Its value is hashed too, so leaving
// out a name that Lean chose can never make two different definitions alike.
func (h *Hasher) label(name term.Name) sum {
	parts := h.store.NameParts(name)
	if IsAuxiliary(parts) || h.erase != nil && slices.ContainsFunc(term.WithoutPrivate(parts), isInstance) {
		name = term.Anonymous
	}
	return h.name(name)
}

// IsAuxiliary is Lean's `hasMacroScopes`, or `isInternalDetail` without the private prefix.
func IsAuxiliary(parts []term.NamePart) bool {
	last := len(parts) - 1
	for last >= 0 && parts[last].IsNum {
		last--
	}
	if last >= 0 && parts[last].Str == "_hyg" {
		return true
	}
	parts = term.WithoutPrivate(parts)
	if slices.ContainsFunc(parts, func(p term.NamePart) bool { return p.IsNum || strings.HasPrefix(p.Str, "_") }) {
		return true
	}
	return len(parts) > 0 && slices.ContainsFunc([]string{"eq_", "match_", "proof_", "omega_"}, func(prefix string) bool {
		rest, ok := strings.CutPrefix(parts[len(parts)-1].Str, prefix)
		return ok && strings.Trim(rest, "0123456789_") == ""
	})
}

// isInstance reports whether a component is spelt as Lean names instances: `instAddNat`, and not `instant`.
func isInstance(part term.NamePart) bool {
	rest, ok := strings.CutPrefix(part.Str, "inst")
	return ok && (rest == "" || rest[0] < 'a' || rest[0] > 'z')
}
