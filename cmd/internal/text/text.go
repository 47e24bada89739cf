// Package text holds what every part of mcl does to text in the same way.
package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mathclaim/mcl/object/plaintext"
)

// Sanitize spells out the characters that a terminal would act on.
func Sanitize(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isActive) {
		return text
	}
	var safe strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if isActive(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isActive(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// Count returns "1 claim" or "2 claims".
func Count[N int | int64](n N, noun string) string {
	switch {
	case n == 1:
	case strings.HasSuffix(noun, "y") && !strings.HasSuffix(noun, "ey"):
		noun = strings.TrimSuffix(noun, "y") + "ies"
	default:
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Shorten is [plaintext.Shorten].
var Shorten = plaintext.Shorten

// Tally turns repeated lines into one, in order.
func Tally(lines []string, noun string) []string {
	counts := map[string]int{}
	for _, line := range lines {
		counts[line]++
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	for i, line := range lines {
		lines[i] = Count(counts[line], noun) + " " + line
	}
	return lines
}
