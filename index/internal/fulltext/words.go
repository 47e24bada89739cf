package fulltext

import (
	"slices"
	"strings"
	"sync"
)

// abbreviations gives, after each of Lean's short forms, the words that it stands for.
const abbreviations = `add addition plus additive|mul multiplication times multiplicative|sub subtraction minus
div division quotient|neg negation negative|pos positive|nonneg nonnegative|inv inverse|pow power exponentiation
comm commutativity commutative commute|assoc associativity associative|distrib distributivity distributive distribute
symm symmetry symmetric|antisymm antisymmetry antisymmetric|trans transitivity transitive|refl reflexivity reflexive
irrefl irreflexivity irreflexive|inj injectivity injective|surj surjectivity surjective|mono monotonicity monotone
cancel cancellation|ext extensionality|congr congruence|idem idempotence idempotent|dvd divide divisibility divisible
mod modulo remainder|succ successor|pred predecessor|nat natural|int integer|rat rational|bool boolean|eq equal equality
lt less|gt greater|abs absolute|sq square squared|card cardinality|inter intersection|mem member membership
max maximum|min minimum|sup supremum|inf infimum|lim limit|deriv derivative|det determinant|perm permutation
comp composition|prod product|append concatenation|equiv equivalence equivalent|iso isomorphism isomorphic
hom homomorphism|log logarithm|exp exponential|infinity infinite infinitely|0 zero|1 one|2 two|3 three|4 four`

// synonyms maps each word of a group to the group, whose first word is the short form.
var synonyms = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for line := range strings.FieldsFuncSeq(abbreviations, func(r rune) bool { return r == '|' || r == '\n' }) {
		group := strings.Fields(line)
		for _, word := range group {
			groups[word] = group
		}
	}
	return groups
})

func isStopWord(term string) bool {
	switch term {
	case "a", "an", "the", "of", "is", "are", "be", "to", "in", "on", "at", "by", "for", "with", "that", "this", "it", "its", "as", "and":
		return true
	}
	return false
}

// singular undoes a regular English plural.
func singular(word string) string {
	ends := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(word, suffix) })
	}
	switch {
	case len(word) < 4 || !ends("s") || ends("ss", "us", "is") || word == "series" || synonyms()[word] != nil:
		return word
	case len(word) > 4 && ends("ies"):
		return word[:len(word)-3] + "y"
	case ends("sses", "xes", "ches", "shes"):
		return word[:len(word)-2]
	}
	return word[:len(word)-1]
}

func plural(word string) string {
	last := word[len(word)-1]
	switch {
	case len(word) < 3 || last < 'a' || last > 'z':
		return word
	case last == 'y' && !strings.Contains("aeou", word[len(word)-2:len(word)-1]):
		return word[:len(word)-1] + "ies"
	case last == 's' || last == 'x' || strings.HasSuffix(word, "ch") || strings.HasSuffix(word, "sh"):
		return word + "es"
	}
	return word + "s"
}

// variants returns the terms that a word of a query stands for.
func variants(word string) []string {
	base := singular(word)
	terms := append([]string{word, base, plural(base)}, synonyms()[base]...)
	if group := synonyms()[base]; len(group) > 1 {
		terms = append(terms, plural(group[1]))
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}

// Stems returns a text's terms without stop words, each in the one form that its variants share.
func Stems(text string) []string {
	terms := slices.DeleteFunc(Terms(text), isStopWord)
	for i, term := range terms {
		terms[i] = singular(term)
		if group := synonyms()[terms[i]]; group != nil {
			terms[i] = group[0]
		}
	}
	return terms
}
