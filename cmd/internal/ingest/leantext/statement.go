package leantext

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Statement is a file whose theorem ends in sorry.
type Statement struct {
	Source, Theorem string
	Imports         []string
	// Proof is the file as it was given, if it proved the theorem.
	Proof string
}

// ErrNoTheorem means that Lean text states no theorem.
var ErrNoTheorem = errors.New("the Lean text has no theorem")

// Complete makes a statement of Lean text as datasets give it: its theorem may
// end in a sorry, a proof, `:= by` or nothing. An empty name picks the one theorem
// that is not proved, or else the last.
func Complete(text, theorem string) (Statement, error) {
	f, err := Parse(text)
	if err != nil {
		return Statement{}, err
	}
	commands := f.Commands()
	theorems := slices.DeleteFunc(slices.Clone(commands), func(c *Command) bool { return !c.IsTheorem() })
	if at := f.goal(commands, theorem); at >= 0 && commands[at].isDefinition() {
		theorems = commands[at : at+1] // It asks for a value of its type.
	}
	if len(theorems) == 0 {
		return Statement{}, ErrNoTheorem
	}
	candidates := slices.DeleteFunc(slices.Clone(theorems), func(c *Command) bool {
		if theorem == "" {
			return f.HasProof(c)
		}
		return c.FullName != theorem && c.Name != theorem
	})
	switch {
	case len(candidates) == 0 && theorem != "":
		return Statement{}, fmt.Errorf("the Lean text has no theorem %s", theorem)
	case len(candidates) == 0:
		candidates = theorems[len(theorems)-1:]
	case len(candidates) > 1:
		return Statement{}, fmt.Errorf("the Lean text leaves both %s and %s unproved, so the theorem must be named", candidates[0].FullName, candidates[1].FullName)
	}
	c := candidates[0]
	s := Statement{Source: text, Theorem: c.FullName, Imports: Imports(commands)}
	if f.HasProof(c) {
		s.Proof = text
	}
	_, end := f.Signature(c)
	if ending := strings.Join(strings.Fields(f.Code[end:c.End]), ""); ending != ":=sorry" && ending != ":=bysorry" {
		s.Source = text[:end] + Sorry + strings.TrimLeft(text[c.End:], "\n")
	}
	return s, nil
}

// Tactics returns what follows a theorem's type to prove it by these tactics.
func Tactics(tactics string) string {
	lines := strings.Split(strings.Trim(strings.ReplaceAll(tactics, "\r\n", "\n"), "\n"), "\n")
	// Some datasets trim the first line and leave the others as they stood in a block.
	indent := "  "
	if len(lines) > 1 && !strings.HasPrefix(lines[0], " ") && !opensBlock(lines[0]) &&
		!slices.ContainsFunc(lines[1:], func(line string) bool { return line != "" && !strings.HasPrefix(line, indent) }) {
		lines[0] = indent + lines[0]
	}
	if strings.HasPrefix(lines[0], " ") {
		indent = ""
	}
	return " := by\n" + indent + strings.Join(lines, "\n"+indent) + "\n"
}

func opensBlock(line string) bool {
	return strings.HasPrefix(line, "·") || slices.ContainsFunc([]string{"by", "=>", ":=", "calc", "<;>"}, func(end string) bool { return strings.HasSuffix(line, end) })
}

// WithProof puts a proof in place of a statement's sorry. The proof is tactics, or starts with "by" or ":=".
func (s Statement) WithProof(proof string) (string, error) {
	f, err := Parse(s.Source)
	if err != nil {
		return "", err
	}
	trimmed := strings.TrimSpace(proof)
	switch {
	case strings.HasPrefix(trimmed, ":="):
		proof = " " + trimmed + "\n"
	case word.FindString(trimmed) == "by":
		proof = " := " + trimmed + "\n"
	default:
		proof = Tactics(proof)
	}
	for _, c := range f.Commands() {
		if c.canBeGoal() && c.FullName == s.Theorem {
			_, end := f.Signature(c)
			return s.Source[:end] + proof + strings.TrimLeft(s.Source[c.End:], "\n"), nil
		}
	}
	return "", ErrNoTheorem
}
